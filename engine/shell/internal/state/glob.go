package state

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/val"
)

// Globs are placed by their fixed start, so the look at the disk only adds to that and may stop early.
const (
	maxEntries  = 200_000 // Directory entries for a whole line.
	maxSearched = 50_000  // Of those, for one search.
	maxMatches  = 10_000  // Reported for one glob.

	// Judging a file costs far more than listing it. Past these counts only links and likely files are reported.
	firstOfGlob   = 200
	firstOfSearch = 20
)

// unsearchedDirs hold what git and package managers keep. A search enters them only by name.
const unsearchedDirs = ".git node_modules .venv venv site-packages"

// match is a path that a glob stands for.
type match struct {
	name string
	kind fs.FileMode
}

// glob returns the files that an absolute pattern stands for in the shell.
func (a *State) glob(pattern string) []match {
	wild := strings.IndexAny(pattern, val.Wildcards)
	if wild < 0 {
		return []match{{name: pattern}}
	}
	fixed := strings.LastIndexByte(pattern[:wild], '/')
	if fixed < 0 {
		return nil
	}
	return a.below(pattern[:fixed], pattern[fixed+1:])
}

func (a *State) below(dir, pattern string) []match {
	found := []match{{dir, fs.ModeDir}}
	for element := range strings.SplitSeq(pattern, "/") {
		var next []match
		for _, parent := range found {
			if a.entries++; parent.kind != 0 && a.entries < maxEntries {
				next = append(next, a.matching(parent.name, element)...)
			}
		}
		found = next
	}
	return found
}

func (a *State) matching(dir, pattern string) (found []match) {
	if !strings.ContainsAny(pattern, val.Wildcards) {
		return []match{{dir + "/" + pattern, fs.ModeIrregular}}
	}
	entries, exists := a.list(dir)
	for _, name := range a.aimedAt(dir, pattern, exists) {
		found = append(found, match{dir + "/" + name, fs.ModeIrregular})
	}
	for _, entry := range entries {
		if name := entry.Name(); (pattern[0] == '.' || name[0] != '.') && val.Matches(a.fold(pattern), a.fold(name)) {
			found = append(found, match{dir + "/" + name, entry.Type()})
		}
	}
	return found
}

func (a *State) fold(name string) string {
	if a.Layout.System.FoldsCase() {
		return strings.ToLower(name)
	}
	return name
}

func (a *State) list(dir string) (entries []fs.DirEntry, exists bool) {
	entries, err := a.Layout.Disk.ReadDir(dir+"/", max(1, maxEntries-a.entries)) // What cannot be listed, the shell cannot expand.
	a.entries += len(entries)
	return entries, !errors.Is(err, fs.ErrNotExist)
}

// addMatches reports the first few matches, and of the others each that a rule may be about.
func (a *State) addMatches(c *Command, effect fact.Effect, pattern string, matches []match, first int) {
	added, isWide := 0, strings.HasPrefix(path.Base(pattern), "*")
	for _, file := range matches {
		if added < maxMatches && (added < first || file.kind&fs.ModeSymlink != 0 || a.isLikely(file.name)) && (!isWide || !a.showsNothingOf(c, file.name)) {
			a.addFile(c, effect, file.name, "")
			added++
		}
	}
}

// Search is the files below a directory that a filter picks, as with rg -g or find -name.
type Search struct {
	Dir    string
	Glob   string   // Without a slash, it is tried on the name at any depth.
	Except []string // Globs of files and directories to leave out, at any depth.
	Depth  int      // Zero means no limit.
	NoCase bool
}

