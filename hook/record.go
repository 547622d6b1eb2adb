package hook

import (
	"cmp"
	"time"

	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/locate"
)

// asRecord is the call as the audit log gets it, not yet redacted.
func (c *call) asRecord() audit.Record {
	d := c.decision
	record := audit.Record{
		Client: c.Client, Door: c.door, Project: c.Project, Tool: c.Tool,
		Subagent: cmp.Or(inputText(c.Call, "subagent_type"), inputText(c.Call, "agent_type")),
		Command:  inputText(c.Call, "command"), Path: cmp.Or(inputText(c.Call, "file_path"), inputText(c.Call, "path")),
		Decision: d.Verdict, RuleID: d.RuleID, Source: d.Source, Reason: d.Reason,
		Matched: d.Matched, Approval: c.answer.ending, DurationMS: milliseconds(d.Duration),
	}
	if c.shared.RecordID != 0 {
		record.ID = c.shared.recordID()
	}
	if c.hook != nil {
		record.Conversation, record.Subagent = c.hook.Conversation, cmp.Or(record.Subagent, c.hook.Subagent)
	}
	if c.rewrites() {
		record.Reason = c.rewriteNotice()
	}
	if c.Target == rules.Agent { // A subagent's task often repeats the user's prompt.
		record.Command, record.Matched = inputText(c.Call, "description"), ""
	}
	if c.Tool == "call_mcp_tool" && c.MCPTool != "" {
		record.Tool = "mcp_" + c.MCPServer + "_" + c.MCPTool
	}
	return record
}

// appendRecord drops the error: a full disk must not change a verdict, and the log remembers the loss for doctor.
func appendRecord(dirs locate.Dirs, record audit.Record) {
	if dirs.Home != "" {
		_ = audit.Of(dirs).Append(record)
	}
}

func milliseconds(duration time.Duration) float64 { return float64(duration.Microseconds()) / 1000 }
