package resources

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/locate"
	"ssg/reconcile"
	"ssg/resources/internal/stat"
)

// followMove hands the state of a project that was renamed to its new path, so that uninstall still knows what ssg
// created there. Such a project is gone from its old place, and has the declaration that ssg last wrote there.
func followMove(view *reconcile.View, root string) {
	declaration, _ := view.Read(locate.ConfigFile(root))
	if _, known := view.State.Installs[root]; known || declaration == nil {
		return
	}
	suffix, digest := locate.ConfigFile(string(filepath.Separator)), reconcile.Digest(declaration.Data)
	paths := slices.Sorted(maps.Keys(view.State.Files))
	i := slices.IndexFunc(paths, func(path string) bool {
		old, isConfig := strings.CutSuffix(path, suffix)
		return isConfig && view.State.Files[path].Written == digest && !stat.Exists(old)
	})
	if i < 0 {
		return
	}
	old := strings.TrimSuffix(paths[i], suffix)
	moved := func(path string) string {
		if !stat.IsBelow(path, old) {
			return path
		}
		return view.Resolve(root) + path[len(old):]
	}
	for _, path := range paths {
		record := view.State.Files[path]
		delete(view.State.Files, path)
		view.State.Files[moved(path)] = record
	}
	for i, dir := range view.State.Dirs {
		view.State.Dirs[i] = moved(dir)
	}
	if needs, listed := view.State.Installs[old]; listed {
		view.State.Installs[root] = needs
	}
}
