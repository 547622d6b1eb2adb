package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"ssg/engine/rules"
	"ssg/hook/approval"
	"ssg/hook/clients"
	"ssg/internal/atomicfile"
	"ssg/internal/config"
)

// answer is what came of asking.
type answer struct {
	verdict answerState
	ending  string // For the audit log: one of package approval's endings, or letThrough.
	grant   string // The id of the grant that let the call through.
	denial  string // Why the ask became a denial, if it did.
	warning string // What is wrong with the config.
}

// answerState is what a person has said of a call. One hook tells another through the ledger.
type answerState uint8

const (
	pending answerState = iota
	unanswered
	approved
	refused
	granted
)

// letThrough is how an ask ends in a layer, which cannot prompt.
const letThrough = "let-through"

// answerMargin is kept free before the hook gives up, to pass an unanswered ask on to the client.
const answerMargin = 500 * time.Millisecond

// askPerson puts the call before the dashboard if one runs. What that leaves unanswered goes to the client's own prompt.
func (c *call) askPerson(ctx context.Context) {
	options, err := c.askOptions()
	if config.IsUnreadable(err) {
		c.decision.Verdict = rules.Block
		c.decision.Reason = clients.Sentences(c.decision.Reason,
			fmt.Sprintf("ssg cannot ask about this call, because its config is broken: %v.", err))
		return
	}
	if err != nil {
		c.answer.warning = fmt.Sprintf("(Part of ssg's config is ignored: %v.)", err)
	}
	if c.shared.BreakerOpen && !c.breakerAsks(options.CircuitBreaker) {
		return
	}
	prompts := c.hook.client.Asks && !c.hook.Headless && options.UnansweredAsk != config.UnansweredDeny
	limit, resume := c.makeTimeToAsk(ctx)
	defer resume()
	var note string
	if c.shared.repeat {
		c.answer.verdict, note = c.awaitFirstHook(ctx, options.AskWait, limit.Add(-answerMargin/2))
	} else {
		note = c.askDashboard(ctx, approval.Request{Wait: options.AskWait, Prompts: &prompts}, limit.Add(-answerMargin))
	}
	switch {
	case c.answer.verdict == approved:
	case c.answer.verdict == refused && note != "":
		c.answer.denial = "The user denied it, and says: " + note
	case c.answer.verdict == refused:
		c.answer.denial = "The user denied it."
	case c.answer.ending == approval.Abandoned:
		c.answer.denial = "The wait for the user's approval was interrupted."
	case !prompts:
		c.decision.Verdict = rules.Block // So that ssg blocked lists it.
		c.answer.denial = "It needs the user's approval, and got none. Make the same call again once they have allowed it, " +
			"or have opened the dashboard (`ssg serve`) to approve it there."
	}
}

// askOptions takes every setting that can be read. A faulty unanswered_ask may have meant the stricter value.
func (c *call) askOptions() (config.Gate, error) {
	user, userErr := config.Load(c.Dirs.Home)
	project, projectErr := config.Load(c.Project)
	options := config.Effective(user, project)
	for _, err := range []error{userErr, projectErr} {
		if faults, ok := errors.AsType[*config.Error](err); ok && faults.Has("unanswered_ask") {
			options.UnansweredAsk = config.UnansweredDeny
		}
	}
	return options, errors.Join(userErr, projectErr)
}

func (c *call) askDashboard(ctx context.Context, request approval.Request, limit time.Time) (note string) {
	// A client that gives up on its hook ends it with a signal. The ask still has to be recorded.
	alive, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	context.AfterFunc(ctx, stop)
	given := approval.Answer{Ending: approval.TimedOut}
	if request.Wait > 0 && time.Now().Before(limit) {
		waiting, cancel := context.WithDeadline(alive, limit)
		defer cancel()
		request.Record, request.Call, request.Decision, request.Arguments = c.asRecord(), c.Call, c.decision, c.hook.Args
		request.Held = func(until time.Time) {
			c.tellOtherHook(func(e *entry) { e.HeldSeconds = uint16(time.Until(until)/time.Second + 1) })
		}
		given = approval.Ask(waiting, c.Dirs.DashboardSocket(), request)
	}
	c.answer.verdict, c.answer.ending = unanswered, given.Ending
	switch {
	case given.Verdict == rules.Allow:
		c.answer.verdict = approved
	case given.Verdict == rules.Block:
		c.answer.verdict = refused
	case alive.Err() != nil:
		c.answer.ending = approval.Abandoned
	}
	if c.answer.verdict == refused && given.Note != "" {
		// The client may show the model either hook's reason. Without the file, the other one merely lacks the note.
		_ = atomicfile.Write(c.noteFile(), []byte(c.shared.recordID()+given.Note), 0o600)
	}
	c.tellOtherHook(func(e *entry) { e.Answer = c.answer.verdict })
	return given.Note
}

// tellOtherHook changes the call's entry. Without the ledger that hook waits in vain, and treats the ask as unanswered.
func (c *call) tellOtherHook(change func(*entry)) {
	_ = withLedger(c.Dirs, callsLedger, func(l *ledger) {
		if e := l.get(c.shared.Key); e.RecordID == c.shared.RecordID {
			change(&e)
			l.put(e)
		}
	})
}

// noteFile holds the note of the latest denial that had one, after the id of its record.
func (c *call) noteFile() string { return filepath.Join(c.Dirs.RunDir(), "note") }

// awaitFirstHook waits for the hook that is asking about the same call, also while a person holds that one.
func (c *call) awaitFirstHook(ctx context.Context, wait time.Duration, limit time.Time) (verdict answerState, note string) {
	ctx, cancel := context.WithDeadline(ctx, limit)
	defer cancel()
	e, began := c.shared.entry, time.Now()
	for e.Answer == pending {
		if time.Since(began) > wait+answerMargin/2 && e.age() > time.Duration(e.HeldSeconds)*time.Second {
			return unanswered, ""
		}
		select {
		case <-ctx.Done():
			return unanswered, ""
		case <-time.After(10 * time.Millisecond):
		}
		err := withLedger(c.Dirs, callsLedger, func(l *ledger) { e = l.get(c.shared.Key) })
		if err != nil || e.RecordID != c.shared.RecordID {
			return unanswered, ""
		}
	}
	saved, _ := os.ReadFile(c.noteFile())
	if note, isOfThisCall := strings.CutPrefix(string(saved), e.recordID()); isOfThisCall {
		return e.Answer, note
	}
	return e.Answer, ""
}
