package clients

import (
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

var copilot = Client{
	Name: "copilot", Tools: copilotTools,
	harmless: "ask_user exit_plan_mode fetch_copilot_cli_documentation list_agents list_bash list_powershell read_agent read_bash read_powershell " +
		"report_intent session_store_sql skill sql stop_bash stop_powershell task_complete update_todo",
	read: readCopilot, write: writeCopilot, splitMCP: splitCopilotMCP, shell: copilotShell, verdictAt: "permissionDecision",
}

const pathsNote = "or each of its `paths`"

var copilotTools = []Tool{
	{Name: "bash", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "powershell", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "write_bash", Target: rules.Execution, Fields: []Field{{command, "input"}}, optional: true},
	{Name: "write_powershell", Target: rules.Execution, Fields: []Field{{command, "input"}}, optional: true},
	{Name: "view", Target: rules.Read, Fields: []Field{{path, "path"}}},
	{Name: "create", Target: rules.Write, Fields: []Field{{path, "path"}, {content, "file_text"}}},
	{Name: "edit", Target: rules.Edit, Fields: []Field{{path, "path"}, {content, "new_str"}}},
	{Name: "str_replace_editor", Target: rules.Edit, Fields: []Field{{path, "path"}, {content, "file_text"}, {content, "new_str"}},
		Note: "a read to view, a write to create", finish: editorCommand},
	{Name: "apply_patch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
	{Name: "glob", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, Note: pathsNote, finish: searchesPaths},
	{Name: "grep", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, Note: pathsNote, finish: grepsPaths,
		greps: true, mode: "output_mode"},
	{Name: "rg", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, Note: pathsNote, finish: grepsPaths,
		greps: true, mode: "output_mode"},
	{Name: "web_fetch", Target: rules.Network, Fields: []Field{{path, "url"}}},
	{Name: "web_search", Target: rules.Network, Fields: []Field{{command, "query"}}},
	{Name: "task", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "write_agent", Target: rules.Agent, Fields: []Field{{command, "message"}}},
}

// sentByCopilot must never take Claude Code for Copilot, whose deny Claude Code would ignore.
func sentByCopilot(p Payload) bool {
	return !p.has("tool_use_id") && !p.has("permission_mode") && (p.has("toolName") || p.has("timestamp"))
}

func readCopilot(p Payload) Event {
	if !p.has("toolName") {
		event := readClaude(p)
		event.Tool = copilotName(event.Tool, payloadOf(event.Args))
		return event
	}
	result := p.label("toolResult.resultType")
	return Event{
		Tool: p.Text("toolName"), Args: p.arguments("toolArgs"), Cwd: p.Text("cwd"),
		Conversation: p.label("sessionId"), Stamp: p.label("timestamp"),
		Failed: p.has("error") || result != "" && result != "success",
	}
}

// copilotName undoes the renaming for a hook in Claude Code's form, which gets Claude's name for a tool together
// with Copilot's arguments.
func copilotName(name string, args Payload) string {
	switch name {
	case "Bash", "Grep", "Glob":
		return strings.ToLower(name)
	case "Read":
		return "view"
	case "Write":
		return "create"
	case "WebFetch":
		return "web_fetch"
	case "WebSearch":
		return "web_search"
	case "Agent", "Task":
		return "task"
	case "Edit":
		switch {
		case args.has("input") || args.has("patch") || !args.has(path):
			return "apply_patch"
		case args.has(command):
			return "str_replace_editor"
		}
		return "edit"
	}
	return name
}

func writeCopilot(_ Event, r Reply) object {
	decision := "deny"
	switch r.Answer {
	case Pass:
		return nil
	case Approve:
		decision = "allow"
	case Ask, AlwaysAsk:
		decision = "ask"
	case Deny, Rewrite:
	}
	return with(object{"permissionDecision": decision}, "permissionDecisionReason", r.Reason)
}

// splitCopilotMCP takes apart SERVER-TOOL. Servers often have hyphens in their names, and tools seldom.
func splitCopilotMCP(name string) (server, tool string) {
	if i := strings.LastIndexByte(name, '-'); i > 0 && !strings.HasPrefix(name, "mcp__") {
		return name[:i], name[i+1:]
	}
	return splitDoubleUnderscore(name)
}

func copilotShell(line, project string) object {
	return object{"cwd": project, "toolName": "bash", "toolArgs": strings.TrimSpace(string(encode(object{command: line})))}
}

func editorCommand(args Payload, call *engine.Call) {
	switch args.Text(command) {
	case "view":
		call.Target = rules.Read
	case "create":
		call.Target = rules.Write
	}
}

// searchesPaths reads the paths argument, which is one string or a list.
func searchesPaths(args Payload, call *engine.Call) {
	key := "paths"
	if _, isList := args.value(key).([]any); isList {
		key += "[]"
	}
	Tool{Target: rules.Search}.set(call, path, append(args.texts(key), args.texts(path)...))
}

// grepsPaths makes each of several paths a read, as the evaluator does for a single one.
func grepsPaths(args Payload, call *engine.Call) {
	searchesPaths(args, call)
	for i := range call.Files {
		call.Files[i].Target = rules.Read
	}
}
