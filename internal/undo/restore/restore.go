// Package restore carries out an undo, through the reconciler's transaction.
package restore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"

	"ssg/internal/checkpoint"
	"ssg/internal/undo"
	"ssg/reconcile"
)

// Undo is one run of an undo.
type Undo struct {
	Reconciler reconcile.Reconciler
	Project    checkpoint.Project
	// Plan is called under the lock, and says what to take back.
	Plan func(*undo.History) (*undo.Plan, error)
	// Approve sees a plan that would change something. An error refuses it.
	Approve func(*undo.Plan) error
	// Progress, if set, is told how many bytes are written so far.
	Progress func(done, total int64)
}

// Run takes a plan back, or changes nothing. It returns what it did, and the undo's own id if it changed a file.
func (u Undo) Run(ctx context.Context) (plan *undo.Plan, id string, err error) {
	var began string
	prepare := func(recovery string) ([]reconcile.Replacement, error) {
		history, err := undo.Load(ctx, u.Project)
		if err == nil {
			plan, err = u.Plan(history)
		}
		if err != nil {
			return nil, err
		}
		if recovery != "" {
			plan.Notes = append(plan.Notes, "Before this, "+recovery+".")
		}
		// With nothing to restore and nothing to force, the undo is still recorded, so that the next goes further back.
		if len(plan.Steps) == 0 && (len(plan.Calls) == 0 || len(plan.Report().Conflicts) > 0) {
			return nil, nil
		}
		paths, states := plan.ToSave()
		if err := u.Project.Pin(ctx, states); err != nil {
			return nil, fmt.Errorf("nothing was changed: %w", err)
		}
		if len(plan.Steps) > 0 {
			if err := u.Approve(plan); err != nil {
				return nil, err
			}
		}
		own := fmt.Sprintf("%016x", rand.Uint64()) //nolint:gosec // It only has to be unique.
		saved, err := u.Project.BeginUndo(ctx, own, paths, history.Unwalked)
		if err != nil {
			return nil, fmt.Errorf("nothing was changed: %w", err)
		}
		began = own
		plan.Confirm(ctx, saved)
		return u.replacements(ctx, plan), ctx.Err()
	}
	err = u.Reconciler.Replace(ctx, prepare, func(err error) error {
		if began != "" && err == nil {
			err = u.record(plan, began)
			if len(plan.Steps) > 0 {
				id = began
			}
		} else if began != "" && !u.Reconciler.Interrupted() {
			_ = u.Project.EndUndo(began, nil, nil) // It changed nothing, so nothing is lost with its record.
		}
		if !u.Reconciler.Interrupted() {
			_ = u.Project.Pin(ctx, nil) // Else they expire.
		}
		return err
	})
	return plan, id, err
}

func (u Undo) record(plan *undo.Plan, id string) error {
	var changed []checkpoint.Change
	for path, step := range plan.Steps {
		after := step.Want
		after.Stamp, after.Why = 0, ""
		changed = append(changed, checkpoint.Change{Path: u.Project.Name(path), Before: step.Now, After: after})
	}
	if err := u.Project.EndUndo(id, changed, plan.Taken()); err != nil {
		return errors.Join(errors.New("the files are restored, but the undo could not be recorded as done"), err)
	}
	return nil
}

func (u Undo) replacements(ctx context.Context, plan *undo.Plan) []reconcile.Replacement {
	var replacements []reconcile.Replacement
	progress := &counter{ctx: ctx, report: u.Progress}
	for path, step := range plan.Steps {
		next := reconcile.Replacement{Path: path, Before: u.file(step.Now), After: u.file(step.Want)}
		if step.Want.Kind == checkpoint.File {
			progress.total += step.Want.Size
			next.After.Content.Write = func(out io.Writer) error {
				return u.Project.WriteContent(ctx, io.MultiWriter(progress, out), step.Want)
			}
		}
		replacements = append(replacements, next)
	}
	return replacements
}

func (u Undo) file(state checkpoint.State) *reconcile.File {
	switch state.Kind {
	case checkpoint.Dir:
		return &reconcile.File{Mode: fs.ModeDir | state.Mode}
	case checkpoint.Link:
		return &reconcile.File{Mode: fs.ModeSymlink, Data: []byte(state.Link)}
	case checkpoint.File:
		content := &reconcile.Content{Digest: state.Hash}
		if u.Project.Holds(state) {
			content.Source = u.Project.Object(state.Hash)
		}
		return &reconcile.File{Mode: state.Mode, Content: content}
	}
	return nil
}

// counter reports progress, and ends a long copy at an interrupt.
type counter struct {
	ctx         context.Context
	report      func(done, total int64)
	done, total int64
}

func (c *counter) Write(data []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, errors.New("interrupted")
	}
	if c.done += int64(len(data)); c.report != nil {
		c.report(c.done, c.total)
	}
	return len(data), nil
}
