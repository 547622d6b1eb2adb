// Package supervisor is the other half of ssg-seccomp: it answers the filter, which holds every file operation and
// exec of a guarded process, and stays until the last such process has gone. It holds no policy.
package supervisor

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Open is one use of a file by a guarded process.
type Open struct {
	Path    string // Absolute. A use through a link comes twice: resolved, and as the program spelt it.
	Write   bool
	Program string // The path of the process's executable.
	Trial   bool   // The process only asks whether the open would pass with nothing to record.

	Operation string // One of rules.Operations. Empty stands for an open.
	To        string // The new name of a rename or a link.
	Creates   bool   // To, or else Path, does not exist yet.
	New       bool   // Path is a directory that was made since the supervisor began.
}

// Config is what ssg-seccomp hands over, and how to judge.
type Config struct {
	Command int // The guarded command's process id. It is a child of this process.
	Channel int // A socket to that child, which waits there until the supervisor is ready.
	Reports int // A socket to ssg-seccomp, which stops and ends as the command does.

	Home, Workspace string // Whose rules Permits applies. Other layers leave their opens to it if theirs are the same.
	Dir             RunDir // Empty for a new one.

	Permits func(Open) bool
	// Starts judges a program that a process in dir is about to become. Without it, every program may start.
	Starts func(argv []string, dir string) bool
	// Notices are shown on the command's standard error for as long as it runs.
	Notices <-chan string
	Ended   func() // Is called, if set, before the command's end is reported.
	// Serve answers the other layers until ctx ends.
	Serve func(ctx context.Context, listener net.Listener) error
}

// RunDir is a private directory with a short and plain path, which lasts as long as the supervisor.
type RunDir string

// RunDirVariable hands a RunDir from ssg run to the supervisor.
const RunDirVariable = "SSG_RUN_DIR"

// NewRunDir makes one in the temp directory, unless that is missing, or unfit for a socket address or for LD_PRELOAD.
func NewRunDir() (RunDir, error) {
	parent := os.TempDir()
	if runtime.GOOS != "windows" && (len(parent) > 60 || !filepath.IsAbs(parent) || strings.ContainsAny(parent, " :$")) {
		parent = "/tmp"
	}
	dir, err := os.MkdirTemp(parent, "ssg-run")
	if err != nil && runtime.GOOS != "windows" {
		dir, err = os.MkdirTemp("/tmp", "ssg-run")
	}
	return RunDir(dir), err
}

// Socket is where the supervisor answers the other layers.
func (d RunDir) Socket() string { return filepath.Join(string(d), "evaluator.sock") }

// HooksLink is the place for a link to a hooks directory whose own path does not fit into a variable.
func (d RunDir) HooksLink() string { return filepath.Join(string(d), "hooks") }

// Remove takes only what ssg puts there, because the path may have come from the environment.
func (d RunDir) Remove() {
	if _, err := os.Readlink(d.HooksLink()); err == nil {
		_ = os.Remove(d.HooksLink())
	}
	_ = os.Remove(d.Socket() + ".lock")
	_ = os.Remove(string(d))
}
