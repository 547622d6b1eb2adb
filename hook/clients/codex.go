package clients

import "ssg/engine/rules"

var codex = Client{
	Name: "codex", Tools: codexTools,
	read: readClaude, write: writeCodex,
	splitMCP: splitDoubleUnderscore, shell: claudeShell, verdictAt: "hookSpecificOutput.permissionDecision",
}

var codexTools = []Tool{
	{Name: "Bash", Target: rules.Execution, Fields: []Field{{command, "command"}}},
	{Name: "apply_patch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
	{Name: "view_image", Target: rules.Read, Fields: []Field{{path, "path"}}},
	{Name: "spawn_agent", Target: rules.Agent, Fields: []Field{{command, "message"}}},
}

// writeCodex never asks or allows: on "ask", "allow" or an unknown key, Codex reports a failed hook and runs the call.
func writeCodex(event Event, r Reply) object {
	if r.Answer == Pass || r.Answer == Approve {
		return writeClaude(event, Reply{Answer: Pass, Context: r.Context})
	}
	return writeClaude(event, Reply{Answer: Deny, Reason: r.Reason})
}
