package kind

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/stat"
)

// Leftovers is files of ssg's that are never installed, only cleared away, with the directories that this empties.
type Leftovers struct {
	ID
	Dir   string
	Globs []string
}

func (l Leftovers) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: l.Dir}
	for _, glob := range l.Globs {
		names, _ := fs.Glob(os.DirFS(l.Dir), glob) // The patterns are constants.
		for _, name := range names {
			// Behind a link lie somebody else's files.
			if present || hasLink(l.Dir, name) {
				continue
			}
			file := filepath.Join(l.Dir, name)
			if err := view.Remove(file); err != nil {
				return change, err
			}
			change.Action = plan.Delete
			for dir := filepath.Dir(file); stat.IsBelow(dir, l.Dir); dir = filepath.Dir(dir) {
				view.AdoptDir(dir)
			}
		}
	}
	return change, nil
}

// hasLink reports whether the way from dir down to name leads through a link.
func hasLink(dir, name string) bool {
	return stat.IsLink(filepath.Join(dir, name)) || name != "." && hasLink(dir, path.Dir(name))
}
