package hook

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
)

const (
	// repeatWindow is how long after one hook another may still be about the same call.
	repeatWindow = time.Minute
	// A client runs an entry in two scopes at most, so a third visit is a new call.
	scopes = 2
)

// shared is what all hooks that see one call know about it. Every hook judges the call for itself; only the first
// asks about it, counts it and records it.
type shared struct {
	entry
	repeat bool // Another hook was first.
}

func (e entry) recordID() string { return fmt.Sprintf("%016x", e.RecordID) }

// callKey names a call in both of its hooks, before and after. Without an id, its arguments have to.
func (h *hookEvent) callKey() digest {
	if h.CallID != "" {
		return digestOf("call", h.client.Name, h.Conversation, h.CallID)
	}
	return digestOf("arguments", h.client.Name, h.Conversation, string(jsonLine(h.Args)))
}

// share enters the call in the ledger, once, uses a grant, and moves the circuit breaker.
// Without a ledger every hook is the first.
func (c *call) share() {
	if c.shared.RecordID != 0 {
		c.shareGrant()
		return
	}
	fresh := entry{Key: c.hook.callKey(), RecordID: rand.Uint64(), Decided: c.decidedHash()} // It only has to be unique.
	if c.hook.Stamp != "" {
		fresh.Stamp = hashOf(c.hook.Stamp)
	}
	if c.rewrites() || c.decision.Verdict == rules.Ask {
		fresh.Passing = c.passingHash(cmp.Or(c.decision.Rewritten, inputText(c.Call, "command")))
	}
	whose := 0
	if c.hook.borrowed {
		whose = 1
	}
	c.shared = shared{entry: fresh}
	err := withLedger(c.Dirs, callsLedger, func(l *ledger) {
		earlier := l.get(fresh.Key)
		repeat := c.repeats(earlier, fresh, whose)
		switch {
		case repeat && earlier.Answer == granted:
			c.lift()
		case c.useGrant():
			repeat, c.shared.Answer = false, granted
		}
		if repeat {
			c.shared = shared{earlier, true}
		} else if c.hook.client.Breaker {
			c.shared.BreakerOpen = c.countDenial(l)
		}
		if c.shared.Hooks[whose]++; c.mayChangeFiles() {
			c.shared.Count++
		}
		l.put(c.shared.entry)
	})
	if err != nil {
		c.shared = shared{entry: fresh}
	}
	c.id = c.shared.recordID()
}

// shareGrant uses a grant for a call that is in the ledger already, and was stopped only when judged again.
func (c *call) shareGrant() {
	_ = withLedger(c.Dirs, callsLedger, func(l *ledger) { // Without the ledger the stop stands.
		if e := l.get(c.shared.Key); e.RecordID == c.shared.RecordID && e.Answer == granted {
			c.lift()
		} else if c.useGrant() {
			e.Answer = granted
			l.put(e)
		}
	})
}

func (c *call) repeats(earlier, now entry, whose int) bool {
	switch {
	case earlier.Finished || earlier.age() > repeatWindow || earlier.Hooks[whose] >= scopes:
		return false
	case now.Decided != earlier.Decided && now.Decided != earlier.Passing:
		return false
	}
	// Without an id, the agent may simply have made the same call again.
	return c.hook.CallID != "" || earlier.Hooks[whose] == 0 || now.Stamp != 0 && now.Stamp == earlier.Stamp
}

// decidedHash covers all that an approval is given for. A call that passes needs none.
func (c *call) decidedHash() uint64 {
	if !c.decision.Verdict.Stricter(rules.Log) {
		return c.passingHash(inputText(c.Call, "command"))
	}
	return hashOf(string(c.decision.Verdict), c.decision.RuleID, c.Project, c.Dir, string(c.Target),
		c.MCPServer, c.MCPTool, string(jsonLine(c.hook.Args)))
}

func (c *call) passingHash(command string) uint64 {
	return hashOf(c.Project, string(c.Target), inputText(c.Call, "path"), command)
}

// stoppedBySystem reports whether a system rule stops or asks about the call, whichever rule decided it.
func stoppedBySystem(d engine.Decision) bool {
	return slices.ContainsFunc(d.Deciding, func(action engine.Step) bool { return action.Level == engine.SystemLevel })
}
