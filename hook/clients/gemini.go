package clients

import (
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

var gemini = Client{
	Name: "gemini", Tools: geminiTools,
	read: readGemini, write: writeGemini, splitMCP: splitUnderscore, shell: geminiShell, verdictAt: "decision",
}

var geminiTools = []Tool{
	{Name: "run_shell_command", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "dir_path"},
	{Name: "read_file", Target: rules.Read, Fields: []Field{{path, "file_path"}}},
	{Name: "read_many_files", Target: rules.Read, Fields: []Field{{path, "include[]"}, {path, "paths[]"}}},
	{Name: "write_file", Target: rules.Write, Fields: []Field{{path, "file_path"}, {content, "content"}}},
	{Name: "replace", Target: rules.Edit, Fields: []Field{{path, "file_path"}, {content, "new_string"}}},
	{Name: "list_directory", Target: rules.Search, Fields: []Field{{path, "dir_path"}}},
	{Name: "glob", Target: rules.Search, Fields: []Field{{path, "dir_path"}, {command, "pattern"}}},
	{Name: "grep_search", Target: rules.Search, Fields: []Field{{path, "dir_path"}, {command, "pattern"}}, greps: true},
	{Name: "search_file_content", Target: rules.Search, Fields: []Field{{path, "dir_path"}, {command, "pattern"}}, greps: true},
	{Name: "web_fetch", Target: rules.Network, Fields: []Field{{path, "url"}, {command, "prompt"}},
		Note: "every address in the prompt is a path", finish: fetchesPrompt},
	{Name: "google_web_search", Target: rules.Network, Fields: []Field{{command, "query"}}},
	{Name: "read_mcp_resource", Target: rules.Network, Fields: []Field{{path, "uri"}}},
	{Name: "invoke_agent", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
}

func readGemini(p Payload) Event {
	event := readClaude(p)
	event.MCPServer, event.MCPTool = p.Text("mcp_context.server_name"), p.Text("mcp_context.tool_name")
	event.Failed = p.has("tool_response.error")
	return event
}

func writeGemini(_ Event, r Reply) object {
	if r.Answer == Pass || r.Answer == Approve {
		return nil
	}
	return object{"decision": "deny", "reason": r.Reason}
}

func geminiShell(line, project string) object {
	return object{"hook_event_name": "BeforeTool", "cwd": project, "tool_name": "run_shell_command", "tool_input": object{command: line}}
}

func fetchesPrompt(args Payload, call *engine.Call) {
	addresses := args.texts("url")
	for word := range strings.FieldsSeq(args.Text("prompt")) {
		if strings.Contains(word, "://") {
			addresses = append(addresses, word)
		}
	}
	Tool{Target: rules.Network}.set(call, path, addresses)
}
