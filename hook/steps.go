package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
)

// FailureID is the rule id of a block for input that never reached the rules.
const FailureID = audit.FailureID

const (
	// giveUp comes before any client's own time-out, after which most would run the tool.
	giveUp = 20 * time.Second
	// bookkeepingWait bounds work that must not hold up or change a verdict. It is generous, for a machine under load.
	bookkeepingWait = 4 * time.Second
)

var errNoAnswer = errors.New("there was no answer within 20 s")

// run takes the steps in turn, up to the first that fails. A step that is given up leaves the call as it was.
func (c *call) run(ctx context.Context, steps ...step) error {
	var latest atomic.Pointer[call]
	own := *c
	latest.Store(new(own))
	err := within(ctx, func() (err error) {
		for i := 0; i < len(steps) && err == nil; i++ {
			err = cmp.Or(steps[i](ctx, &own), context.Cause(ctx))
			latest.Store(new(own))
		}
		return err
	})
	*c = *latest.Load()
	return err
}

func withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, giveUp, errNoAnswer)
}

// within runs work, and gives it up when ctx ends: a read from a pipe or a hung mount cannot be interrupted.
// A panic becomes an error.
func within(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	attempt := func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		done <- work()
	}
	if ctx.Done() == nil {
		attempt()
	} else {
		go attempt()
	}
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// briefly does bookkeeping, also after ctx has ended. It goes on if that panics or, where ctx can end, hangs.
func briefly(ctx context.Context, work func()) {
	if ctx.Done() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), bookkeepingWait)
		defer cancel()
	}
	_ = within(ctx, func() error { work(); return nil })
}

func failure(err error) engine.Decision {
	return engine.Decision{Verdict: rules.Block, RuleID: FailureID, Reason: fmt.Sprintf("ssg cannot judge this call: %v.", err)}
}

// byRule tells a rule's verdict from a block for a failure.
func byRule(decision engine.Decision) bool { return audit.IsRule(decision.RuleID) }

func inputText(call engine.Call, key string) string {
	text, _ := call.Input[key].(string)
	return text
}
