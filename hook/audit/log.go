package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"ssg/internal/locate"
	"ssg/internal/owner"
)

const (
	currentName = "audit.jsonl"
	lostName    = "write-failed" // Empty, so that a full disk usually still takes it.
	lostFor     = 24 * time.Hour
)

// Log is the audit log in one directory. Any number of processes may append to it and read it at once.
type Log struct {
	Dir  string
	Home string // Whose config says how much to keep. Empty means the defaults.
}

// Of returns the log of the user whose directories these are.
func Of(dirs locate.Dirs) Log { return Log{Dir: dirs.AuditDir(), Home: dirs.Home} }

// NewID returns an id for a decision.
func NewID() string { return fmt.Sprintf("%016x", rand.Uint64()) } //nolint:gosec // It only has to be unique.

// Append redacts a record, fills in its version, and its time and id where missing, and writes it as one line.
// A failure is also remembered for Check, so a caller that must not fail can drop the error.
func (l Log) Append(record Record) error {
	record = record.stored()
	record.Version = Version
	if record.Time.IsZero() {
		record.Time = time.Now()
	}
	record.Time = record.Time.UTC().Truncate(time.Microsecond)
	if record.ID == "" {
		record.ID = NewID()
	}
	if err := l.write(record.Line()); err != nil {
		_ = os.WriteFile(l.path(lostName), nil, 0o600) // Where this fails too, so does Check's own write.
		owner.Inherit(l.path(lostName))
		return fmt.Errorf("audit log: %w", err)
	}
	return nil
}

// write takes no lock. One write to a file in append mode is not interleaved with another, and a writer that
// opened the file just before it was rotated still lands in it under its new name.
func (l Log) write(line []byte) error {
	if info, err := os.Stat(l.path(currentName)); err == nil && stale(info) {
		l.tidy()
	}
	file, err := owner.Create(l.path(currentName), os.O_RDWR|os.O_APPEND)
	if err != nil {
		return err
	}
	if endsTorn(file) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = file.Write(line)
	end, seekErr := file.Seek(0, io.SeekCurrent)
	if err := errors.Join(err, seekErr, file.Close()); err != nil {
		return err
	}
	if (end-int64(len(line)))/tidyEvery != end/tidyEvery {
		l.tidy()
	}
	return nil
}

// endsTorn reports whether the file stops in the middle of a line, as a crash or a full disk leaves it.
func endsTorn(file *os.File) bool {
	end, err := file.Seek(0, io.SeekEnd)
	var last [1]byte
	if err != nil || end == 0 {
		return false
	}
	if _, err := file.ReadAt(last[:], end-1); err != nil || last[0] == '\n' {
		return false
	}
	// Another process's write can be seen half done. A torn line does not grow.
	time.Sleep(20 * time.Millisecond)
	later, err := file.Seek(0, io.SeekEnd)
	return err == nil && later == end
}

// Check reports why records cannot be written now, or that one was lost in the last day. It leaves no trace.
func (l Log) Check() error {
	if err := l.tryWrite(); err != nil {
		return fmt.Errorf("decisions are not being recorded: %w; free some space or fix the permissions of %s", err, l.Dir)
	}
	if info, err := os.Stat(l.path(lostName)); err == nil && time.Since(info.ModTime()) < lostFor {
		return fmt.Errorf("a record was lost at %s, though the log can be written now; delete %s to dismiss this",
			info.ModTime().Format(time.DateTime), l.path(lostName))
	}
	return nil
}

func (l Log) tryWrite() error {
	current, err := os.OpenFile(l.path(currentName), os.O_RDWR|os.O_APPEND, 0)
	if err == nil {
		err = current.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dir := l.Dir
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break // Append would create the rest.
		}
	}
	probe, err := os.CreateTemp(dir, ".ssg-check")
	if err != nil {
		return err
	}
	_, err = probe.Write(make([]byte, 16<<10))
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

func (l Log) path(name string) string { return filepath.Join(l.Dir, name) }
