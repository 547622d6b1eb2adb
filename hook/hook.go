package hook

import (
	"cmp"
	"context"
	"fmt"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/hook/clients"
	"ssg/internal/locate"
)

// hookEvent is what a client's hook was told.
type hookEvent struct {
	clients.Event
	client   clients.Client // Who sent it, which need not be whose hook ran.
	borrowed bool           // The client ran Claude Code's entry.
}

// Check is the hook before a tool runs. It returns what to print, which is a deny if anything goes wrong.
func (p Process) Check(ctx context.Context, client clients.Client) []byte {
	ctx, cancel := p.withPatience(ctx)
	defer cancel()
	c := new(Gate).decide(ctx, p.hookCall(client), p.decodeHook)
	return c.hook.client.Write(c.hook.Event, c.reply())
}

// Finish is the hook after a tool ran: it records the outcome against the decision. It returns what to print.
func (p Process) Finish(ctx context.Context, client clients.Client) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*bookkeepingWait)
	defer cancel()
	c := p.hookCall(client)
	err := c.run(ctx, p.decodeHook, locateCall, recordOutcome, withdrawNotes, noteChanges)
	return []byte(c.hook.client.Done), err
}

// Refuse is the answer of a pre-tool hook that was started wrongly.
func (p Process) Refuse(client clients.Client, cause error) []byte {
	p.Drain()
	return client.Write(clients.Event{}, clients.Reply{Answer: clients.Deny, Reason: failure(cause).Reason})
}

// hookCall is what is known before the payload is read: enough to deny the call and to record that.
func (p Process) hookCall(client clients.Client) call {
	c := call{door: "hook", hook: &hookEvent{client: client}}
	c.Client = client.Name
	c.Dirs, _ = locate.FromEnv(p.Getenv) // decodeHook reports the error, once it knows whom to answer.
	return c
}

func (p Process) decodeHook(_ context.Context, c *call) error {
	data, err := p.read()
	if err != nil {
		return err
	}
	payload, err := clients.Decode(data)
	if err != nil {
		return err
	}
	entry := c.hook.client
	sender := entry.SenderIn(payload, p.Getenv)
	event, err := sender.Read(payload)
	dirs, dirsErr := locate.FromEnv(p.Getenv)
	c.hook, c.useDaemon = &hookEvent{event, sender, sender.Name != entry.Name}, len(data) < largeCallBytes
	c.Call, c.fault = sender.Call(event)
	c.Dirs = dirs
	return cmp.Or(err, dirsErr, p.findWorkspace(c, entry))
}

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

// recordOutcome adds to a call's record how the tool fared, at the first hook that is told.
func recordOutcome(_ context.Context, c *call) error {
	var before entry
	err := withLedger(c.Dirs, callsLedger, func(l *ledger) {
		before = l.get(c.hook.callKey())
		finished := before
		finished.Finished = true
		l.put(finished)
	})
	c.shared = shared{entry: before, repeat: before.Finished}
	// With no decision on record there is nothing to add the outcome to.
	if err != nil || before.Finished || before.RecordID == 0 {
		return nil
	}
	outcome := audit.Completed
	if c.hook.Failed {
		outcome = audit.Failed
	}
	appendRecord(c.Dirs, audit.Record{ID: before.recordID(), Outcome: outcome})
	return nil
}
