package hook

import (
	"cmp"
	"slices"
	"time"

	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/hook/internal/allow"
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
	record.ID, record.Grant, record.Level, record.Policy = c.id, c.answer.grant, d.Level, d.Policy
	record.WouldBe, record.Pack = d.WouldBe, d.Pack
	record.Cwd, record.Target, record.MCPServer, record.MCPTool = c.Dir, c.Target, c.MCPServer, c.MCPTool
	record.Program, record.Operation, record.Origin = c.Opener, c.Operation, c.Origin
	record.Detail, record.Omitted = c.detail()
	if d.RuleID != FailureID {
		record.Digest, record.Branch = allow.Digest(c.Call), allow.Branch(c.Call, d)
	}
	if c.hook != nil {
		record.Conversation, record.Subagent = c.hook.Conversation, cmp.Or(record.Subagent, c.hook.Subagent)
		record.Prompted = d.Verdict == rules.Ask && c.answer.verdict == unanswered && c.mayRun()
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

// detail picks the arguments that a rule could test, and reports whether it left out any that is never stored.
func (c *call) detail() (detail *audit.Detail, omitted bool) {
	detail = &audit.Detail{
		Files: c.Files, Actions: slices.Clone(c.decision.Deciding), Globs: c.Globs, Lists: c.Lists, Appends: c.Appends,
		Arguments: map[string]any{},
	}
	if c.Target == rules.Agent {
		for i := range detail.Actions {
			detail.Actions[i].Command = ""
		}
	}
	// These tools' arguments are mostly a file's content or a prompt, and an unknown tool's may be.
	private := slices.Contains([]rules.Target{rules.Write, rules.Edit, rules.Agent, ""}, c.Target)
	for key, value := range c.Input {
		_, isFlag := value.(bool)
		switch {
		case c.MCPTool != "":
			detail.Arguments[key] = value
		case key == "command" || key == "path" || allow.IsRemark(key):
		case isFlag || !private && key != "prompt" || value == inputText(c.Call, "path") || key == "subagent_type":
			detail.Arguments[key] = value
		default:
			omitted = true
		}
	}
	if len(detail.Files)+len(detail.Actions)+len(detail.Arguments)+len(detail.Globs) == 0 && !c.Lists && !c.Appends {
		detail = nil
	}
	return detail, omitted || c.Target == rules.Agent || len(c.Files) > 0 && private || len(c.Parts) > 0 && c.Target != ""
}

// appendRecord drops the error: a full disk must not change a verdict, and the log remembers the loss for doctor.
func appendRecord(dirs locate.Dirs, record audit.Record) {
	if dirs.Home != "" {
		_ = audit.Of(dirs).Append(record)
	}
}

func milliseconds(duration time.Duration) float64 { return float64(duration.Microseconds()) / 1000 }
