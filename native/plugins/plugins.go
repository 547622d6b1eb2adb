// Package plugins holds the files that call ssg from inside a client. Projects commit them, so they name no
// path of one machine.
package plugins

import (
	_ "embed"
	"strings"
)

// Of gives the plugin of a client whose row has one.
func Of(client string) string {
	if client == "kilo" { // It loads the plugins of OpenCode 1.
		return strings.NewReplacer("opencode", "kilo", "OpenCode's", "Kilo's").Replace(OpenCode)
	}
	return map[string]string{"opencode": OpenCode, "pi": Pi, "cline": clineScript}[client]
}

//go:embed cline.sh
var clineScript string

// OpenCode is the plugin for .opencode/plugins, as a .js file.
//
//go:embed opencode.js
var OpenCode string

// Pi is the extension for .pi/extensions, as a .ts or .js file.
//
//go:embed pi.js
var Pi string

// ClaudeScript is .claude/hooks/ssg-check.sh.
//
//go:embed ssg-check.sh
var ClaudeScript string
