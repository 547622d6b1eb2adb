// Package approval lets a hook put an ask before a person, through a running dashboard.
//
// A connection carries JSON lines: the hook's question, any number of holds, the dashboard's Answer if a person
// gives one, and the hook's receipt, which is the Answer that it acted on. Whoever knows how a call ended records
// it: the hook, or the dashboard when no receipt came.
package approval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/socket"
)

// How an ask can end. These are the values of audit.Record.Approval.
const (
	Approved       = "approved"        // A person allowed this one call.
	ApprovedAlways = "approved-always" // A person allowed it, and saved a rule.
	Denied         = audit.Denied      // A person denied it.
	TimedOut       = "timed-out"       // Nobody answered in time.
	NoDashboard    = "no-dashboard"    // None was running, so the hook did not wait.
	DashboardGone  = "dashboard-gone"  // It stopped during the wait.
	Abandoned      = "abandoned"       // The hook went away during the wait.
)

const (
	wireVersion = 1
	longestWait = 20 * time.Second
	// grace bounds the wait for a connection.
	grace = 250 * time.Millisecond
)

// Request is a call that waits for a person.
type Request struct {
	// Record is what the hook will append, not yet redacted, with its ID set. The dashboard appends it instead if
	// the hook goes away.
	Record   audit.Record    `json:"record"`
	Call     engine.Call     `json:"call"`
	Decision engine.Decision `json:"decision"`

	Arguments map[string]any `json:"arguments,omitempty"` // As the client sent them.
	// Prompts says whether the client's own prompt gets a call that nobody answers. Older hooks do not say.
	Prompts *bool `json:"prompts,omitempty"`

	// Wait, if set, is how long to wait unless the dashboard holds the call. Held is told the new end of each hold.
	Wait time.Duration   `json:"-"`
	Held func(time.Time) `json:"-"`
}

// Answer is how an ask ended.
type Answer struct {
	Verdict rules.Verdict `json:"decision,omitempty"` // Allow, Block, or empty when no person answered.
	Note    string        `json:"note,omitempty"`     // With Block: what the person wants the model to know.
	Ending  string        `json:"ending"`
}

type question struct {
	Version  int       `json:"v"`
	Deadline time.Time `json:"deadline"`
	Limit    time.Time `json:"limit,omitzero"` // Older hooks have none, and are sent no hold.
	Request
}

// reply is an answer or, with Until, a hold.
type reply struct {
	Answer
	Until time.Time `json:"until,omitzero"`
}

// Running reports whether a dashboard listens.
func Running(socketPath string) bool {
	conn, err := dial(context.Background(), socketPath)
	if err != nil {
		return false
	}
	_ = conn.Close()
	return true
}

// Ask waits for a person until ctx ends, and for 20 s at most unless the call is held. With no dashboard it returns at once.
// The caller records the call, with the answer's Ending.
func Ask(ctx context.Context, socketPath string, request Request) Answer {
	conn, err := dial(ctx, socketPath)
	if err != nil {
		return Answer{Ending: NoDashboard}
	}
	defer conn.Close()
	answer := await(ctx, conn, request)
	send(conn, answer)
	return answer
}

func await(ctx context.Context, conn net.Conn, request Request) Answer {
	q := question{Version: wireVersion, Deadline: time.Now().Add(cmp.Or(request.Wait, longestWait)), Request: request}
	q.Limit, _ = ctx.Deadline()
	if q.Limit.IsZero() {
		q.Limit = q.Deadline
	}
	q.Deadline = earlier(q.Deadline, q.Limit)
	_ = conn.SetDeadline(q.Deadline)
	defer context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })()
	err := json.NewEncoder(conn).Encode(q)
	for decoder := json.NewDecoder(conn); err == nil && ctx.Err() == nil; {
		var r reply
		switch err = decoder.Decode(&r); {
		case err != nil:
		case r.Verdict == rules.Allow || r.Verdict == rules.Block:
			return r.Answer
		case r.Until.IsZero():
			return Answer{Ending: DashboardGone}
		default:
			until := earlier(r.Until, q.Limit)
			if err = conn.SetReadDeadline(until); request.Held != nil {
				request.Held(until)
			}
		}
	}
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return Answer{Ending: DashboardGone}
	}
	return Answer{Ending: TimedOut}
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func dial(ctx context.Context, socketPath string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	return socket.Dial(ctx, socketPath)
}
