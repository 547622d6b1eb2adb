package clients

import (
	"cmp"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

var cursor = Client{
	Name: "cursor", Tools: cursorTools, Done: "{}\n",
	harmless: "ListMcpResources ReadLints", opaque: "ComputerUse RecordScreen WriteShellStdin",
	read: readCursor, write: writeCursor, splitMCP: splitCursorMCP, shell: cursorShell, verdictAt: "permission",
}

// Cursor does not document its tools' arguments, so each reported spelling is read.
var cursorTools = []Tool{
	{Name: "Shell", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "working_directory",
		Note: "or `cwd` for the directory", finish: runsInCwd},
	{Name: "Read", Target: rules.Read, Fields: []Field{{path, "file_path"}, {path, "path"}}},
	{Name: "Write", Target: rules.Write,
		Fields: []Field{{path, "file_path"}, {path, "path"}, {content, "content"}, {content, "contents"}, {content, "new_string"}}},
	{Name: "StrReplace", Target: rules.Edit, Fields: []Field{{path, "file_path"}, {path, "path"}, {content, "new_string"}}},
	{Name: "Delete", Target: rules.Edit, Fields: []Field{{path, "file_path"}, {path, "path"}},
		Note: "deletes its path", finish: deletesPath},
	{Name: "Grep", Target: rules.Search, Fields: []Field{{path, "file_path"}, {path, "path"}, {command, "pattern"}}, greps: true, mode: "output_mode"},
	{Name: "List", Target: rules.Search, Fields: []Field{{path, "file_path"}, {path, "path"}}},
	{Name: "Fetch", Target: rules.Network, Fields: []Field{{path, "url"}}},
	{Name: "FetchMcpResource", Target: rules.Network, Fields: []Field{{path, "uri"}},
		Note: "writes its `download_path`", finish: alsoUses(rules.Write, "download_path")},
	{Name: "WebFetch", Target: rules.Network, Fields: []Field{{path, "url"}}},
	{Name: "WebSearch", Target: rules.Network, Fields: []Field{{command, "search_term"}, {command, "query"}}},
	{Name: "Task", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
}

func sentByCursor(p Payload) bool { return p.has("cursor_version") || p.has("workspace_roots") }

func readCursor(p Payload) Event {
	event := readClaude(p)
	event.Conversation, event.Workspaces = p.label("conversation_id"), p.texts("workspace_roots[]")
	for i, root := range event.Workspaces {
		if len(root) > 2 && root[0] == '/' && root[2] == ':' { // On Windows it writes /c:/work.
			event.Workspaces[i] = root[1:]
		}
	}
	return event
}

// writeCursor always names a permission: under failClosed, silence blocks.
func writeCursor(_ Event, r Reply) object {
	if r.Answer == Pass || r.Answer == Approve {
		return with(object{"permission": "allow"}, "agent_message", r.Context)
	}
	return object{"permission": "deny", "user_message": r.Reason, "agent_message": r.Reason}
}

func runsInCwd(args Payload, call *engine.Call) { call.Dir = cmp.Or(call.Dir, args.Text("cwd")) }

func splitCursorMCP(name string) (server, tool string) {
	if tool, ok := strings.CutPrefix(name, "MCP:"); ok {
		return "", tool
	}
	return splitDoubleUnderscore(name)
}

func cursorShell(line, project string) object {
	return object{
		"hook_event_name": "preToolUse", "workspace_roots": []string{project}, "cwd": project,
		"tool_name": "Shell", "tool_input": object{command: line},
	}
}
