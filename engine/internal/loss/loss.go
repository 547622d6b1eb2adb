// Package loss finds out what an action would lose, from the disk, git and the store of checkpoints. It only reads,
// and says unknown wherever it has no proof.
package loss

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ssg/engine/paths"
	"ssg/internal/checkpoint"
	"ssg/internal/display"
	"ssg/internal/git"
)

// Grade is a value of the loss field.
type Grade int

// The grades, from best to worst.
const (
	None Grade = iota
	Saved
	Unknown
	Final
)

// Grades lists the values of the loss field.
func Grades() []string { return []string{"none", "saved", "unknown", "final"} }

func (g Grade) String() string { return Grades()[g] }

// timeLimit bounds all that is found out for one call.
const timeLimit = 3 * time.Second

// Loss is what would go.
type Loss struct {
	Grade  Grade
	Amount checkpoint.Amount // Of a final loss, the part that cannot be saved.
	Why    string            // Why it cannot be saved, or what goes that is no file.
}

// And is the loss of both.
func (l Loss) And(other Loss) Loss {
	if other.Grade > l.Grade {
		l, other = other, l
	}
	if l.Grade != Final || other.Grade == Final {
		l.Amount.Files, l.Amount.Bytes = l.Amount.Files+other.Amount.Files, l.Amount.Bytes+other.Amount.Bytes
	}
	return l
}

// String says what would go, such as "3 files, 1.2 GiB, not saved". It is empty where that is not known.
func (l Loss) String() string {
	var parts []string
	switch files := l.Amount.Files; {
	case files == 1:
		parts = append(parts, "1 file", display.Bytes(l.Amount.Bytes))
	case files > 1:
		parts = append(parts, fmt.Sprint(files, " files"), display.Bytes(l.Amount.Bytes))
	}
	switch {
	case l.Grade == Final && l.Why != "":
		parts = append(parts, "not saved, because "+l.Why)
	case len(parts) == 0:
	case l.Grade == Saved:
		parts = append(parts, "saved for ssg undo")
	default:
		parts = append(parts, "not saved")
	}
	return strings.Join(parts, ", ")
}

// Survey answers for one call. It is not safe for concurrent use.
type Survey struct {
	layout  *paths.Layout
	store   func() checkpoint.Project
	saves   bool // A checkpoint will be taken.
	until   time.Time
	losses  map[string]Loss
	repos   map[string]git.Repo // By directory.
	changes map[git.Repo][]change
}

// New starts a survey. With unsaved, the call's checkpoint has failed.
func New(layout *paths.Layout, store checkpoint.Store, unsaved bool) *Survey {
	return &Survey{
		layout: layout, saves: store.Enabled && !unsaved, until: time.Now().Add(timeLimit),
		store:  sync.OnceValue(func() checkpoint.Project { return store.Project(filepath.FromSlash(layout.Project)) }),
		losses: map[string]Loss{}, repos: map[string]git.Repo{}, changes: map[git.Repo][]change{},
	}
}

// SavesTree reports whether a checkpoint takes the project's whole tree.
func (s *Survey) SavesTree() bool { return s.store().HasTree() }

// AtLeastSaved is the loss of something that need not be as it is now, because the same line changes it first.
func (s *Survey) AtLeastSaved(l Loss) Loss {
	if s.saves {
		return l.And(Loss{Grade: Saved})
	}
	return l.And(Loss{Grade: Unknown})
}

// Of is the loss of a path or a glob. It asks git whether it holds the files only where matters says that this
// could change anything.
func (s *Survey) Of(name string, matters func(Grade) bool) Loss {
	found, known := s.losses[name]
	if !known {
		found = s.forecast(name)
		s.losses[name] = found
	}
	if found.Grade != None && matters(found.Grade) && s.InGit(name) == Committed {
		return Loss{}
	}
	return found
}

// FixedStart cuts a glob down to the directory in which all its matches lie.
func FixedStart(name string) string {
	if at := strings.IndexAny(name, "*?[$"); at >= 0 {
		return path.Dir(name[:at] + "x")
	}
	return name
}

// IsAbsent reports whether surely nothing has a path, or matches a glob.
func (s *Survey) IsAbsent(name string) bool {
	_, err := s.layout.Disk.Lstat(FixedStart(name))
	return errors.Is(err, fs.ErrNotExist)
}

func (s *Survey) forecast(name string) Loss {
	switch {
	case s.IsAbsent(name):
		return Loss{}
	case strings.Contains(name, "${"), time.Now().After(s.until): // The marks of what only shows at run time.
		return Loss{Grade: Unknown}
	case s.IsCache(name):
		return Loss{}
	}
	ctx, cancel := context.WithDeadline(context.Background(), s.until)
	defer cancel()
	forecast := s.store().Forecast(ctx, filepath.FromSlash(name))
	found := Loss{Amount: forecast.All}
	switch forecast.Fate {
	case checkpoint.Unsavable:
		found = Loss{Final, forecast.Unsaved, forecast.Why.Text()}
	case checkpoint.Uncertain:
		found.Grade = Unknown
	case checkpoint.Saved:
		found = s.AtLeastSaved(found)
	}
	for _, dir := range forecast.Repos {
		if repo, ok := git.At(filepath.Dir(dir)); ok {
			found = found.And(s.onlyHere(repo))
		}
	}
	return found
}

// git runs a command that only reads, and splits what it prints at NULs.
func (s *Survey) git(repo git.Repo, args ...string) ([]string, error) {
	ctx, cancel := context.WithDeadline(context.Background(), s.until)
	defer cancel()
	out, err := repo.Output(ctx, args...)
	return strings.FieldsFunc(strings.TrimSuffix(string(out), "\n"), func(r rune) bool { return r == 0 }), err
}

// repoOf finds the work tree that holds a path, and the path in it.
func (s *Survey) repoOf(name string) (repo git.Repo, rel string, ok bool) {
	if repo, ok = s.repos[name]; !ok && name != "" {
		repo, _ = git.Find(filepath.FromSlash(name))
		s.repos[name] = repo
	}
	rel, ok = s.layout.System.Within(filepath.ToSlash(repo.Root), name)
	return repo, rel, ok
}
