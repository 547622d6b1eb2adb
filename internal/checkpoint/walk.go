package checkpoint

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"ssg/internal/git"
)

// walk compares a directory tree with its listings from before, by stat calls alone.
type walk struct {
	Project
	ctx  context.Context
	root string
	old  map[string]string
	// packs is the stamp of git's packs. Under the paths in copied, nothing may count on git.
	packs  uint64
	copied []string
	// To leave time for saving, a walk with much to do stops taking on the files that earlier ones have left unsaved
	// at lastLeft, and directories that it has never seen at lastNew.
	lastLeft, lastNew time.Time

	options uint64
	busy    chan struct{} // A token for each goroutine that runs.
	running sync.WaitGroup

	sync.Mutex
	fresh   map[string]*listing // The directories in which something differs, or is left to do.
	unasked []string            // Directories that look rebuildable.
	repos   []string            // Directories with a .git.
	partial bool
	left    int // Unsaved files that it did not take on.
}

func (w *walk) path(key string) string { return filepath.Join(w.root, key) }

func childKey(key, name string) string {
	if key == "" {
		return name
	}
	return key + "/" + name
}

func (w *walk) run() {
	w.fresh, w.options = map[string]*listing{}, w.optionsStamp()
	w.busy = make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))
	w.visit("", 0)
	w.running.Wait()
	for known := map[string]ignoring{}; len(w.unasked) > 0; w.running.Wait() {
		w.ask(known)
	}
}

func (w *walk) descend(key string, ignored uint64) {
	select {
	case w.busy <- struct{}{}:
		w.running.Go(func() {
			w.visit(key, ignored)
			<-w.busy
		})
	default:
		w.visit(key, ignored)
	}
}

func (w *walk) locked(change func()) {
	w.Lock()
	defer w.Unlock()
	change()
}

// manyDirs is about as many as one checkpoint can save.
const manyDirs = 2500

// hasEnough reports whether the walk has found so much to do by that time that it should take on no more.
func (w *walk) hasEnough(by time.Time) (enough bool) {
	if !by.IsZero() && time.Now().After(by) {
		w.locked(func() { enough = len(w.fresh) > manyDirs })
	}
	return enough
}

// visit looks at one directory. With ignored set, git has said that it is not ignored.
func (w *walk) visit(key string, ignored uint64) {
	if w.ctx.Err() != nil || w.old[key] == "" && w.hasEnough(w.lastNew) {
		w.locked(func() { w.partial = true })
		return
	}
	path := w.path(key)
	dir, seen, err := openDirectory(path)
	if err != nil {
		w.leaveOut(key, Unreadable, 0)
		return
	}
	why := w.omits(path, State{Kind: Dir})
	var below []string
	switch {
	case why != "":
		w.leaveOut(key, why, 0)
	case ignored == 0 && path != w.Root && looksRebuildable(path, dir):
		w.locked(func() { w.unasked = append(w.unasked, key) })
	default:
		below = w.read(key, dir, seen, ignored)
	}
	dir.close()
	for _, name := range below {
		w.descend(childKey(key, name), 0)
	}
}

// leaveOut notes a directory without what it holds. If it is gone, its parent will show that next time.
func (w *walk) leaveOut(key string, why Why, ignored uint64) {
	if seen, err := lstat(w.path(key)); err == nil && seen.kind == Dir {
		w.locked(func() { w.fresh[key] = &listing{self: State{Kind: Dir, Mode: seen.mode, Why: why}, ignored: ignored} })
	}
}

