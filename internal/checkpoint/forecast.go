package checkpoint

import (
	"context"
	"path/filepath"
	"time"

	"ssg/internal/git"
	"ssg/internal/locate"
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
	Why  Why // For Unsavable: the reason of the first such path.
	// All counts what would go, and Unsaved the part that cannot be saved. Directories that are left out are not counted.
	All, Unsaved Amount
	// Repos are the .git directories at or below the path. They are never saved, but have no say in the fate, since
	// their work may be somewhere else too.
	Repos []string
}

// forecastLimit bounds the time of one forecast.
const forecastLimit = 300 * time.Millisecond

// Forecast says what a checkpoint would do with a path or a glob. It only reads. A link counts as itself, so
// resolve the path of a write first.
func (p Project) Forecast(ctx context.Context, path string) Forecast {
	ctx, cancel := context.WithTimeout(ctx, forecastLimit)
	defer cancel()
	var f Forecast
	var paths []string
	rebuilt := map[string]bool{}
	for _, path := range matches(ctx, path) {
		if stampAt(path) == 0 {
			continue
		}
		if path = resolveParent(path); p.isRebuildable(ctx, filepath.Dir(path), rebuilt) {
			f.Fate = Rebuilt
		} else {
			paths = append(paths, path)
		}
	}
	if ctx.Err() != nil {
		f.Fate = Uncertain
	}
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
		if f.Fate = max(f.Fate, fate); file.Kind == File || file.Kind == Link {
			if f.All.add(file.State); fate == Unsavable {
				f.Unsaved.add(file.State)
			}
		}
	}
	if p.Enabled && f.Fate != Unsavable && need > 0 && !p.couldHold(need) {
		f.Fate, f.Why, f.Unsaved = Unsavable, NoRoom, f.All
	}
	if !p.Enabled && f.Fate >= Saved {
		f.Fate = Uncertain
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
	if ok || path == p.Root || path == p.Home || path == filepath.Dir(path) || locate.HasGit(path) {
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
