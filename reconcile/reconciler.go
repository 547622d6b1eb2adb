package reconcile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"ssg/internal/retry"
	"ssg/plan"
)

// Reconciler plans and applies goals for one user.
type Reconciler struct {
	Home    string
	DataDir string
	Project string // For the plan's heading; empty outside a project.
	Disk    Disk
	// Public is for the system level, which every user reads: what is made gets its mode whatever the umask, and
	// anybody can plan. Home is then only the directory to lock.
	Public bool
	// Waiting, if set, is called when another ssg holds the lock.
	Waiting func()
}

// Approve sees a plan that would write something, and the state from before it. An error refuses the plan.
type Approve func(proposed plan.Plan, before State) error

// draft is a plan with the means to carry it out.
type draft struct {
	plan.Plan
	view  *View
	steps []step
}

func (d draft) isEmpty() bool { return len(d.steps)+len(d.view.discards) == 0 }

// Plan only reads. Beside an error it still returns the changes of the resources that could be planned.
func (r Reconciler) Plan(declare Declare) (plan.Plan, error) {
	proposed, err := r.draft(declare, false)
	if r.Interrupted() {
		proposed.Notices = append(proposed.Notices, plan.Notice{
			Level: plan.Warning,
			Text:  "an undo, init or uninstall is under way, or was interrupted",
			Fix:   "Run it again; it first finishes or undoes the interrupted one.",
		})
	}
	return proposed.Plan, err
}

// View is the disk as it is. Where the state cannot be read, it comes beside the error.
func (r Reconciler) View() (*View, error) {
	view := &View{public: r.Public, files: map[string]*step{}, resolved: map[string]string{}}
	view.dataDir = view.Resolve(r.DataDir)
	return view, view.loadState()
}

func (r Reconciler) draft(declare Declare, applying bool) (draft, error) {
	result := draft{Plan: plan.Plan{Project: r.Project, Home: r.Home}}
	view, err := r.View()
	if err != nil {
		return result, err
	}
	if view.Applying = applying; r.Public {
		result.Home = ""
	}
	goals, err := declare(view)
	if err != nil {
		return result, err
	}
	result.view = view
	result.Changes, err = planGoals(view, goals)
	result.Notices = view.notices
	if err == nil {
		result.steps, err = view.steps()
	}
	return result, err
}

// Apply makes the disk match the goals, or leaves it as it was. It returns what it did.
func (r Reconciler) Apply(ctx context.Context, declare Declare, approve Approve) (plan.Plan, error) {
	var done plan.Plan
	err := r.locked(ctx, func(recovery string) (err error) {
		if done, err = r.apply(ctx, declare, approve); recovery != "" {
			done.Notices = append(done.Notices, plan.Notice{Level: plan.Note, Text: recovery})
		}
		return err
	})
	return done, err
}

func (r Reconciler) apply(ctx context.Context, declare Declare, approve Approve) (plan.Plan, error) {
	proposed, err := r.draft(declare, false)
	if err != nil || proposed.isEmpty() {
		return proposed.Plan, err
	}
	untouched, err := r.View()
	if err == nil {
		err = approve(proposed.Plan, untouched.State)
	}
	if err != nil {
		return proposed.Plan, err
	}
	// Planning again takes in what others wrote while the user read the plan, or during the last attempt.
	var final draft
	err = retry.Briefly(func() (err error) {
		if final, err = r.draft(declare, true); err != nil || len(final.steps) == 0 {
			return err
		}
		t := transaction{disk: r.Disk, dataDir: final.view.dataDir, public: r.Public, journal: journal{Steps: final.steps}}
		return t.run(ctx)
	}, func(err error) bool { return errors.Is(err, errConflict) })
	if err != nil {
		return final.Plan, err
	}
	return final.Plan, r.discard(final.view.discards)
}

// discard empties the data directory. That holds the journal, so it comes last and cannot be undone.
func (r Reconciler) discard(removals []func() error) error {
	var failures Failures
	for _, remove := range removals {
		failures.Add(remove())
	}
	if info, err := os.Lstat(r.DataDir); len(removals) > 0 && err == nil && info.IsDir() {
		removeIfEmpty(r.DataDir)
	}
	if err := failures.Err(); err != nil {
		return fmt.Errorf("the guard is removed, but some of its data is not: %w", err)
	}
	return nil
}

// locked runs work under the lock, once an interrupted run is settled, with a note on what became of that.
func (r Reconciler) locked(ctx context.Context, work func(recovery string) error) error {
	lock := newLock(r.Home)
	locked, err := lock.TryLock()
	if err == nil && !locked {
		if r.Waiting != nil {
			r.Waiting()
		}
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("locking the home directory: %w", err)
	}
	defer lock.Close()
	recovery, err := recoverJournal(r.Disk, r.DataDir)
	if err != nil {
		return err
	}
	return work(recovery)
}