// read returns the names of a directory's subdirectories.
func (w *walk) read(key string, dir directory, seen status, ignored uint64) (below []string) {
	now := listing{self: State{Kind: Dir, Mode: seen.mode}, stamp: mix(seen.stamp, w.options), ignored: ignored}
	was, entries := decodeHead(w.old[key])
	if was.stamp == now.stamp && was.ignored == ignored && (was.packs == 0 || was.packs == w.packs && !w.mustCopy(w.path(key))) {
		if below, same := w.check(key, dir, entries); same {
			return below
		}
	}
	if seen.untilQuiet() > 0 {
		now.stamp = 0
	}
	names, err := dir.names()
	if err != nil {
		w.leaveOut(key, Unreadable, 0)
		return nil
	}
	slices.Sort(names)
	path, before := w.path(key), decodeListing(w.old[key])
	now.packs, now.entries = was.packs, make([]entry, 0, len(names))
	for _, name := range names {
		seen, err := dir.lstat(name)
		switch {
		case isMissing(err) || name == stagingName:
			continue
		case err != nil:
			w.leaveOut(key, Unreadable, 0)
			return nil
		case seen.kind == Dir:
			below = append(below, name)
			now.entries = append(now.entries, entry{name, State{Kind: Dir}})
		default:
			now.entries = append(now.entries, entry{name, w.stateOf(filepath.Join(path, name), seen, before.find(name), w.omits)})
		}
		w.noteRepo(key, name)
	}
	w.locked(func() { w.fresh[key] = &now })
	return below
}

// check is the quick way through a directory whose names are the same.
func (w *walk) check(key string, dir directory, entries decoder) (below []string, same bool) {
	left := 0
	for entries.rest != "" {
		name, todo, stamp, state := entries.entry()
		w.noteRepo(key, name)
		if todo == doDescend {
			below = append(below, name)
		} else if seen, err := dir.lstat(name); err != nil || seen.stamp != stamp {
			return nil, false
		} else if todo != doNothing {
			// A file whose stamp is not to be trusted has to be read in any case.
			if left++; (&decoder{state}).state().Racy || left == 1 && (!w.hasEnough(w.lastLeft) || w.mustCopy(w.path(key))) {
				return nil, false
			}
		}
	}
	if left > 0 {
		w.locked(func() { w.left += left })
	}
	return below, true
}

func (w *walk) noteRepo(key, name string) {
	if name == ".git" {
		w.locked(func() { w.repos = append(w.repos, key) })
	}
}

func (w *walk) mustCopy(path string) bool { return withinAny(path, w.copied) }

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) })
}

func (l listing) find(name string) State {
	if i, found := slices.BinarySearchFunc(l.entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) }); found {
		return l.entries[i].State
	}
	return State{}
}

// stateOf is a path's state before its content is read. What was known of the same stamp still holds.
func (p Project) stateOf(path string, seen status, was State, omits func(string, State) Why) State {
	now := seen.state(path)
	if now.Kind != File && now.Kind != Link {
		return now
	}
	if now.Why = omits(path, now); now.Why != "" || now.Kind == Link {
		return now
	}
	if was.Stamp == now.Stamp && was.Why != Excluded && was.Why != TooLarge && !was.Racy {
		now = was
	} else {
		now.Why = Later
	}
	now.changed = seen.changed
	return now
}

// ask decides about the directories that look rebuildable, with one git for each repository whose answer may have changed.
func (w *walk) ask(known map[string]ignoring) {
	keys := w.unasked
	w.unasked = nil
	decide := func(key string, why Why) {
		stamp := known[filepath.Dir(w.path(key))].stamp | 1
		switch {
		case why == "" || why == GitFailed && w.ctx.Err() != nil:
			w.descend(key, stamp)
		case why == Rebuildable:
			w.leaveOut(key, why, stamp)
		default:
			w.leaveOut(key, why, 0)
		}
	}
	byRepo := map[git.Repo][]string{}
	for _, key := range keys {
		rules := w.ignoringIn(filepath.Dir(w.path(key)), known)
		if was, _ := decodeHead(w.old[key]); was.ignored == rules.stamp|1 {
			decide(key, was.self.Why)
		} else {
			byRepo[rules.repo] = append(byRepo[rules.repo], key)
		}
	}
	for repo, keys := range byRepo {
		paths := make([]string, len(keys))
		for i, key := range keys {
			paths[i] = w.path(key)
		}
		for i, why := range askIgnored(w.ctx, repo, paths) {
			decide(keys[i], why)
		}
	}
}
