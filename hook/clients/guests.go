package clients

import (
	"slices"

	"ssg/engine/rules"
	"ssg/internal/client"
)

// A guest runs the hooks that ssg installs for other clients, with tools and replies of its own.
var guests = []Client{vsCode, devin}

var vsCode = Client{
	Name: "copilot", Title: "Copilot in VS Code", Tools: vsCodeTools, Asks: true,
	harmless: "await_terminal get_changed_files get_errors get_project_setup_info get_search_view_results get_task_output get_terminal_output " +
		"get_vscode_api github_repo kill_terminal manage_todo_list search_workspace_symbols semantic_search terminal_last_command " +
		"terminal_selection test_failure test_search tool_search vscode_askQuestions vscode_listCodeUsages",
	opaque: "create_directory create_new_jupyter_notebook create_new_workspace install_extension memory runTests run_notebook_cell run_task " +
		"run_vscode_command vscode_renameSymbol",
	read: readClaude, write: writeClaude, splitMCP: splitUnderscore, verdictAt: claudeVerdict,
}

var vsCodeTools = []Tool{
	{Name: "run_in_terminal", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "send_to_terminal", Target: rules.Execution, Fields: []Field{{command, "command"}}, optional: true},
	{Name: "create_and_run_task", Target: rules.Execution, Fields: []Field{{command, "task.command"}}, Note: "with its `args`", tidy: tidyTask},
	{Name: "read_file", Target: rules.Read, Fields: []Field{{path, "filePath"}}},
	{Name: "view_image", Target: rules.Read, Fields: []Field{{path, "filePath"}}},
	{Name: "create_file", Target: rules.Write, Fields: []Field{{path, "filePath"}, {content, "content"}}},
	{Name: "replace_string_in_file", Target: rules.Edit, Fields: []Field{{path, "filePath"}, {content, "newString"}}},
	{Name: "multi_replace_string_in_file", Target: rules.Edit, Fields: []Field{{path, "replacements[].filePath"}, {content, "replacements[].newString"}}},
	{Name: "insert_edit_into_file", Target: rules.Edit, Fields: []Field{{path, "filePath"}, {content, "code"}}},
	{Name: "edit_notebook_file", Target: rules.Edit, Fields: []Field{{path, "filePath"}, {content, "newCode[]"}},
		tidy: func(args Payload) object { return object{"newCode": itemsUnder(args.fields, "newCode")} }},
	{Name: "apply_patch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
	{Name: "list_dir", Target: rules.Search, Fields: []Field{{path, "path"}}},
	{Name: "file_search", Target: rules.Search, Fields: []Field{{command, "query"}}},
	{Name: "grep_search", Target: rules.Search, Fields: []Field{{command, "query"}}, greps: true},
	{Name: "fetch_webpage", Target: rules.Network, Fields: []Field{{path, "urls[]"}}},
	{Name: "runSubagent", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
}

func tidyTask(args Payload) object {
	task := Payload{args.Object("task"), args.err}
	if arguments := task.texts("args[]"); len(arguments) > 0 {
		return object{"task": object{command: task.Text(command) + " " + quoted(arguments...)}}
	}
	return nil
}

// sentByVSCode tells it from Claude Code, which sends no time, and from Copilot CLI, which does not number its calls.
func sentByVSCode(p Payload) bool {
	name := p.label("tool_name")
	_, isOwn := vsCode.tool(name)
	return isOwn && name != "apply_patch" || p.has("timestamp") && p.has("tool_use_id") && !p.has("permission_mode")
}

// Devin CLI documents the arguments of exec alone, so its other tools are judged by their shape.
var devin = Client{
	Name: "devin", Title: "Devin CLI", WorkspaceVariable: "DEVIN_PROJECT_DIR", Tools: devinTools,
	opaque: "edit glob grep notebook_edit notebook_read read write",
	read:   readClaude, write: writeDevin, splitMCP: splitDoubleUnderscore, verdictAt: claudeVerdict,
}

var devinTools = []Tool{
	{Name: "exec", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "workdir"},
	{Name: "apply_patch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
}

// writeDevin denies in Devin's documented form, and in Claude Code's too, should that be the sender after all.
func writeDevin(event Event, r Reply) object {
	reply := writeCodex(event, r)
	if r.Answer != Pass && r.Answer != Approve {
		reply["decision"], reply["reason"] = "block", r.Reason
	}
	return reply
}

// SenderIn names the client that really sent a payload to c's hook, since several run Claude Code's entry or Copilot's.
func (c Client) SenderIn(p Payload, getenv func(string) string) Client {
	tool := p.label("tool_name")
	switch {
	case c.Name == client.ClaudeCode && sentByCursor(p):
		c, _ = Named(cursor.Name)
	case (c.Name == client.ClaudeCode || c.Name == copilot.Name) && sentByVSCode(p):
		c = vsCode
	case c.Name != client.ClaudeCode:
	case sentByCopilot(p):
		c, _ = Named(copilot.Name)
	case devin.knows(tool) || getenv(devin.WorkspaceVariable) != "" && !p.has("permission_mode") && !c.knows(tool):
		c = devin
	}
	return c
}

// Knows reports whether ssg has a client's tool in its table, or in its lists of those that need no mapping.
func Knows(client, tool string) bool {
	return slices.ContainsFunc(slices.Concat(All, guests), func(c Client) bool { return c.Name == client && c.knows(tool) })
}

// IsUnknown reports whether a tool is neither known nor, by its name, an MCP server's. OpenCode and Kilo name both
// kinds alike, so there an MCP tool counts as unknown too.
func IsUnknown(client, tool string) bool { return !Knows(client, tool) && !marksMCP(tool) }

func (c Client) knows(name string) bool {
	_, mapped := c.tool(name)
	return mapped || among(name, c.harmless) || among(name, c.opaque)
}