// ReadPicked reports that files are read through filters: the pattern itself, and the files that it matches.
// A filter that starts with "!" leaves files out.
func (a *State) ReadPicked(c *Command, search Search, filters []string) {
	var globs []string
	for _, filter := range filters {
		if except, ok := strings.CutPrefix(filter, "!"); ok {
			search.Except = append(slices.Clip(search.Except), val.Braces(except)...)
		} else if filter != "" {
			globs = append(globs, val.Braces(filter)...)
		}
	}
	dir := search.Dir
	for _, search.Glob = range globs {
		if search.Dir = dir; a.Layout.System.IsAbs(search.Glob) || strings.HasPrefix(search.Glob, "~/") {
			search.Dir, search.Glob, _ = strings.Cut(a.Absolute(search.Glob), "/")
			search.Dir += "/"
		} else if strings.HasPrefix(a.Key(search.Glob), a.Key(dir)+"/") {
			search.Dir = "." // rg counts from where it runs.
		}
		search.Dir = a.Absolute(search.Dir)
		name := search.Dir + "/" + strings.ReplaceAll(search.Glob, "*", val.SomeName)
		a.Searches[a.Key(name)] = search
		a.File(c, fact.Read, name)
		delete(a.Searches, a.Key(name))
		if plain := strings.Trim(path.Base(search.Glob), "*"); (a.Host != nil || !val.IsKnown(search.Dir)) && a.IsHiddenName(plain) {
			a.File(c, fact.Read, search.Dir+"/"+plain) // There is no disk to ask.
		}
	}
}

// addFound reports the files of a search. One that takes every file is work on the directory, and names none.
func (a *State) addFound(c *Command, effect fact.Effect, search Search) {
	if strings.Trim(path.Clean(search.Glob), "*/") == "" || strings.TrimPrefix(search.Glob, "**/") == "*.*" {
		return
	}
	pattern := search.Glob
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	fixed, deep, isDeep := strings.Cut(path.Clean(pattern), "**")
	dirs := []match{{name: search.Dir}}
	if isDir, _ := a.Stat(search.Dir); !isDir {
		dirs = a.glob(search.Dir)
	}
	var found []match
	for _, dir := range dirs {
		root := strings.TrimSuffix(path.Clean(dir.name), "/")
		matches := a.below(root, strings.ReplaceAll(path.Clean(pattern), "**/", ""))
		if isDeep {
			base, deep := fixed[:strings.LastIndexByte(fixed, '/')+1], "**"+deep
			for _, start := range a.below(root, base+".") {
				matches = append(matches, slices.DeleteFunc(a.walk(path.Clean(start.name), deep, search, effect), func(file match) bool {
					return effect == fact.Read && a.mayComeAcross(c, file.name)
				})...)
			}
			for _, name := range a.aimedBelow(path.Base(pattern), effect) {
				matches = append(matches, match{name: root + "/" + name})
			}
		}
		found = append(found, slices.DeleteFunc(matches, func(file match) bool {
			return file.kind.IsDir() && effect == fact.Read || search.excludes(strings.TrimPrefix(file.name, root+"/"))
		})...)
	}
	slices.SortFunc(found, func(x, y match) int { return strings.Compare(x.name, y.name) })
	a.addMatches(c, effect, pattern, slices.CompactFunc(found, func(x, y match) bool { return x.name == y.name }), firstOfSearch)
}

// walk returns the files below root that a pattern matches, the nearest first.
func (a *State) walk(root, pattern string, search Search, effect fact.Effect) (found []match) {
	fold, base := a.fold, path.Base(pattern)
	if search.NoCase {
		fold = strings.ToLower
	}
	// A change to all files of a kind is not aimed at the settings in hidden directories, unless a rule names that kind.
	hidden := !strings.HasPrefix(base, "*.") || effect == fact.Read || len(a.kindsNamed(base)) > 0
	pattern, base = fold(pattern), fold(base)
	all := val.TakesAll(base) && base[0] != '.'
	for queue, end := []string{""}, min(a.entries+maxSearched, maxEntries); len(queue) > 0 && a.entries < end; queue = queue[1:] {
		entries, _ := a.list(root + "/" + queue[0])
		for _, entry := range entries {
			name := entry.Name()
			if name[0] == '.' && (all || !hidden && entry.IsDir()) {
				continue
			}
			if val.Matches(base, fold(name)) && doublestar.MatchUnvalidated(pattern, fold(queue[0]+name)) {
				found = append(found, match{root + "/" + queue[0] + name, entry.Type()})
			}
			if entry.IsDir() && !val.Among(name, unsearchedDirs) && strings.Count(queue[0], "/")+1 != search.Depth && !search.excludes(queue[0]+name) {
				queue = append(queue, queue[0]+name+"/")
			}
		}
	}
	return found
}

func (s Search) excludes(name string) bool {
	return slices.ContainsFunc(s.Except, func(glob string) bool {
		glob = "**/" + strings.Trim(path.Clean(glob), "/")
		return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
	})
}
