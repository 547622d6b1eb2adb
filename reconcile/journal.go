package reconcile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A journal has the second version only if it holds the steps of Replacements, so that an older ssg can settle any other.
const (
	journalOfEdits = 1
	journalVersion = 2
)

// journal is all that it takes to undo a transaction whose process died.
type journal struct {
	Version        int    `json:"version"`
	CreatedDataDir bool   `json:"created_data_dir,omitempty"`
	Steps          []step `json:"steps"`
}

func journalPath(dataDir string) string { return filepath.Join(dataDir, journalFile) }

func (t *transaction) writeJournal() error {
	path := journalPath(t.dataDir)
	file, err := newFile(path, 0o600)
	if err != nil {
		return err
	}
	if t.Version = journalOfEdits; t.Steps[0].Exact != nil {
		t.Version = journalVersion
	}
	if file.Data, err = json.Marshal(t.journal); err != nil {
		return err
	}
	return t.do(step{Path: path, After: file}, nil)
}

func (t *transaction) removeJournal() error {
	if _, err := os.Lstat(journalPath(t.dataDir)); isMissing(err) {
		return nil
	}
	return t.do(step{Path: journalPath(t.dataDir)}, nil)
}

// recoverJournal settles a transaction that was cut short, and says what became of it.
func recoverJournal(disk Disk, dataDir string) (string, error) {
	path := journalPath(dataDir)
	if err := removeStaging(dataDir); err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	if isMissing(err) {
		return "", nil
	}
	t := transaction{disk: disk, dataDir: dataDir}
	if err == nil {
		err = decodeVersioned(data, journalVersion, &t.journal, &t.Version)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w. It holds the files as they were before an interrupted run; move it away to go on without them", path, err)
	}
	for i, s := range t.Steps {
		if s.Exact != nil {
			t.Steps[i].Path = string(s.Exact)
		}
	}
	if t.isDone() {
		return "", t.end()
	}
	t.started = len(t.Steps)
	kept, err := t.undo()
	if err != nil {
		return "", fmt.Errorf("undoing an interrupted run: %w", err)
	}
	if len(kept) > 0 {
		return "an interrupted run was undone, but " + keptText(kept), nil
	}
	return "an interrupted run was undone", nil
}

// isDone reports whether each path is as its last step leaves it.
func (t *transaction) isDone() bool {
	checked := map[string]bool{}
	for _, s := range slices.Backward(t.Steps) {
		if !checked[s.Path] {
			if current, err := s.read(); err != nil || !s.holds(current, s.After) {
				return false
			}
		}
		checked[s.Path] = true
	}
	return true
}

func keptText(paths []string) string {
	return "another program has changed these since, so they were left alone: " + strings.Join(paths, ", ")
}
