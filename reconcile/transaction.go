package reconcile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// errConflict means that a file no longer holds what the plan saw.
var errConflict = errors.New("another program changed it meanwhile")

// transaction carries out steps so that either all of them happen or none.
type transaction struct {
	disk    Disk
	dataDir string
	public  bool
	journal
	started int // How many steps may have been done.
	// unsynced has the directories that Replacements have changed. They are synced once, before the journal goes.
	unsynced map[string]bool
}

func (t *transaction) run(ctx context.Context) error {
	err := t.begin()
	if err == nil {
		err = t.commit(ctx)
	}
	if err == nil {
		err = t.end()
	}
	if err == nil {
		return nil
	}
	kept, undoErr := t.undo()
	if undoErr != nil {
		// Not %w: with a journal left over, a conflict is no reason to try again.
		return fmt.Errorf("%v\nUndoing the changes failed too, and the next run will try again: %w", err, undoErr) //nolint:errorlint // See above.
	}
	if len(kept) > 0 {
		return fmt.Errorf("%w\nAll else is as it was, but %s", err, keptText(kept))
	}
	return fmt.Errorf("%w\nNothing was changed", err)
}

// begin stores the journal. It comes before all else, so that a kill leaves nothing that the next run does not know.
func (t *transaction) begin() error {
	if _, err := os.Stat(t.dataDir); isMissing(err) {
		dir, err := newFile(t.dataDir, fs.ModeDir|0o700)
		if err != nil {
			return err
		}
		if t.CreatedDataDir = true; t.public {
			dir.Mode, dir.New = fs.ModeDir|0o755, false
		}
		if err := t.do(step{Path: t.dataDir, After: dir}, nil); err != nil {
			return err
		}
	}
	return t.writeJournal()
}

func (t *transaction) commit(ctx context.Context) error {
	// New directories come first, and files are staged inside them.
	firstFile := slices.IndexFunc(t.Steps, func(s step) bool { return !s.After.isDir() })
	staged := make([]Staged, len(t.Steps))
	defer func() {
		for _, file := range staged {
			if file != nil {
				_ = file.Cleanup() // The staging directories go in any case.
			}
		}
	}()
	for i, next := range t.Steps {
		if i == firstFile {
			if err := t.stageAll(ctx, staged); err != nil {
				return err
			}
		}
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err := next.expect(); err != nil {
			return err
		}
		t.started = i + 1
		if err := t.do(next, staged[i]); err != nil {
			return err
		}
	}
	return nil
}

// stageAll leaves out only the files whose directory has to take a file's place first.
func (t *transaction) stageAll(ctx context.Context, staged []Staged) (err error) {
	for i, next := range t.Steps {
		if next.writesFile() && ctx.Err() == nil && (next.Exact == nil || isDirect(next.Path)) {
			if staged[i], err = t.disk.Stage(next.Path, next.After); err != nil {
				return fmt.Errorf("writing %s: %w", next.Path, err)
			}
		}
	}
	return syncAhead(t.Steps, staged)
}

// expect re-reads a file just before it is replaced. The lock binds only ssg, so this narrows the race with
// other writers to the time of one rename; nothing can close it.
func (s step) expect() error {
	current, err := s.read()
	same := sameFile(current, s.Before) || s.setsMode() && current.isDir()
	if err == nil && (!same || s.Exact != nil && !isDirect(s.Path)) {
		err = fmt.Errorf("%s: %w", s.Path, errConflict)
	}
	return err
}

// do carries out one step durably. A file that was not staged yet is staged now.
func (t *transaction) do(s step, staged Staged) (err error) {
	switch {
	case s.After == nil:
		err = t.disk.Remove(s.Path)
	case s.setsMode():
		if s.Before.Mode&0o700 == 0o700 { // It may be about to become read-only.
			err = removeStaging(s.Path)
		}
		if err == nil {
			err = os.Chmod(s.Path, s.After.Mode)
		}
	case s.isDir():
		err = t.disk.Mkdir(s.Path, s.After)
	case staged != nil:
		err = staged.Commit()
	default:
		if staged, err = t.disk.Stage(s.Path, s.After); err == nil {
			err = errors.Join(staged.Commit(), staged.Cleanup())
		}
		err = errors.Join(err, removeStaging(filepath.Dir(s.Path)))
	}
	if s.Exact != nil {
		if t.unsynced == nil {
			t.unsynced = map[string]bool{}
		}
		t.unsynced[filepath.Dir(s.Path)] = true
	} else if err == nil {
		err = t.disk.Sync(filepath.Dir(s.Path))
	}
	if err != nil {
		return fmt.Errorf("changing %s: %w", s.Path, err)
	}
	return nil
}

func (t *transaction) end() error {
	if err := t.clearStaging(); err != nil {
		return err
	}
	for _, dir := range slices.Sorted(maps.Keys(t.unsynced)) {
		if err := t.disk.Sync(dir); err != nil && !isMissing(err) && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("changing %s: %w", dir, err)
		}
	}
	return t.removeJournal()
}

// undo takes back the steps that were done, last first. It returns the files that it left alone because
// someone else has written to them since.
func (t *transaction) undo() (kept []string, err error) {
	if err := t.clearStaging(); err != nil {
		return nil, err
	}
	for _, done := range slices.Backward(t.Steps[:t.started]) {
		current, err := done.read()
		kept = slices.DeleteFunc(kept, func(path string) bool { return path == done.Path }) // Its later step was never reached.
		switch {
		case err == nil && done.holds(current, done.Before), err == nil && done.setsMode() && !current.isDir():
		case err != nil || !done.holds(current, done.After) || done.Before == nil && done.isDir() && !isEmptyDir(done.Path),
			done.Exact != nil && (!isDirect(done.Path) || done.Before.isLost() || done.After.isLost()):
			kept = append(kept, done.Path)
		default:
			// No going on after a failure: this file may name targets that the earlier steps wrote.
			if err := t.do(step{Path: done.Path, Before: done.After, After: done.Before, Exact: done.Exact}, nil); err != nil {
				return kept, err
			}
		}
	}
	if err := t.end(); err != nil {
		return kept, err
	}
	if t.CreatedDataDir {
		removeIfEmpty(t.dataDir)
	}
	return kept, nil
}

func (t *transaction) clearStaging() error {
	var failures Failures
	for _, s := range t.Steps {
		if !s.isDir() && (s.Exact == nil || exists(stagingDir(filepath.Dir(s.Path))) && isDirect(s.Path)) {
			failures.Add(removeStaging(filepath.Dir(s.Path)))
		}
	}
	return failures.Err()
}

func removeStaging(dir string) error {
	if _, err := os.Lstat(stagingDir(dir)); isMissing(err) {
		return nil
	}
	return os.RemoveAll(stagingDir(dir))
}

func isEmptyDir(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

func removeIfEmpty(dir string) {
	_ = os.Remove(dir) // Fails, as it should, on a directory that holds something.
}
