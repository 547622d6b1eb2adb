package clients

import (
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

var pi = Client{
	Name: "pi", Tools: piTools,
	read: readPlugin, write: writePlugin, splitMCP: splitDoubleUnderscore, shell: pluginShell, verdictAt: "decision",
}

var piTools = []Tool{
	{Name: "bash", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "powershell", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "read", Target: rules.Read, Fields: []Field{{path, "path"}}, finish: piPath},
	{Name: "write", Target: rules.Write, Fields: []Field{{path, "path"}, {content, "content"}}, finish: piPath},
	{Name: "edit", Target: rules.Edit, Fields: []Field{{path, "path"}, {content, "edits[].newText"}, {content, "newText"}}, finish: piPath},
	{Name: "ls", Target: rules.Search, Fields: []Field{{path, "path"}}, finish: piPath},
	{Name: "find", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, finish: piPath},
	{Name: "grep", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, finish: piPath, greps: true},
}

// piPath drops the @ of a file mention, as Pi does before it opens a path.
func piPath(_ Payload, call *engine.Call) {
	if name, ok := call.Input[path].(string); ok {
		call.Input[path] = strings.TrimPrefix(name, "@")
	}
}
