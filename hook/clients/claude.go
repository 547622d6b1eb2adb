package clients

import (
	"cmp"
	"maps"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

const claudeVerdict = "hookSpecificOutput.permissionDecision"

var claudeCode = Client{
	Name: "claude-code", Tools: claudeTools, resolve: strings.TrimSpace,
	harmless: "AskUserQuestion CronDelete CronList DeferredToolPlaceholder EnterPlanMode ExitPlanMode ListAgents ListMcpResourcesTool OfferChromeSetup ProposeGoal " +
		"ProposeSkills PushNotification ReadNotifications RefreshMcpTools ReportFindings SendMessage ShowOnboardingRolePicker Skill " +
		"StructuredOutput TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch",
	opaque: "EnterWorktree LSP RemoteTrigger",
	read:   readClaude, write: writeClaude, resume: resumeClaude,
	splitMCP: splitDoubleUnderscore, verdictAt: claudeVerdict,
}

var claudeTools = []Tool{
	{Name: "Bash", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "PowerShell", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "Monitor", Target: rules.Execution, Fields: []Field{{command, "command"}}, optional: true,
		Note: "connects to its `ws.url`", finish: opensSocket},
	{Name: "Read", Target: rules.Read, Fields: []Field{{path, "file_path"}}},
	{Name: "Write", Target: rules.Write, Fields: []Field{{path, "file_path"}, {content, "content"}}},
	{Name: "Edit", Target: rules.Edit, Fields: []Field{{path, "file_path"}, {content, "new_string"}}},
	{Name: "MultiEdit", Target: rules.Edit, Fields: []Field{{path, "file_path"}, {content, "edits[].new_string"}}},
	{Name: "NotebookEdit", Target: rules.Edit, Fields: []Field{{path, "notebook_path"}, {content, "new_source"}}},
	{Name: "Glob", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}},
	{Name: "Grep", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, greps: true, mode: "output_mode"},
	{Name: "WebFetch", Target: rules.Network, Fields: []Field{{path, "url"}}},
	{Name: "WebSearch", Target: rules.Network, Fields: []Field{{command, "query"}}},
	{Name: "ReadMcpResourceTool", Target: rules.Network, Fields: []Field{{path, "uri"}}},
	{Name: "ReadMcpResourceDirTool", Target: rules.Network, Fields: []Field{{path, "uri"}}},
	{Name: "Artifact", Target: rules.Read, Fields: []Field{{path, "file_path"}, {path, "file_paths[]"}}, optional: true,
		Note: "writes into its `out_dir`", finish: savesAsset},
	{Name: "Projects", Note: "reads its `local_path`", finish: alsoUses(rules.Read, "local_path")},
	{Name: "ExitWorktree", Note: worktreeNote, finish: func(args Payload, call *engine.Call) { removesWorktree(args, call, ".") }},
	{Name: "ScheduleWakeup", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "Workflow", Target: rules.Agent, Note: "reads its `scriptPath`", finish: alsoUses(rules.Read, "scriptPath")},
	{Name: "CronCreate", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "Agent", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "Task", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
}

// readClaude reads the envelope that Codex, Gemini CLI, Cursor and Copilot took over from Claude Code.
func readClaude(p Payload) Event {
	event := Event{
		Tool: p.Text("tool_name"), Args: p.arguments("tool_input"), Cwd: p.Text("cwd"),
		Conversation: p.label("session_id"), CallID: p.label("tool_use_id"), Stamp: p.label("timestamp"),
		Subagent: p.label("agent_type"),
		Failed:   strings.EqualFold(p.label("hook_event_name"), "PostToolUseFailure"),
	}
	if server, ok := p.value("mcp_server").(object); ok {
		event.MCPServer = payloadOf(server).label("name")
	}
	if event.Tool == "" { // The form of ssg eval, which older hook scripts pass on.
		event.Tool, event.Args = p.Text("tool"), p.Object("input")
	}
	return event
}

// writeClaude says "allow" only for a person's approval, because that word skips the user's own prompt.
func writeClaude(event Event, r Reply) object {
	output := object{}
	decide := func(decision string) {
		output["permissionDecision"] = decision
		with(output, "permissionDecisionReason", r.Reason)
	}
	switch r.Answer {
	case Pass:
	case Rewrite:
		input := maps.Clone(event.Args)
		input[command] = r.Command
		output["updatedInput"] = input
		r.Context = Sentences(r.Reason, r.Context)
	case Approve:
		decide("allow")
	case Ask, AlwaysAsk:
		decide("ask")
	case Deny:
		decide("deny")
	}
	if len(with(output, "additionalContext", r.Context)) == 0 {
		return nil
	}
	output["hookEventName"] = "PreToolUse"
	return object{"hookSpecificOutput": output}
}

func resumeClaude(reason string) object {
	if reason == "" {
		return nil
	}
	return object{"decision": "block", "reason": reason}
}

func opensSocket(args Payload, call *engine.Call) {
	for _, address := range args.texts("ws.url") {
		call.Parts = append(call.Parts, engine.Part{Target: rules.Network, Path: address})
	}
}

func savesAsset(args Payload, call *engine.Call) {
	if dir := args.Text("out_dir"); dir != "" {
		call.Files = append(call.Files, engine.FileUse{Target: rules.Write, Path: dir + "/" + cmp.Or(args.label("asset_id"), "asset")})
	}
}

const worktreeNote = "to `remove` with `discard_changes` is `git worktree remove --force`"

func removesWorktree(args Payload, call *engine.Call, dir string) {
	if args.Text("action") == "remove" && args.value("discard_changes") == true {
		call.Parts = []engine.Part{{Target: rules.Execution, Command: quoted("git", "worktree", "remove", "--force", dir), Language: "bash"}}
	}
}
