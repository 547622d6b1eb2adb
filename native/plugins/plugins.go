// Package plugins holds the files that call ssg from inside a client. Projects commit them, so they name no
// path of one machine.
package plugins

import (
	_ "embed"
	"strings"
)

var (
	// OpenCode is the plugin for .opencode/plugins, as a .js file.
	OpenCode = standalone(openCodeSource)
	// Pi is the extension for .pi/extensions, as a .ts or .js file.
	Pi = standalone(piSource)
	// ClaudeScript is .claude/hooks/ssg-check.sh.
	//
	//go:embed ssg-check.sh
	ClaudeScript string

	//go:embed cline.sh
	clineScript string
	//go:embed opencode.js
	openCodeSource string
	//go:embed pi.js
	piSource string
	//go:embed ssg.js
	sharedSource string
)

// Of gives the plugin of a client whose row has one.
func Of(client string) string {
	if client == "kilo" { // It loads the plugins of OpenCode 1.
		return strings.NewReplacer("opencode", "kilo", "OpenCode's", "Kilo's").Replace(OpenCode)
	}
	return map[string]string{"opencode": OpenCode, "pi": Pi, "cline": clineScript}[client]
}

// standalone puts ssg.js in place of its import, since a client takes each file and each export for a plugin.
func standalone(source string) string {
	shared, _, _ := strings.Cut(sharedSource, "\n\nexport ")
	return strings.Replace(source, `import { check, finish } from "./ssg.js";`, shared, 1)
}
