package declare

import (
	"context"
	"slices"
	"strings"
	"time"

	"ssg/internal/checkpoint"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// checkpoints is the store as the factory reset sees it. Another project's may be the only copy of its files, also
// where only the user's scope guarded it.
type checkpoints struct {
	kind.ID
	machine site.Machine
	request Removal
}

func (c checkpoints) Plan(view *reconcile.View, _ bool) (plan.Change, error) {
	project := checkpoint.Load(c.machine.Dirs, "").Project(c.machine.Project)
	change := plan.Change{Action: plan.None, Path: project.Dir}
	if !stat.Exists(project.Dir) {
		return change, nil
	}
	if c.request.KeepData {
		view.Notify(plan.Note, "the checkpoints in "+project.Dir+" stay; ssg undo --purge deletes them", "")
		return change, nil
	}
	var others []string
	for _, other := range project.Others() {
		others = append(others, other.Root)
	}
	switch slices.Sort(others); {
	case len(others) == 0:
		change.Action, change.Reason = plan.Delete, "this project's checkpoints, which ssg undo needs"
		view.Discard(checkpoint.DirName)
	case c.request.AllProjects:
		change.Action, change.Reason = plan.Delete, "the checkpoints of all projects, which ssg undo needs"
		view.Discard(checkpoint.DirName)
	default:
		view.Notify(plan.Note, "the checkpoints of these projects stay, unless you add --all-projects: "+strings.Join(others, ", "), "")
		if project.Exists() {
			change.Action, change.Reason = plan.Delete, "only this project's checkpoints, which ssg undo needs"
			view.DiscardWith(func() error {
				ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
				defer cancel()
				return project.Purge(ctx)
			})
		}
	}
	return change, nil
}
