package hook

import (
	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/hook/internal/allow"
)

type (
	// Exceptions makes, lists and revokes a user's exceptions for stopped calls.
	Exceptions = allow.Exceptions
	// Grant lets one exact call through for a while.
	Grant = allow.Grant
	// SavedRule lets a call through for good.
	SavedRule = allow.Rule
)

// Exceptions returns those of the gate's user.
func (g *Gate) Exceptions() Exceptions { return Exceptions{Dirs: g.Dirs, Evaluator: &g.Evaluator} }

// AsRecord is a call with its decision as the audit log would get it, before any redaction.
func AsRecord(judged engine.Call, decision engine.Decision, id string) audit.Record {
	return (&call{Call: judged, decision: decision, id: id}).asRecord()
}

// useGrant lets a stopped call pass if the user has allowed it, and reports whether it did.
func (c *call) useGrant() bool {
	if !c.decision.Verdict.Stricter(rules.Log) {
		return false
	}
	exceptions := Exceptions{Dirs: c.Dirs}
	find, ending := exceptions.Use, audit.GrantUsed
	if c.door == "mcp" { // The model only consults the rules. The grant is for the call that follows.
		find, ending = exceptions.Find, audit.GrantFound
	}
	stop := c.asRecord()
	c.allowable = exceptions.Check(stop) == nil
	grant, found := find(stop)
	if found {
		c.lift()
		c.answer.ending, c.answer.grant = ending, grant.ID
	}
	return found
}

// lift leaves the call to the client's own permissions, since a retry may differ in what ssg does not judge.
func (c *call) lift() {
	c.answer.verdict = granted
	d := &c.decision
	d.Verdict, d.Reason = rules.Allow, "The user allowed this call with ssg allow."
	d.Prompt, d.AlwaysAsk, d.Substitute, d.Rewritten = "", false, "", ""
}
