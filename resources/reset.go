package resources

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ssg/internal/checkpoint"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/stat"
)

// clearing is a resource that stands for what the factory reset finds once all others are gone.
type clearing struct {
	kind.ID
	clear func() (plan.Change, error)
}

func (s clearing) Plan(*reconcile.View, bool) (plan.Change, error) { return s.clear() }

func cleanup(address string, clear func() (plan.Change, error)) reconcile.Goal {
	return reconcile.Goal{Resource: clearing{kind.Named(address), clear}}
}

// clearData empties the data directory. While it is in use, it holds the log, state and saved files of other projects too.
func (m Machine) clearData(view *reconcile.View, keepData, inUse bool) (plan.Change, error) {
	dataDir := m.Dirs.Data()
	change := plan.Change{Action: plan.None, Path: dataDir}
	m.noteKeptWork(view, inUse)
	names, err := view.List(dataDir)
	if keepData {
		return change, err
	}
	var discarded, foreign []string
	for _, name := range names {
		if name == checkpoint.DirName {
			continue // It is a resource of its own.
		}
		if slices.Contains(resourceNames, name) {
			if holdsNoFile(view, filepath.Join(dataDir, name)) {
				view.Discard(name)
			}
			continue
		}
		own, others := sortData(view, dataDir, name)
		if foreign = append(foreign, others...); inUse {
			continue
		}
		for _, name := range own {
			view.Discard(name)
		}
		discarded = append(discarded, own...)
	}
	if len(foreign) > 0 {
		view.Notify(plan.Note, "what ssg did not put in "+dataDir+" stays: "+strings.Join(foreign, ", "), "")
	}
	if !inUse {
		view.Discard(reconcile.StateFile) // Also one that this very run writes.
	}
	if len(discarded) > 0 {
		change.Action, change.Reason = plan.Delete, strings.Join(discarded, ", ")
	}
	return change, err
}

// resourceNames are items of the data directory in which a file goes with its resource, or is the user's.
var resourceNames = []string{locate.RulesDirName, locate.CatalogDirName, locate.PacksDirName, locate.ConfigFileName, kind.ReplacedDirName, "bin", "hooks"}

// sortData tells ssg's own data from what others put in an item of the data directory. A directory goes whole only
// if it holds nothing else, and is no link.
func sortData(view *reconcile.View, dataDir, name string) (own, others []string) {
	dir := filepath.Join(dataDir, name)
	if name == reconcile.StateFile || locate.IsOwnData(name) {
		return []string{name}, nil
	}
	items, err := view.List(dir)
	if info, _ := os.Stat(dir); err != nil || info == nil || !info.IsDir() || !locate.HoldsOwnData(name) {
		return nil, []string{name}
	}
	for _, item := range items {
		if item = name + "/" + item; locate.IsOwnData(item) {
			own = append(own, item)
		} else {
			others = append(others, item)
		}
	}
	if others == nil && !stat.IsLink(dir) {
		own = []string{name}
	}
	return own, others
}

// holdsNoFile reports whether a path is a directory with at most empty ones in it.
func holdsNoFile(view *reconcile.View, path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return false
	}
	names, err := view.List(path)
	return err == nil && !slices.ContainsFunc(names, func(name string) bool { return !holdsNoFile(view, filepath.Join(path, name)) })
}

// clearCheckpoints spares those of other projects, which may be the only copy of their files, also where only the
// user's scope guarded them.
func (m Machine) clearCheckpoints(view *reconcile.View, request Removal) plan.Change {
	project := checkpoint.Load(m.Dirs, "").Project(m.Project)
	change := plan.Change{Action: plan.None, Path: project.Dir}
	if !stat.Exists(project.Dir) {
		return change
	}
	if request.KeepData {
		view.Notify(plan.Note, "the checkpoints in "+project.Dir+" stay; ssg undo --purge deletes them", "")
		return change
	}
	var others []string
	for _, other := range project.Others() {
		others = append(others, other.Root)
	}
	switch slices.Sort(others); {
	case len(others) == 0:
		change.Action, change.Reason = plan.Delete, "this project's checkpoints, which ssg undo needs"
		view.Discard(checkpoint.DirName)
	case request.AllProjects:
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
	return change
}

// noteKeptWork tells of the user's own writing, and of files that were installed under another environment.
func (m Machine) noteKeptWork(view *reconcile.View, inUse bool) {
	home, project := m.Dirs.Home, m.Project
	dirs := []string{locate.RulesDir(home), locate.CatalogDir(home), filepath.Join(m.Dirs.Data(), kind.ReplacedDirName)}
	if project != "" {
		dirs = append(dirs, locate.RulesDir(project), locate.CatalogDir(project))
	}
	for _, dir := range dirs {
		if names, _ := view.List(dir); len(names) > 0 {
			view.Notify(plan.Note, "what you wrote in "+dir+" stays: "+strings.Join(names, ", "), "")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(view.State.Files)) {
		if !inUse && !view.Seen(path) && stat.Exists(path) && !stat.IsBelow(path, m.Dirs.Data()) {
			view.Notify(plan.Warning, "ssg's part of "+path+" stays, because this environment does not lead there",
				"Run ssg uninstall with the variables of the install that move a directory, such as SSG_HOOKS_DIR, CLAUDE_CONFIG_DIR or CODEX_HOME.")
		}
	}
}
