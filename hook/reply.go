package hook

import (
	"cmp"
	"fmt"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/clients"
)

func (c *call) rewrites() bool {
	return c.decision.Verdict == rules.Force && c.decision.Rewritten != "" && c.hook != nil && c.hook.client.Rewrites
}

// reply is what the client is told.
func (c *call) reply() clients.Reply {
	d := c.decision
	reply := clients.Reply{Answer: clients.Pass, Context: clients.Sentences(d.Context...)}
	switch {
	case !c.mayRun():
		return clients.Reply{Answer: clients.Deny, Reason: c.denial()}
	case c.rewrites():
		reply.Answer, reply.Reason, reply.Command = clients.Rewrite, c.rewriteNotice(), d.Rewritten
	case c.answer.verdict == approved:
		reply.Answer, reply.Reason = clients.Approve, "The user approved this call in the ssg dashboard."
	case d.Verdict == rules.Ask:
		if reply.Answer = clients.Ask; d.AlwaysAsk {
			reply.Answer = clients.AlwaysAsk
		}
		question := d.Reason
		if d.Prompt != question {
			question = clients.Sentences(question, d.Prompt)
		}
		reply.Reason = clients.Sentences("ssg rule "+ruleName(d)+":", cmp.Or(question, "Allow this call?"), c.answer.warning)
	}
	return reply
}

func (c *call) rewriteNotice() string {
	d := c.decision
	return clients.Sentences(fmt.Sprintf("ssg rule %s changed the command to `%s`.", ruleName(d), d.Rewritten), d.Reason)
}

func ruleName(d engine.Decision) string {
	if d.Pack != "" {
		return d.RuleID + " of the pack " + d.Pack
	}
	return d.RuleID
}

// denial tells the model which rule stopped it, why, and what to do instead.
func (c *call) denial() string {
	d := c.decision
	reason, instead := d.Reason, ""
	if byRule(d) {
		reason = fmt.Sprintf("Blocked by ssg rule %s: %s", ruleName(d), cmp.Or(d.Reason, "this call is not allowed."))
	}
	if d.Rewritten != "" {
		instead = fmt.Sprintf("Run this instead: `%s`", d.Rewritten)
	} else if d.Substitute != "" {
		instead = "Instead: " + d.Substitute
	}
	return clients.Sentences(reason, c.answer.denial, c.answer.warning, clients.Sentences(d.Context...), instead) + c.allowLine()
}

// allowLine ends a denial with what the user can do about it, if anything.
func (c *call) allowLine() string {
	if c.allowable && byRule(c.decision) {
		return "\nIf this stop is wrong, the user can run in their own terminal: ssg allow " + c.id
	}
	if stoppedBySystem(c.decision) {
		return "\nA system rule applies, and only an administrator can make an exception to it."
	}
	return ""
}
