package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// expand turns the paths of a call into the places that it can change: globs are matched, and a link stands
// for its target too.
func expand(ctx context.Context, paths []string) []string {
	var places []string
	for _, pattern := range paths {
		for _, path := range matches(ctx, pattern) {
			if !filepath.IsAbs(path) {
				continue
			}
			places = append(places, Places(path)...)
			if partner := Partner(places[len(places)-1]); stampAt(partner) != 0 {
				places = append(places, partner)
			}
		}
	}
	respell(places)
	slices.Sort(places)
	return slices.Compact(slices.DeleteFunc(places, isKernels))
}

// respell gives each file the name that its directory lists. Where case is ignored, a call can name main.go as
// MAIN.GO, and an undo would bring it back as that.
func respell(places []string) {
	listings := map[string]map[string]string{}
	for i, place := range places {
		dir, name := filepath.Split(place)
		other := strings.ToUpper(name)
		if other == name {
			other = strings.ToLower(name)
		}
		if other == name || stampAt(dir+other) == 0 || stampAt(place) == 0 {
			continue
		}
		if listings[dir] == nil {
			listings[dir] = map[string]string{}
			entries, _ := os.ReadDir(dir) // Else the call's spelling stays.
			for _, entry := range entries {
				listings[dir][entry.Name()] = entry.Name()
				if lower := strings.ToLower(entry.Name()); listings[dir][lower] == "" {
					listings[dir][lower] = entry.Name()
				}
			}
		}
		places[i] = dir + cmp.Or(listings[dir][name], listings[dir][strings.ToLower(name)], name)
	}
}

// Places spells an absolute path as the store does, with no link among its parents. Of a link, it adds the target.
func Places(path string) []string {
	place := resolveParent(path)
	if seen, _ := lstat(place); seen.kind == Link {
		// Deleting a link to a directory leaves the directory, unless a slash follows.
		if target := resolve(place); os.IsPathSeparator(path[len(path)-1]) || !isDir(target) {
			return []string{place, target}
		}
	}
	return []string{place}
}

func isDir(path string) bool {
	seen, _ := lstat(path)
	return seen.kind == Dir
}

// isKernels reports whether a path is one of the kernel's, whose files hold nothing that could be given back.
func isKernels(path string) bool {
	return Within(path, "/proc") || Within(path, "/sys") || Within(path, "/dev") && !Within(path, "/dev/shm")
}

// snapshot is the state of some paths, and of all below them.
type snapshot map[string]*State

// at is what the snapshot proves of a path.
func (s snapshot) at(path string) State {
	if state := s[path]; state != nil {
		return *state
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if state := s[dir]; state != nil && state.Kind != Unknown && (state.Kind != Dir || state.Why == "") {
			return State{}
		} else if state != nil {
			break
		}
	}
	return State{Kind: Unknown}
}

// survey looks at paths by stat calls alone. With inTree, the project's own directories are left to the walk of its tree.
func (p Project) survey(ctx context.Context, paths []string, inTree bool, known snapshot) snapshot {
	found := snapshot{}
	for _, path := range paths {
		seen, err := lstat(path)
		state := stateAfter(err)
		if err == nil {
			state = p.stateOf(path, seen, known.at(path), p.omitsNamed)
		}
		if state.Kind == Dir {
			state.Why = p.omitsNamed(path, state)
		}
		switch {
		case found[path] != nil && (state.Kind != Dir || found[path].Why == ""):
		case state.Kind != Dir || state.Why != "":
			found[path] = &state
		case inTree && Within(path, p.Root):
			found[path] = &State{Kind: Unknown}
		default:
			state.Why = Later
			found[path] = &state
			p.surveyDir(ctx, path, known, found)
		}
	}
	return found
}

func (p Project) surveyDir(ctx context.Context, root string, known, found snapshot) {
	w := walk{Project: p, ctx: ctx, root: root}
	w.run()
	for key, dir := range w.fresh {
		found[w.path(key)] = &dir.self
		for i := range dir.entries {
			e := &dir.entries[i]
			path := w.path(childKey(key, e.name))
			if was := known[path]; was != nil && e.Why == Later && was.Stamp == e.Stamp && !was.Racy {
				e.State = *was
			}
			if e.Kind != Dir {
				found[path] = &e.State
			} else if w.fresh[childKey(key, e.name)] == nil {
				found[path] = &State{Kind: Unknown, Why: Later}
			}
		}
	}
}

// addMissingParents notes the directories that a call would have to make.
func (s snapshot) addMissingParents() {
	for _, path := range slices.Collect(maps.Keys(s)) {
		for dir := filepath.Dir(path); s[path].Kind == Absent && s[dir] == nil && dir != filepath.Dir(dir) && stampAt(dir) == 0; dir = filepath.Dir(dir) {
			s[dir] = &State{}
		}
	}
}

// fill reads the content of the snapshot's files.
func (s snapshot) fill(saver *saver) {
	var jobs []*job
	for path, state := range s {
		if state.Kind == File && !state.Why.lasts() {
			jobs = append(jobs, &job{path: path, state: state, named: true})
		} else if state.Why == Later || state.Why == Unreadable || state.Why == GitFailed {
			saver.missed = true
		}
	}
	saver.saveAll(jobs)
}

func (p Project) entries(s snapshot) []Entry {
	var entries []Entry
	for _, path := range slices.Sorted(maps.Keys(s)) {
		entries = append(entries, Entry{p.Name(path), *s[path]})
	}
	return entries
}

func (p Project) names(paths []string) (names []Name) {
	for _, path := range paths {
		names = append(names, p.Name(path))
	}
	return names
}

// changedSince finds how the paths that a call named differ from its checkpoint. It saves nothing.
func (p Project) changedSince(ctx context.Context, before Record) []Change {
	was := snapshot{}
	for i, file := range before.Files {
		was[p.Path(file.Path)] = &before.Files[i].State
	}
	var named []string
	for _, name := range before.Named {
		named = append(named, p.Path(name))
	}
	var now snapshot
	if before.Undo {
		now = p.surveyExactly(named)
	} else {
		now = p.survey(ctx, named, before.Tree, was)
	}
	now.fill(&saver{Store: p.Store, ctx: ctx})
	paths := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	slices.Sort(paths)
	var changes []Change
	for _, path := range slices.Compact(paths) {
		old, state := was.at(path), now.at(path)
		if now[path] == nil && old.Kind == Absent { // A missing parent.
			if seen, _ := lstat(path); seen.kind == Dir {
				state = seen.state(path)
			}
		}
		if (old.Kind != Unknown || old.Why != "" && state.Kind == Absent) && state.Kind != Unknown && !old.Same(state) {
			changes = append(changes, Change{p.Name(path), old, state})
		}
	}
	return changes
}
