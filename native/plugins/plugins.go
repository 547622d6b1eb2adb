// Package plugins holds the files that call ssg from inside a client. Projects commit them, so they name no
// path of one machine.
package plugins

import "embed"

//go:embed *.js
var sources embed.FS

// Of gives the plugin of a client whose row has one. Its file here has the client's name.
func Of(client string) string {
	text, err := sources.ReadFile(client + ".js")
	if err != nil {
		panic(err) // The names are constants.
	}
	return string(text)
}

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
