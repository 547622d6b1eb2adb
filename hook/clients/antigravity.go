package clients

import (
	"cmp"
	"maps"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

var antigravity = Client{
	Name: "antigravity", Tools: antigravityTools, Done: "{}\n",
	harmless: "ask_permission ask_question command_status list_permissions list_resources",
	read:     readAntigravity, write: writeAntigravity, resume: resumeAntigravity,
	splitMCP: splitUnderscore, shell: antigravityShell, verdictAt: "decision",
}

var antigravityTools = []Tool{
	{Name: "run_command", Target: rules.Execution, Fields: []Field{{command, "CommandLine"}}, Dir: "Cwd"},
	{Name: "send_command_input", Target: rules.Execution, Fields: []Field{{command, "Input"}}, optional: true},
	{Name: "manage_task", Target: rules.Execution, Fields: []Field{{command, "Input"}}, optional: true,
		Note: "execution only where it sends input", finish: executesOnlyInput},
	{Name: "write_file", Target: rules.Write, Fields: []Field{{path, "Path"}, {content, "Content"}}, appends: "Append"},
	{Name: "write_to_file", Target: rules.Write, Fields: []Field{{path, "TargetFile"}, {content, "CodeContent"}}, appends: "Append"},
	{Name: "edit_file", Target: rules.Edit, Fields: []Field{{path, "Path"}, {content, "Replacement"}, {content, "Edits[].Replacement"}}},
	{Name: "sed_file", Target: rules.Edit, Fields: []Field{{path, "target_file"}, {path, "TargetFile"}, {content, "expressions[]"}}, optional: true},
	{Name: "notebook_edit", Target: rules.Edit, Fields: []Field{{path, "NotebookPath"}, {content, "Content"}}, optional: true},
	{Name: "notebook_execution", Note: "reads its `NotebookPath`", finish: alsoUses(rules.Read, "NotebookPath")},
	{Name: "replace_file_content", Target: rules.Edit, Fields: []Field{{path, "TargetFile"}, {content, "ReplacementContent"}}},
	{Name: "multi_replace_file_content", Target: rules.Edit,
		Fields: []Field{{path, "TargetFile"}, {content, "ReplacementChunks[].ReplacementContent"}}},
	{Name: "read_file", Target: rules.Read, Fields: []Field{{path, "Path"}}},
	{Name: "view_file", Target: rules.Read, Fields: []Field{{path, "AbsolutePath"}}},
	{Name: "view_file_outline", Target: rules.Read, Fields: []Field{{path, "AbsolutePath"}}, optional: true},
	{Name: "view_code_item", Target: rules.Read, Fields: []Field{{path, "File"}, {path, "AbsolutePath"}}, optional: true},
	{Name: "list_dir", Target: rules.Search, Fields: []Field{{path, "DirectoryPath"}}},
	{Name: "find_by_name", Target: rules.Search, Fields: []Field{{path, "SearchDirectory"}, {command, "Pattern"}}},
	{Name: "grep_search", Target: rules.Search, Fields: []Field{{path, "SearchPath"}, {command, "Query"}}, greps: true},
	{Name: "read_url_content", Target: rules.Network, Fields: []Field{{path, "Url"}}},
	{Name: "open_browser_url", Target: rules.Network, Fields: []Field{{path, "Url"}}},
	{Name: "webview_browser", Target: rules.Network, Fields: []Field{{path, "url"}, {path, "steps[].url"}}},
	{Name: "search_web", Target: rules.Network, Fields: []Field{{command, "query"}}},
	{Name: "read_resource", Target: rules.Network, Fields: []Field{{path, "Uri"}}},
	{Name: "browser_subagent", Target: rules.Agent, Fields: []Field{{command, "Task"}}},
	{Name: "invoke_subagent", Target: rules.Agent, Fields: []Field{{command, "Subagents[].Prompt"}, {command, "Prompt"}},
		finish: namesSubagent},
	{Name: "define_subagent", Target: rules.Agent, Fields: []Field{{command, "system_prompt"}, {command, "SystemPrompt"}}},
	{Name: "send_message", Target: rules.Agent, Fields: []Field{{command, "Message"}}},
	{Name: "manage_subagents", Target: rules.Agent},
	{Name: "schedule", Target: rules.Agent, Fields: []Field{{command, "Prompt"}}},
	{Name: "swarm", Target: rules.Agent},
	{Name: "run_workflow", Target: rules.Agent, Fields: []Field{{command, "Script"}}},
	{Name: "generate_image", Fields: []Field{{command, "Prompt"}}, Note: "reads its `ImagePaths`", finish: alsoUses(rules.Read, "ImagePaths[]")},
	{Name: "call_mcp_tool", Note: "judged as the MCP tool that it calls, with its `Arguments` as input", finish: unwrapMCP},
}

func readAntigravity(p Payload) Event {
	reason := strings.ToUpper(p.label("terminationReason"))
	return Event{
		Tool: p.Text("toolCall.name"), Args: p.Object("toolCall.args"),
		Workspaces: p.texts("workspacePaths[]"), Cwd: p.Text("cwd"),
		// Only the step comes with both hooks in every version.
		Conversation: p.label("conversationId"), CallID: cmp.Or(p.label("stepIdx"), p.label("toolCall.id")),
		Failed: p.label("error") != "" || reason == "ERROR" || reason == "USER_CANCELED",
	}
}

// writeAntigravity always names a decision: an empty object is a deny there.
func writeAntigravity(event Event, r Reply) object {
	reply := object{"decision": "allow"}
	switch r.Answer {
	case Pass, Approve:
	case Rewrite:
		reply["overwrite"] = object{commandArgument(event.Tool): r.Command}
	case Ask:
		reply["decision"] = "ask"
	case AlwaysAsk:
		reply["decision"] = "force_ask"
	case Deny:
		reply["decision"] = "deny"
	}
	return with(reply, "reason", Sentences(r.Reason, r.Context))
}

// commandArgument names the argument that holds a shell tool's command.
func commandArgument(name string) string {
	if tool, _ := (Client{Tools: antigravityTools}).tool(name); len(tool.Fields) > 0 && tool.Fields[0].Name == command {
		return tool.Fields[0].From
	}
	return command
}

func resumeAntigravity(reason string) object {
	if reason == "" {
		return object{"decision": "stop"}
	}
	return object{"decision": "continue", "reason": reason}
}

func antigravityShell(line, project string) object {
	return object{
		"workspacePaths": []string{project},
		"toolCall":       object{"name": "run_command", "args": object{"CommandLine": line, "Cwd": project}},
	}
}

func executesOnlyInput(_ Payload, call *engine.Call) {
	if line, _ := call.Input[command].(string); line == "" {
		call.Target = ""
	}
}

// namesSubagent gives rules and the audit log the subagent's type under the name that other clients use.
func namesSubagent(args Payload, call *engine.Call) {
	if types := append(args.texts("Subagents[].TypeName"), args.texts("TypeName")...); len(types) > 0 {
		call.Input["subagent_type"] = types[0]
	}
}

// unwrapMCP keeps the wrapper's own arguments beside the tool's, for rules that test input.ToolName.
func unwrapMCP(args Payload, call *engine.Call) {
	call.MCPServer, call.MCPTool = args.Text("ServerName"), args.Text("ToolName")
	call.Input = object{}
	maps.Copy(call.Input, args.arguments("Arguments"))
	call.Parts = PartsOf(*call)
	for _, key := range []string{"ServerName", "ToolName", "Arguments"} {
		if _, taken := call.Input[key]; !taken && args.has(key) {
			call.Input[key] = args.value(key)
		}
	}
}
