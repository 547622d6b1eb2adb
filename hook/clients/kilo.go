package clients

import (
	"slices"

	"ssg/engine/rules"
)

// Kilo CLI is built on OpenCode 1.
var kilo = Client{
	Name: "kilo", Tools: slices.Concat(openCodeTools, []Tool{
		{Name: "background_process", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "workdir", optional: true},
		{Name: "cron_create", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
		{Name: "schedule_wakeup", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	}),
	harmless: openCode.harmless + " board_post board_read cancel_wakeup cron_delete cron_list goal kilo_local_recall link_pr suggest", opaque: openCode.opaque + " notebook_execute",
	read: readPlugin, write: writePlugin, splitMCP: splitOpenCodeMCP, shell: pluginShell, verdictAt: "decision",
}
