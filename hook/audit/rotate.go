package audit

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"ssg/internal/config"
	"ssg/internal/filelock"
)

const (
	// tidyEvery is how many bytes are appended between two looks at the config.
	tidyEvery = 128 << 10
	// segmentsPerLog sets the share of the log that is dropped at once when it is full.
	segmentsPerLog = 8
	segmentLayout  = "audit-20060102T150405.000000000Z.jsonl"
	day            = 24 * time.Hour
	clockSlack     = 2 * time.Second
)

// stale reports whether a file was last written before today. Each day gets its own, so records expire by the day.
func stale(info fs.FileInfo) bool {
	return info.Size() > 0 && info.ModTime().Before(time.Now().Truncate(day))
}

// tidy rotates the current file if that is due, and drops what is past the limits. It never waits for another
// process, and whatever fails is tried again by a later append.
func (l Log) tidy() {
	unlock, err := filelock.Take(l.path("rotate.lock"), 0)
	if err != nil {
		return
	}
	defer unlock()
	user, err := config.Load(l.Home)
	limits := config.Effective(user, config.Config{})
	segmentSize := limits.AuditMaxBytes / segmentsPerLog
	if info, err := os.Stat(l.path(currentName)); err == nil && (stale(info) || info.Size() >= segmentSize) {
		_ = os.Rename(l.path(currentName), l.path(time.Now().UTC().Format(segmentLayout)))
	}
	// A broken config may have asked for more than the defaults. Doctor reports it.
	if err == nil {
		l.prune(limits.AuditMaxBytes-segmentSize, time.Now().Add(-limits.AuditMaxAge))
	}
}

func (l Log) prune(room int64, oldest time.Time) {
	names, _ := l.rotated()
	for _, name := range slices.Backward(names) {
		info, err := os.Stat(l.path(name))
		if err != nil {
			continue
		}
		if room -= info.Size(); room < 0 || info.ModTime().Before(oldest) {
			_ = os.Remove(l.path(name))
		}
	}
}

// rotated lists the files that were once current, oldest first.
func (l Log) rotated() ([]string, error) {
	entries, err := os.ReadDir(l.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "audit-") && strings.HasSuffix(name, "Z.jsonl") {
			names = append(names, name)
		}
	}
	return names, err
}
