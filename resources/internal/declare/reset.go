package declare

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/checkpoint"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// remains is what the factory reset finds once every other resource is gone: above all, the data directory.
type remains struct {
	kind.ID
	machine  site.Machine
	keepData bool
	inUse    bool // By other projects, whose log, state and saved files these are too.
}

func (r remains) Plan(view *reconcile.View, _ bool) (plan.Change, error) {
	dataDir := r.machine.Dirs.Data()
	change := plan.Change{Action: plan.None, Path: dataDir}
	r.noteKeptWork(view)
	names, err := view.List(dataDir)
	if r.keepData {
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
		if foreign = append(foreign, others...); r.inUse {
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
	if !r.inUse {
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

// noteKeptWork tells of the user's own writing, and of files that were installed under another environment.
func (r remains) noteKeptWork(view *reconcile.View) {
	home, project := r.machine.Dirs.Home, r.machine.Project
	dirs := []string{locate.RulesDir(home), locate.CatalogDir(home), filepath.Join(r.machine.Dirs.Data(), kind.ReplacedDirName)}
	if project != "" {
		dirs = append(dirs, locate.RulesDir(project), locate.CatalogDir(project))
	}
	for _, dir := range dirs {
		if names, _ := view.List(dir); len(names) > 0 {
			view.Notify(plan.Note, "what you wrote in "+dir+" stays: "+strings.Join(names, ", "), "")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(view.State.Files)) {
		if !r.inUse && !view.Seen(path) && stat.Exists(path) && !stat.IsBelow(path, r.machine.Dirs.Data()) {
			view.Notify(plan.Warning, "ssg's part of "+path+" stays, because this environment does not lead there",
				"Run ssg uninstall with the variables of the install that move a directory, such as SSG_HOOKS_DIR, CLAUDE_CONFIG_DIR or CODEX_HOME.")
		}
	}
}
