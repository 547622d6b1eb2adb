package hook

import (
	"context"
	"strings"
	"testing"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/clients"
	"ssg/internal/locate"
)

// judged is a hook's call that a rule at each of these levels has denied.
func judged(home, callID string, levels ...engine.Level) *call {
	claude, _ := clients.Named("claude-code")
	c := &call{
		Call: engine.Call{Tool: "Bash", Target: rules.Execution, Input: map[string]any{"command": "deploy"}, Dir: home, Dirs: locate.Dirs{Home: home}},
		door: "hook", hook: &hookEvent{Event: clients.Event{Conversation: "c", CallID: callID}, client: claude},
		decision: engine.Decision{Verdict: rules.Allow},
	}
	for _, level := range levels {
		c.decision.Verdict, c.decision.RuleID = rules.Block, "no-deploy"
		c.decision.Deciding = append(c.decision.Deciding, engine.Step{Verdict: rules.Block, RuleID: "no-deploy", Level: level})
	}
	return c
}

func grantFor(t *testing.T, c *call) {
	t.Helper()
	_ = ask(context.Background(), c)
	c.record()
	exceptions := Exceptions{Dirs: c.Dirs}
	stop, err := exceptions.Stop(c.id, "")
	if err == nil {
		_, err = exceptions.Grant(stop, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestNothingLiftsASystemRule(t *testing.T) {
	home := t.TempDir()
	grantFor(t, judged(home, "before the administrator's rule", engine.UserLevel))
	for i := range 2 * breakerDenials {
		c := judged(home, strings.Repeat("x", i+1), engine.UserLevel, engine.SystemLevel)
		_ = ask(context.Background(), c)
		if reply := c.reply(); reply.Answer != clients.Deny || strings.Contains(reply.Reason, "ssg allow") {
			t.Fatalf("call %d got %+v", i, reply)
		}
		exceptions := Exceptions{Dirs: c.Dirs}
		_, grantErr := exceptions.Grant(c.asRecord(), 0)
		_, rulesErr := exceptions.Rules(c.asRecord())
		for _, err := range []error{grantErr, rulesErr} {
			if err == nil || !strings.Contains(err.Error(), "system rule") {
				t.Fatalf("got %v", err)
			}
		}
	}
}

func TestGrantServesBothHooksOfACallThatIsJudgedAgain(t *testing.T) {
	home := t.TempDir()
	grantFor(t, judged(home, "first", engine.UserLevel))
	for _, step := range []struct {
		callID string
		runs   bool
	}{{"retry", true}, {"retry", true}, {"another", false}} {
		c := judged(home, step.callID)
		_ = ask(context.Background(), c)
		c.decision = judged(home, "", engine.UserLevel).decision
		if _ = ask(context.Background(), c); c.mayRun() != step.runs {
			t.Errorf("%s got %+v", step.callID, c.reply())
		}
	}
}
