package clients

import "ssg/engine/rules"

var openCode = Client{
	Name: "opencode", Tools: openCodeTools,
	harmless: "invalid plan_enter plan_exit question skill todoread todowrite", opaque: "execute lsp",
	read: readPlugin, write: writePlugin, splitMCP: splitOpenCodeMCP, shell: pluginShell, verdictAt: "decision",
}

// Version 2 calls the path "path", and has shell, patch and subagent for bash, apply_patch and task.
var openCodeTools = []Tool{
	{Name: "bash", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "workdir"},
	{Name: "shell", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "workdir"},
	{Name: "read", Target: rules.Read, Fields: []Field{{path, "filePath"}, {path, "path"}}},
	{Name: "write", Target: rules.Write, Fields: []Field{{path, "filePath"}, {path, "path"}, {content, "content"}}},
	{Name: "edit", Target: rules.Edit, Fields: []Field{{path, "filePath"}, {path, "path"}, {content, "newString"}}},
	{Name: "multiedit", Target: rules.Edit, Fields: []Field{{path, "filePath"}, {content, "edits[].newString"}}},
	{Name: "apply_patch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
	{Name: "patch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
	{Name: "list", Target: rules.Search, Fields: []Field{{path, "path"}}},
	{Name: "glob", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}},
	{Name: "grep", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, greps: true},
	{Name: "webfetch", Target: rules.Network, Fields: []Field{{path, "url"}}},
	{Name: "websearch", Target: rules.Network, Fields: []Field{{command, "query"}}},
	{Name: "task", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "subagent", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
}

func splitOpenCodeMCP(name string) (server, tool string) { return splitAfter(name, "", "_") }
