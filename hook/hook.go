package hook

import (
	"cmp"
	"context"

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
	dirs := c.Dirs
	c.hook, c.useDaemon = &hookEvent{event, sender, sender.Name != entry.Name}, len(data) < largeCallBytes
	c.Call, c.fault = sender.Call(event)
	if c.Dirs = dirs; err == nil && dirs.Home == "" {
		_, err = locate.FromEnv(p.Getenv)
	}
	return cmp.Or(err, p.findWorkspace(c, entry))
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
