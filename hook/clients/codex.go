package clients

import "ssg/engine/rules"

var codex = Client{
	Name: "codex", Tools: codexTools,
	harmless: "clocksleep close_agent collaborationinterrupt_agent collaborationlist_agents collaborationwait_agent create_goal get_goal " +
		"list_agent_models list_mcp_resource_templates list_mcp_resources request_user_input request_user_input_async resume_agent " +
		"send_message_to_user_async tool_search update_goal update_plan wait wait_agent",
	opaque: "exec write_stdin",
	read:   readClaude, write: writeCodex,
	splitMCP: splitDoubleUnderscore, verdictAt: claudeVerdict,
}

var codexTools = []Tool{
	{Name: "Bash", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "apply_patch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
	{Name: "view_image", Target: rules.Read, Fields: []Field{{path, "path"}}},
	{Name: "spawn_agent", Target: rules.Agent, Fields: []Field{{command, "message"}}},
	{Name: "collaborationspawn_agent", Target: rules.Agent, Fields: []Field{{command, "message"}}},
	{Name: "collaborationfollowup_task", Target: rules.Agent, Fields: []Field{{command, "message"}}},
	{Name: "collaborationsend_message", Target: rules.Agent, Fields: []Field{{command, "message"}}},
	{Name: "read_mcp_resource", Target: rules.Network, Fields: []Field{{path, "uri"}}},
}

// writeCodex never asks or allows: on "ask", "allow" or an unknown key, Codex reports a failed hook and runs the call.
// It serves each client that can only deny in Claude Code's form.
func writeCodex(event Event, r Reply) object {
	if r.Answer == Pass || r.Answer == Approve {
		return writeClaude(event, Reply{Answer: Pass, Context: r.Context})
	}
	return writeClaude(event, Reply{Answer: Deny, Reason: r.Reason})
}
