// Package hook is the gate. Every door decodes its input into a call, sends it down the one pipeline in this file,
// and encodes what comes out.
package hook

import (
	"context"
	"errors"
	"path/filepath"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/locate"
)

// Gate decides calls. It is safe for concurrent use, and must not be copied once used.
type Gate struct {
	Dirs      locate.Dirs // For a request that brings no Env.
	Evaluator engine.Evaluator

	seen seen
}

// call is one tool call on its way down the pipeline.
type call struct {
	engine.Call

	// The door fills these in, beside what the tool and its input say.
	door           string     // Its name in the audit log.
	hook           *hookEvent // Nil unless a client's hook sent the call.
	layer          bool       // A layer sent it, which cannot prompt.
	to             string     // The new name of a layer's rename or link.
	supervisor     string     // The socket of the one that a layer runs under.
	workspace, cwd string     // Where the search for the project starts, and where the sender stands.
	fault          error      // Why the tool's arguments cannot be judged.
	trial          bool       // It only asks what would happen, and leaves no trace.
	useDaemon      bool       // It is small, and this process has no rules loaded.

	id        string // Of its record.
	decision  engine.Decision
	allowable bool // ssg allow could let it through.
	answer    answer
	shared    shared
}

// step is one stage of the pipeline. An error ends the call as a denial that names it.
type step func(context.Context, *call) error

// decide takes a call from its door to its record. Whatever goes wrong, it returns a decision.
func (g *Gate) decide(ctx context.Context, c call, decode step) call {
	c.id = audit.NewID()
	if err := c.run(ctx, decode, locateCall, g.judge, ask, g.checkpoint, g.tellLayers); err != nil {
		c.decision, c.answer = failure(err), answer{}
	}
	briefly(ctx, c.record)
	return c
}

// locateCall finds the project whose rules apply, and the directory from which relative paths count.
func locateCall(_ context.Context, c *call) error {
	if c.Dirs.Home == "" {
		return errors.New("the home directory is not known; set HOME")
	}
	if !filepath.IsAbs(c.workspace) {
		return errors.New("cwd or workspace must be an absolute path")
	}
	c.Project, c.Dir = c.Dirs.Project(c.workspace), locate.From(c.workspace, c.cwd, c.Dir)
	return nil
}

// judge has the rules decide.
func (g *Gate) judge(_ context.Context, c *call) error {
	if c.fault != nil {
		c.Input, c.Files, c.decision = nil, nil, failure(c.fault)
	} else if c.door == audit.TurnDoor {
		c.decision = g.Evaluator.Content(c.Call)
	} else if c.layer {
		g.judgeLayer(c)
	} else {
		c.decision = g.evaluate(c)
	}
	return nil
}

// ask gives a person the last word on a call that a rule stops or asks about.
func ask(ctx context.Context, c *call) error {
	switch {
	case c.trial || c.decision.Probe || c.door == audit.TurnDoor:
	case c.hook != nil:
		c.share() // It also uses a grant, once for all hooks.
		if c.decision.Verdict == rules.Ask || c.shared.BreakerOpen {
			c.askPerson(ctx)
		}
	case c.useGrant():
	case c.layer && c.decision.Verdict == rules.Ask:
		c.answer.ending = letThrough
	}
	return nil
}

// record writes the call to the audit log, once however many hooks saw it.
func (c *call) record() {
	switch {
	case c.trial || c.decision.Probe || c.shared.repeat:
	case (c.Opener != "" || len(c.Argv) > 0) && (c.decision.RuleID == "" || cachesPythonHook(c.Call)): // A build makes thousands of opens.
	case c.door == audit.TurnDoor && (c.mayRun() || !byRule(c.decision)):
	default:
		appendRecord(c.Dirs, c.asRecord())
	}
}

// mayRun reports whether the tool may now be run: as sent, rewritten, or after the client's own prompt.
func (c *call) mayRun() bool {
	return c.answer.denial == "" && (!c.decision.Verdict.Stops() || c.rewrites())
}
