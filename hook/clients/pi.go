package clients

import (
	"strings"
	"unicode"

	"ssg/engine/rules"
)

var pi = Client{
	Name: "pi", Tools: piTools, resolve: piPath, opaque: "codemode",
	read: readPlugin, write: writePlugin, splitMCP: splitDoubleUnderscore, shell: pluginShell, verdictAt: "decision",
}

var piTools = []Tool{
	{Name: "bash", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "powershell", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "read", Target: rules.Read, Fields: []Field{{path, "path"}}},
	{Name: "write", Target: rules.Write, Fields: []Field{{path, "path"}, {content, "content"}}},
	{Name: "edit", Target: rules.Edit, Fields: []Field{{path, "path"}, {content, "edits[].newText"}, {content, "newText"}}},
	{Name: "ls", Target: rules.Search, Fields: []Field{{path, "path"}}},
	{Name: "find", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}},
	{Name: "grep", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, greps: true},
}

// piPath drops the @ of a file mention, and turns other spaces into plain ones.
func piPath(name string) string {
	return strings.Map(func(r rune) rune {
		if r != '\u1680' && unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, strings.TrimPrefix(name, "@"))
}
