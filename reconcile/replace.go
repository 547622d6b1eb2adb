package reconcile

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Replacement takes a path from exactly one state to another: a file, a link, a directory or nothing. Unlike an
// edit through a View, it follows no link, and holds no content in memory.
//
// A file needs its Content. A directory that goes needs a Replacement for all that it holds, and a path that
// comes needs one for each missing parent.
type Replacement struct {
	Path          string
	Before, After *File
}

// Replace carries out all replacements or none. It calls prepare under the lock, once an interrupted run is
// settled, with a note on what became of that. Still under the lock, done gets the outcome and gives the result.
func (r Reconciler) Replace(ctx context.Context, prepare func(recovery string) ([]Replacement, error), done func(error) error) error {
	return r.locked(ctx, func(recovery string) error {
		replacements, err := prepare(recovery)
		if err == nil && len(replacements) > 0 {
			t := transaction{disk: r.Disk, dataDir: r.DataDir}
			if t.Steps, err = exactSteps(replacements); err == nil {
				err = t.run(ctx)
			}
		}
		return done(err)
	})
}

// Interrupted reports whether a run is under way, or was cut short and is not settled yet.
func (r Reconciler) Interrupted() bool { return exists(journalPath(r.DataDir)) }

// exactSteps orders the work so that most files can be staged before anything is removed: directories that are
// made or opened, removals from the bottom up, what takes a removed thing's place, files, and directories' modes.
func exactSteps(replacements []Replacement) ([]step, error) {
	slices.SortFunc(replacements, func(a, b Replacement) int { return strings.Compare(a.Path, b.Path) })
	var first, removals, later, files, modes []step
	planned, waits := map[string]bool{}, map[string]bool{}
	for _, next := range replacements {
		planned[next.Path] = true
	}
	add := func(steps *[]step, path string, before, after *File) {
		*steps = append(*steps, step{Path: path, Before: before, After: after, Exact: []byte(path)})
	}
	open := func(path string, dir *File) *File { // A read-only directory has to let its entries change.
		opened := *dir
		if opened.Mode |= 0o700; opened.Mode != dir.Mode {
			add(&first, path, dir, &opened)
		}
		return &opened
	}
	for _, next := range replacements {
		path, before, after := next.Path, next.Before, next.After
		if parent := filepath.Dir(path); !planned[parent] {
			planned[parent] = true
			if dir, err := readExact(parent); err == nil && dir.isDir() && dir.Mode&0o700 != 0o700 {
				add(&modes, parent, open(parent, dir), dir)
			}
		}
		if err := giveOwners(path, before, after); err != nil {
			return nil, err
		}
		if before.isDir() {
			before = open(path, before)
		}
		if before != nil && (after == nil || before.isDir() != after.isDir()) {
			add(&removals, path, before, nil)
			before, waits[path] = nil, true
		}
		switch {
		case after == nil:
		case !after.isDir():
			add(&files, path, before, after)
		default:
			if before == nil {
				before = &File{Mode: after.Mode | 0o700, Owner: after.Owner}
				if waits[path] = waits[path] || waits[filepath.Dir(path)]; waits[path] {
					add(&later, path, nil, before)
				} else {
					add(&first, path, nil, before)
				}
			}
			if before.Mode != after.Mode {
				add(&modes, path, before, after)
			}
		}
	}
	slices.Reverse(removals)
	slices.SortFunc(modes, func(a, b step) int { return cmp.Compare(b.Path, a.Path) })
	return slices.Concat(first, removals, later, files, modes), nil
}

// giveOwners matters under sudo: a path keeps its owner, and a new one goes to the owner of its directory.
func giveOwners(path string, before, after *File) error {
	if os.Geteuid() != 0 {
		return nil
	}
	_, info, err := nearestExisting(path)
	if own, ownErr := os.Lstat(path); before != nil && ownErr == nil {
		info, err = own, nil
	}
	if err != nil {
		return err
	}
	for _, file := range []*File{before, after} {
		if file != nil {
			file.Owner, _ = ownerAndLinks(info)
		}
	}
	return nil
}
