package clients

import (
	"os"
	"strconv"

	"ssg/engine/rules"
)

var droid = Client{
	Name: "droid", Tools: droidTools,
	harmless: "AskUser ConnectorSearch ExitSpecMode Skill TaskOutput TaskStop TodoWrite ToolSearch UpgradeSessionModel WaitForScript",
	opaque:   "GenerateDroid GenerateImage Script",
	read:     readDroid, write: writeCodex, splitMCP: splitDroidMCP, verdictAt: claudeVerdict,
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

// readDroid tells a call from the same call made again by the length of the transcript, since the payload has
// neither an id nor a time. Otherwise the hooks of two scopes would each ask about it.
func readDroid(p Payload) Event {
	event := readClaude(p)
	if info, err := os.Stat(p.label("transcript_path")); err == nil {
		event.Stamp = strconv.FormatInt(info.Size(), 10)
	}
	return event
}

func splitDroidMCP(name string) (server, tool string) { return splitAfter(name, "", "___") }
