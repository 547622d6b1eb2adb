package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ssg/internal/git"
)

// Fate is what a checkpoint would do with a path that a call names. Of a directory it is the worst of its contents.
type Fate int

// The fates, from best to worst.
const (
	Missing   Fate = iota // There is nothing, or only empty directories.
	Rebuilt               // It is left out, because it can be rebuilt.
	Saved                 // The checkpoint would hold it.
	Uncertain             // Undo is off, or there was no time to look at all of it.
	Unsavable             // It exists and would not be saved.
)

// Amount counts files and links.
type Amount struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

func (a *Amount) add(file State) { a.Files, a.Bytes = a.Files+1, a.Bytes+file.Size }

// Forecast is the answer of Project.Forecast.
type Forecast struct {
	Fate Fate
	Why  Why // For Unsavable: the reason of the first such path. GitDir only if there is no other.
	// All counts what would go, and Unsaved the part that cannot be saved. Directories that are left out are not counted.
	All, Unsaved Amount
	Repos        []string // The .git directories at or below the path.
	// Apart is the fate without those, for a caller who knows that their work is also somewhere else.
	Apart Fate
}

// forecastLimit bounds the time of one forecast.
const forecastLimit = 300 * time.Millisecond

// Forecast says what a checkpoint would do with a path or a glob. It only reads. A link counts as itself, so
// resolve the path of a write first.
func (p Project) Forecast(ctx context.Context, path string) Forecast {
	ctx, cancel := context.WithTimeout(ctx, forecastLimit)
	defer cancel()
	var f Forecast
	paths := slices.DeleteFunc(matches(path), func(path string) bool { return stampAt(path) == 0 })
	for i := range paths {
		paths[i] = resolveParent(paths[i])
	}
	rebuilt := map[string]bool{}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		if p.isRebuildable(ctx, filepath.Dir(path), rebuilt) {
			f.Apart = Rebuilt
			return true
		}
		return false
	})
	var need int64
	for _, file := range p.entries(p.survey(ctx, paths, false, nil)) {
		fate := Saved
		switch {
		case file.Why == GitDir && filepath.Base(string(file.Path)) == ".git":
			f.Repos, fate = append(f.Repos, p.Path(file.Path)), Missing
		case file.Why == Rebuildable:
			fate = Rebuilt
		case file.Kind == File && file.Why == Later:
			need += onDisk(file.Size)
		case file.Kind == Unknown || file.Why == Later || file.Why == GitFailed || file.Why == Unreadable:
			fate = Uncertain
		case file.Why != "":
			if fate = Unsavable; f.Why == "" {
				f.Why = file.Why
			}
		case file.Kind != Link:
			fate = Missing
		}
		if f.Apart = max(f.Apart, fate); file.Kind == File || file.Kind == Link {
			if f.All.add(file.State); fate == Unsavable {
				f.Unsaved.add(file.State)
			}
		}
	}
	if p.Enabled && f.Apart != Unsavable && need > 0 && !p.couldHold(need) {
		f.Apart, f.Why, f.Unsaved = Unsavable, NoRoom, f.All
	}
	if f.Fate = f.Apart; len(f.Repos) > 0 && f.Fate != Unsavable {
		f.Fate, f.Why = Unsavable, GitDir
	}
	if !p.Enabled {
		for _, fate := range []*Fate{&f.Fate, &f.Apart} {
			if *fate >= Saved {
				*fate = Uncertain
			}
		}
	}
	return f
}

// couldHold reports whether the store could make room for so many bytes.
func (s Store) couldHold(need int64) bool {
	if need+16*blockSize > s.limit(forNamed) {
		return false
	}
	if spare := s.spare(forNamed); need > spare {
		u, err := s.readUsage()
		return err == nil && need <= spare+u.bytes
	}
	return true
}

// isRebuildable reports whether a directory is, or lies in, a rebuildable one of the project or of a repository.
func (p Project) isRebuildable(ctx context.Context, path string, known map[string]bool) bool {
	answer, ok := known[path]
	if ok || path == p.Root || path == p.Home || path == filepath.Dir(path) || stampAt(filepath.Join(path, ".git")) != 0 {
		return answer
	}
	if dir, _, err := openDirectory(path); err == nil {
		if looksRebuildable(path, dir) && !Within(p.Root, path) {
			repo, inRepo := git.Find(path)
			answer = (inRepo || p.Root != p.Home && Within(path, p.Root)) && askIgnored(ctx, repo, []string{path})[0] == Rebuildable
		}
		dir.close()
	}
	known[path] = answer || p.isRebuildable(ctx, filepath.Dir(path), known)
	return known[path]
}

// matches lists a path itself, and what it matches if it is a glob.
func matches(pattern string) []string {
	if _, err := os.Lstat(pattern); err == nil || !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	found, _ := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^")) // Then it is only a name.
	return append(found, pattern)
}
