package clients

import (
	"slices"

	"ssg/engine/rules"
)

// Kilo CLI is built on OpenCode 1.
var kilo = Client{
	Name: "kilo", Tools: slices.Concat(openCodeTools, []Tool{
		{Name: "background_process", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "workdir", optional: true},
	}),
	harmless: openCode.harmless + " kilo_local_recall suggest", opaque: openCode.opaque + " notebook_execute",
	read: readPlugin, write: writePlugin, splitMCP: splitOpenCodeMCP, shell: pluginShell, verdictAt: "decision",
}
