package clients

import "ssg/engine/rules"

var droid = Client{
	Name: "droid", Tools: droidTools,
	harmless: "AskUser ConnectorSearch ExitSpecMode Skill TaskOutput TaskStop TodoWrite ToolSearch UpgradeSessionModel WaitForScript",
	opaque:   "GenerateDroid GenerateImage Script",
	read:     readClaude, write: writeCodex, splitMCP: splitDroidMCP, shell: shellAs("Execute"), verdictAt: claudeVerdict,
}

var droidTools = []Tool{
	{Name: "Execute", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "Read", Target: rules.Read, Fields: []Field{{path, "file_path"}}},
	{Name: "Create", Target: rules.Write, Fields: []Field{{path, "file_path"}, {content, "content"}}},
	{Name: "Edit", Target: rules.Edit, Fields: []Field{{path, "file_path"}, {content, "new_str"}}},
	{Name: "ApplyPatch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
	{Name: "LS", Target: rules.Search, Fields: []Field{{path, "directory_path"}}},
	{Name: "Glob", Target: rules.Search, Fields: []Field{{path, "folder"}}},
	{Name: "Grep", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, greps: true, mode: "output_mode"},
	{Name: "FetchUrl", Target: rules.Network, Fields: []Field{{path, "url"}}},
	{Name: "WebSearch", Target: rules.Network, Fields: []Field{{command, "query"}}},
	{Name: "Task", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
}

func splitDroidMCP(name string) (server, tool string) { return splitAfter(name, "", "___") }
