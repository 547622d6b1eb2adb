package clients

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"ssg/engine"
	"ssg/engine/rules"
)

var gemini = Client{
	Name: "gemini", Tools: geminiTools, resolve: geminiPath,
	harmless: "activate_skill ask_user enter_plan_mode exit_plan_mode get_internal_docs list_background_processes list_mcp_resources " +
		"read_background_output update_topic write_todos",
	opaque: "save_memory",
	read:   readGemini, write: writeGemini, splitMCP: splitUnderscore, shell: geminiShell, verdictAt: "decision",
}

var geminiTools = []Tool{
	{Name: "run_shell_command", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "dir_path"},
	{Name: "read_file", Target: rules.Read, Fields: []Field{{path, "file_path"}}, finish: geminiGuesses},
	{Name: "read_many_files", Target: rules.Read, Fields: []Field{{path, "include[]"}, {path, "paths[]"}}},
	{Name: "write_file", Target: rules.Write, Fields: []Field{{path, "file_path"}, {content, "content"}}, finish: geminiGuesses},
	{Name: "replace", Target: rules.Edit, Fields: []Field{{path, "file_path"}, {content, "new_string"}}, finish: geminiGuesses},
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

// geminiPath drops NULs and decodes percent signs. A path that does not decode stays as it is, and a relative one relative.
func geminiPath(name string) string {
	name = strings.ReplaceAll(name, "\x00", "")
	decoded, err := url.PathUnescape(name)
	switch {
	case err != nil || !utf8.ValidString(decoded):
		return name
	case name != decoded && name[0] == '%' && strings.IndexAny(decoded, `/\~@`) == 0:
		return "./" + decoded
	}
	return decoded
}

// geminiGuesses adds the files that Gemini CLI takes instead of one that does not exist.
func geminiGuesses(args Payload, call *engine.Call) {
	name, _ := call.Input[path].(string)
	part := engine.Part{Target: call.Target, Path: name, Content: args.label(content) + args.label("new_string")}
	add := func(path, unless string) {
		part.Path, part.Unless = path, unless
		call.Parts = append(call.Parts, part)
	}
	if rest, mentioned := strings.CutPrefix(name, "@"); mentioned && strings.Trim(rest, `/\`) != "" {
		literal := name
		if end := strings.IndexAny(rest, `/\`); end > 0 {
			literal = name[:1+end] // A directory such as @types.
		}
		add(strings.TrimLeft(rest, `/\`), literal)
	}
	if again := geminiPath(part.Path); again != part.Path { // Some steps resolve what another has resolved.
		add(again, part.Unless)
	}
	if call.Target == rules.Edit && args.label("old_string") != "" {
		part.Anywhere = true
		add(part.Path, part.Path)
	}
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
