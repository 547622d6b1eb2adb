//go:build unix

package policy

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// These are system calls relative to the open directory, because with hundreds of rule files, resolving each
// full path and setting up an os.File took longer than parsing.

// statAt returns the stamp of a file in dir.
func statAt(dir *os.File, name string) (stamp, error) {
	var stat unix.Stat_t
	err := unix.Fstatat(int(dir.Fd()), name, &stat, 0)
	return stampOf(&stat), err
}

func stampOf(stat *unix.Stat_t) stamp {
	// The change time moves with every write, also one that puts the old modification time back.
	return stamp{
		regular: stat.Mode&unix.S_IFMT == unix.S_IFREG, size: stat.Size, inode: stat.Ino,
		modified: time.Unix(stat.Mtim.Unix()), changed: time.Unix(stat.Ctim.Unix()),
	}
}

// readAt reads a file in dir, over buffer if that is large enough.
func readAt(dir *os.File, name string, buffer []byte) ([]byte, stamp, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	fd, err := uninterrupted(func() (int, error) {
		return unix.Openat(int(dir.Fd()), name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	})
	if err != nil {
		return nil, stamp{}, &fs.PathError{Op: "open", Path: inDir(dir, name), Err: err}
	}
	defer unix.Close(fd) //nolint:errcheck // Nothing was written.
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, stamp{}, &fs.PathError{Op: "stat", Path: inDir(dir, name), Err: err}
	}
	return readAll(descriptor(fd), inDir(dir, name), stampOf(&stat), buffer)
}

type descriptor int

func (fd descriptor) Read(buffer []byte) (int, error) {
	n, err := uninterrupted(func() (int, error) { return unix.Read(int(fd), buffer) })
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}

// uninterrupted repeats a call that a signal cut short, as happens on network and FUSE file systems.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
