// Package audit keeps the log of decisions: one appended JSON line each.
package audit

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
)

// Version is the format version of a record.
const Version = 1

// Values of Record.Outcome.
const (
	Completed = "completed"
	Failed    = "failed"
)

// Denied is the Record.Approval of an ask that a person refused.
const Denied = "denied"

// The Record.Approval of what the user did about a stopped call, and of a call that met a grant.
const (
	Granted    = "granted"
	RuleSaved  = "rule-saved"
	Revoked    = "revoked"
	GrantUsed  = "grant-used"
	GrantFound = "grant-found" // By a model that only consulted the rules. The grant stays.
)

// The doors whose records are no tool calls.
const (
	TurnDoor  = "stop"  // A finding of the turn-end gate.
	AllowDoor = "allow" // The user made or revoked an exception.
)

// FailureID is the rule id of a block for input that never reached the rules.
const FailureID = "ssg-failure"

// Record is one decision or, without Decision, a later event about one. Readers join an event to the newest
// earlier decision that has its ID. A record never holds file contents or the user's prompt.
type Record struct {
	Version      int       `json:"v"`
	Time         time.Time `json:"time"`
	ID           string    `json:"id"`
	Client       string    `json:"client,omitempty"`
	Door         string    `json:"door,omitempty"` // hook, eval, mcp, stop, allow, or a runtime or C layer.
	Project      string    `json:"project,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
	Tool         string    `json:"tool,omitempty"`
	Subagent     string    `json:"subagent,omitempty"`
	Command      string    `json:"command,omitempty"`
	Path         string    `json:"path,omitempty"`

	Decision   rules.Verdict `json:"decision,omitempty"`
	RuleID     string        `json:"rule_id,omitempty"`
	Source     string        `json:"source,omitempty"` // The file that holds the rule.
	Reason     string        `json:"reason,omitempty"`
	Matched    string        `json:"matched,omitempty"`
	Approval   string        `json:"approval,omitempty"` // How an ask ended: one of package approval's endings.
	DurationMS float64       `json:"duration_ms,omitempty"`

	WouldBe  rules.Verdict `json:"would_be,omitempty"` // What a level that only observes would have decided.
	Level    engine.Level  `json:"level,omitempty"`
	Pack     string        `json:"pack,omitempty"`
	Grant    string        `json:"grant,omitempty"`
	Prompted bool          `json:"prompted,omitempty"` // The ask went to the client's own prompt.

	// The rest of the call.
	Cwd       string       `json:"cwd,omitempty"`
	Branch    string       `json:"branch,omitempty"` // Where a git command was stopped.
	Target    rules.Target `json:"target,omitempty"`
	MCPServer string       `json:"mcp_server,omitempty"`
	MCPTool   string       `json:"mcp_tool,omitempty"`
	Program   string       `json:"program,omitempty"` // Of a native open.
	Operation string       `json:"operation,omitempty"`
	Origin    string       `json:"origin,omitempty"`
	Detail    *Detail      `json:"detail,omitempty"` // A pointer, so that records stay comparable. See Details.

	Cut      bool `json:"cut,omitempty"`      // Some of the call's text was too long, or may be a file's content.
	Redacted bool `json:"redacted,omitempty"` // A secret in it is hidden.
	Omitted  bool `json:"omitted,omitempty"`  // It has what is never stored: content, a prompt, an unknown tool's arguments.

	Digest string `json:"digest,omitempty"` // Keyed, of all that is judged of the call.
	Policy string `json:"policy,omitempty"` // A digest of the rules and settings in force.
	SSG    string `json:"ssg,omitempty"`    // The version that decided.
	User   string `json:"user,omitempty"`
	Host   string `json:"host,omitempty"`

	// Readers know an event by its last member.
	Outcome    string        `json:"outcome,omitempty"`     // After the tool ran: Completed or Failed.
	LateAnswer rules.Verdict `json:"late_answer,omitempty"` // A person's answer that came too late to count.
}

// Detail holds a record's lists.
type Detail struct {
	Files     []engine.FileUse `json:"files,omitempty"`   // Without their content.
	Actions   []engine.Step    `json:"actions,omitempty"` // Those that a rule stopped or asked about.
	Arguments map[string]any   `json:"arguments,omitempty"`
	Globs     []string         `json:"globs,omitempty"`
	Lists     bool             `json:"lists,omitempty"`
	Appends   bool             `json:"appends,omitempty"`
}

// Details is Detail, empty where there is none.
func (r Record) Details() Detail { return *cmp.Or(r.Detail, &Detail{}) }

// Rules lists the rule that decided the call, then each other that stopped it or asked about it.
func (r Record) Rules() []string {
	ids := []string{r.RuleID}
	for _, action := range r.Details().Actions {
		if !slices.Contains(ids, action.RuleID) {
			ids = append(ids, action.RuleID)
		}
	}
	return ids
}

// IsRule tells a rule's id from that of a failure or a probe.
func IsRule(id string) bool {
	return !slices.Contains([]string{"", FailureID, engine.BrokenRulesID, engine.UnjudgedID, engine.ProbeID}, id)
}

// NotRun reports whether the client's own prompt got the call and the tool has not reported back. No client tells
// a hook of a refusal, so this is also how a call looks while the prompt is open or the tool still runs.
func (r Record) NotRun() bool { return r.Prompted && r.Outcome == "" }

// Subject is what the call was about: its command, else its path, else its tool. Of several files, it is the one
// that decided.
func (r Record) Subject() string {
	if r.Detail != nil && len(r.Detail.Files) > 1 {
		return cmp.Or(r.Command, r.Matched, r.Path, r.Tool)
	}
	return cmp.Or(r.Command, r.Path, r.Tool)
}

// Sender is who sent the call: its client, else its door.
func (r Record) Sender() string { return cmp.Or(r.Client, r.Door) }

// Ending says in a few words what followed the decision, if anything is known.
func (r Record) Ending() string {
	parts := []string{r.Approval, r.Outcome}
	if r.WouldBe != "" {
		parts = append(parts, "observing, would "+string(r.WouldBe))
	}
	if r.LateAnswer != "" {
		parts = append(parts, "late "+string(r.LateAnswer))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// Join adds what a later event says about this decision.
func (r *Record) Join(event Record) {
	r.Outcome = cmp.Or(event.Outcome, r.Outcome)
	r.LateAnswer = cmp.Or(event.LateAnswer, r.LateAnswer)
}
