package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"ssg/internal/filelock"
)

// Summary is the state of the store, and of one project in it.
type Summary struct {
	Enabled  bool      `json:"enabled"`
	Bytes    int64     `json:"bytes"`
	MaxBytes int64     `json:"max_bytes"`
	Oldest   time.Time `json:"oldest,omitzero"` // Of all projects.
	// TooLarge and NoRoom list the project's files that the last walk could not save, the largest first.
	TooLarge []Omitted `json:"too_large,omitempty"`
	NoRoom   []Omitted `json:"no_room,omitempty"`
	// Problem says why the project's last checkpoint was not complete.
	Problem string `json:"problem,omitempty"`
}

// Omitted is a file that is not saved.
type Omitted struct {
	Path  Name  `json:"path"`
	Bytes int64 `json:"bytes"`
}

// Summary only reads.
func (p Project) Summary() Summary {
	summary := Summary{Enabled: p.Enabled, MaxBytes: p.MaxBytes}
	if !p.exists() {
		return summary
	}
	u, err := p.readUsage()
	if summary.Bytes = u.bytes; err == nil {
		_, err = os.ReadDir(p.path("projects"))
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) { // Then no checkpoint could even note its problem.
		summary.Problem = err.Error()
	}
	for _, project := range p.Projects() {
		if first := project.oldest(); !first.IsZero() && (summary.Oldest.IsZero() || first.Before(summary.Oldest)) {
			summary.Oldest = first
		}
	}
	summary.Problem = cmp.Or(summary.Problem, p.Problem())
	for name, file := range p.Tree() {
		switch file.Why {
		case TooLarge:
			summary.TooLarge = append(summary.TooLarge, Omitted{name, file.Size})
		case NoRoom:
			summary.NoRoom = append(summary.NoRoom, Omitted{name, file.Size})
		}
	}
	for _, files := range [][]Omitted{summary.TooLarge, summary.NoRoom} {
		slices.SortFunc(files, func(a, b Omitted) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Path, b.Path)) })
	}
	return summary
}

// Check tries whether the store can take a file. It makes no store where there is none.
func (s Store) Check(ctx context.Context) error {
	if s.spare(forTree) < blockSize {
		return errors.New("the disk is nearly full, and they leave it room to spare")
	}
	if !s.exists() {
		return nil
	}
	leave, err := s.enter(ctx, filelock.Shared)
	if err != nil {
		return err
	}
	defer leave()
	probe := s.Object("tmp-probe")
	if err := s.account(func(*usage) {}); err != nil {
		return err
	}
	return cmp.Or(s.replaceFile(probe, []byte("probe")), os.Remove(probe))
}

// Problem says why the project's last checkpoint was not complete, or is "".
func (p Project) Problem() (problem string) {
	for _, name := range []string{"problem", "problem-named"} {
		text, err := os.Readlink(p.file(name))
		if err != nil {
			data, _ := os.ReadFile(p.file(name)) // Mostly there is none.
			text = string(data)
		}
		problem = cmp.Or(problem, text)
	}
	return problem
}

// noteProblem keeps what went wrong for status and doctor, until a checkpoint at least as large succeeds.
func (p Project) noteProblem(problem error, tree bool) {
	paths := []string{p.file("problem-named")}
	if tree {
		paths = append(paths, p.file("problem"))
	}
	if problem == nil {
		for _, path := range paths {
			_ = os.Remove(path) // Mostly there is none.
		}
		return
	}
	// A link holds a short text without a block, so this works on a full disk. Else doctor's own write fails too.
	path, text := paths[len(paths)-1], problem.Error()
	_ = os.Remove(path)
	if text = text[:min(len(text), 400)]; os.Symlink(text, path) != nil && os.Symlink(text[:min(len(text), 59)], path) != nil {
		_ = os.WriteFile(path, []byte(text), 0o600)
	}
}
