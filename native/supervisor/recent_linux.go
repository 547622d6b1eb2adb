//go:build amd64 || arm64

package supervisor

import (
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// recentLife bounds how long it can go unseen that an unguarded process has moved a directory and left a link.
const recentLife = 100 * time.Millisecond

// identity tells a file from any other, and from itself before a rename or a new link.
type identity struct {
	device, inode uint64
	changed       unix.Timespec
}

func identityOf(stat *unix.Stat_t) identity { return identity{stat.Dev, stat.Ino, stat.Ctim} }

// recent spares work that a program's start repeats: it opens, or looks for, the same libraries and locale files
// as the last one. One stat shows that a path still leads where it did, and following it takes up to a dozen calls.
type recent struct {
	files map[string]target // By absolute path.
	until time.Time

	// Of the thread that called last.
	thread  int
	program string
	root    *os.File
}

// before forgets what is old, or what a call may change.
func (r *recent) before(p procfs, c call) {
	if now := time.Now(); now.After(r.until) {
		r.files, r.until, r.thread = map[string]target{}, now.Add(recentLife), 0
	}
	if c.file.thread != r.thread {
		_ = r.root.Close()
		r.thread, r.program, r.root = c.file.thread, "", p.rootOf(c.file.thread)
	}
	if c.operation == opExec {
		r.thread = 0
		return
	}
	if r.program == "" {
		r.program = p.program(r.thread)
	}
	if c.operation != opOpen {
		clear(r.files)
	}
}

func (r *recent) locate(p procfs, n name) (target, error) {
	if !strings.HasPrefix(n.path, "/") || n.inRoot || n.flags&(unix.O_NOFOLLOW|unix.O_CREAT) != 0 {
		return p.locate(n)
	}
	if file, known := r.files[n.path]; known {
		var stat unix.Stat_t // It stays blank for a missing file, as the identity does.
		err := unix.Fstatat(int(r.root.Fd()), "."+n.path, &stat, 0)
		if (err == nil || errors.Is(err, unix.ENOENT)) && identityOf(&stat) == file.identity {
			return file, nil
		}
	}
	file, err := p.locate(n)
	if err == nil && !file.throughProc {
		r.files[n.path] = file
	}
	return file, err
}
