package hook

import (
	"cmp"
	"fmt"

	"ssg/engine/rules"
	"ssg/hook/clients"
	"ssg/internal/config"
)

// breakerDenials is how many denials in a row open the circuit breaker.
const breakerDenials = 5

// countDenial reports whether this call is denied after a full run of denials. Failures neither count nor end a
// run, since nobody may get past the guard by breaking it. Nor do the system's denials, which no user may lift.
func (c *call) countDenial(l *ledger) (open bool) {
	denied := !c.mayRun()
	if denied && (!byRule(c.decision) || stoppedBySystem(c.decision)) {
		return false
	}
	run := l.get(c.runKey())
	switch {
	case denied && run.Count >= breakerDenials:
		open = true
	case denied:
		run.Count++
	case run.Count == 0:
		return false
	default:
		run.Count = 0
	}
	l.put(run)
	return open
}

func (c *call) runKey() digest { return digestOf("denials", cmp.Or(c.hook.Conversation, c.Project)) }

// breakerAsks handles a denial that follows a full run of them, so that a bad rule cannot lock the agent out.
// It reports whether the denial has become an ask.
func (c *call) breakerAsks(setting string) bool {
	opened := clients.Sentences(c.decision.Reason, fmt.Sprintf("The circuit breaker opened after %d denials in a row.", breakerDenials))
	switch setting {
	case config.BreakerAsk:
		c.decision.Verdict, c.decision.AlwaysAsk, c.decision.Reason = rules.Ask, true, opened
		c.decision.Prompt = "Run this call although the rule denies it?"
	case config.BreakerAllow:
		// With no person in the way, each run of denials lets only one call through.
		if withLedger(c.Dirs, callsLedger, func(l *ledger) { l.put(entry{Key: c.runKey()}) }) == nil {
			c.decision.Verdict, c.decision.Reason = rules.Allow, opened
		}
	}
	return c.decision.Verdict == rules.Ask
}
