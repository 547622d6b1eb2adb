package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ssg/internal/checkpoint"
)

// Request says what to take back. With no ID, Since or Conversation, that is the latest call that changed files.
type Request struct {
	ID           string // Of one call, or a prefix.
	Since        time.Time
	Conversation string   // An id, or a prefix.
	Paths        []string // Only these, and what lies below them. They are spelt as by checkpoint.Places.
	Force        bool     // Also what is in conflict.
}

// ErrNoCall means that an id is of no call that has a checkpoint in the project.
var ErrNoCall = errors.New("has no checkpoint in this project; ssg undo --list shows the calls that have one")

func (r Request) names() bool { return r.ID != "" || !r.Since.IsZero() || r.Conversation != "" }

func (r Request) covers(path string) bool {
	return len(r.Paths) == 0 || slices.ContainsFunc(r.Paths, func(dir string) bool {
		return checkpoint.Within(path, dir) || checkpoint.Partner(path) == dir || path == dir+"-shm"
	})
}

// Find returns the call whose id starts with a prefix.
func (h *History) Find(prefix string) (*Call, error) {
	return h.latestWith("call", prefix, func(c *Call) string { return c.ID })
}

// latestWith finds the latest call with an id of that kind, which a prefix has to name beyond doubt.
func (h *History) latestWith(kind, prefix string, idOf func(*Call) string) (found *Call, err error) {
	err = fmt.Errorf("the %s %q %w", kind, prefix, ErrNoCall)
	for _, call := range slices.Backward(h.Calls) {
		switch id := idOf(call); {
		case prefix == "" || !strings.HasPrefix(id, prefix):
		case id == prefix:
			return call, nil
		case found == nil:
			found, err = call, nil
		case id != idOf(found):
			err = fmt.Errorf("%q is ambiguous: it starts both %q and %q; give more of the id", prefix, id, idOf(found))
		}
	}
	return found, err
}

func (h *History) named(request Request) ([]*Call, error) {
	if request.ID != "" {
		call, err := h.Find(request.ID)
		return []*Call{call}, err
	}
	conversation := request.Conversation
	if conversation != "" {
		call, err := h.latestWith("conversation", conversation, func(c *Call) string { return c.Conversation })
		if err != nil {
			return nil, err
		}
		conversation = call.Conversation
	}
	return slices.DeleteFunc(slices.Clone(h.Calls), func(c *Call) bool {
		return c.Time.Before(request.Since) || conversation != "" && c.Conversation != conversation
	}), nil
}

// Plan plans a request. It changes nothing.
func (h *History) Plan(ctx context.Context, request Request) (*Plan, error) {
	if request.names() {
		calls, err := h.named(request)
		if err != nil {
			return nil, err
		}
		if request.ID == "" { // An undo and what it took back cancel out.
			calls = slices.DeleteFunc(calls, func(c *Call) bool { return c.Undo })
		}
		return h.plan(ctx, calls, request), nil
	}
	var refs []Ref // Of later calls, which changed no file.
	var lastUndone []checkpoint.Taken
	for _, call := range slices.Backward(h.Calls) {
		if call.Undo {
			if lastUndone == nil {
				lastUndone = call.undoes
			}
			continue
		}
		open := slices.ContainsFunc(h.changesOf(ctx, call), func(c *change) bool {
			return !c.undone && c.matters() && request.covers(h.Project.Path(c.Path))
		})
		passed := call.passed && len(request.Paths) == 0
		if open && (!passed || slices.ContainsFunc(lastUndone, func(t checkpoint.Taken) bool { return t.ID == call.ID })) {
			// What the last undo had to leave comes up again once it can be done, as with --force.
			if plan := h.plan(ctx, []*Call{call}, request); !passed || len(plan.Steps) > 0 {
				plan.Refs = append(plan.Refs, refs...)
				return plan, nil
			}
		}
		if lastUndone == nil && len(request.Paths) == 0 {
			refs = append(refs, slices.DeleteFunc(h.refsOf(ctx, call), func(ref Ref) bool { return ref.committed })...)
		}
	}
	plan := h.plan(ctx, nil, request)
	plan.Refs = refs
	return plan, nil
}
