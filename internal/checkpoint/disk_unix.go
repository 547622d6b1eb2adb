//go:build unix

package checkpoint

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

const noFollow = unix.O_NOFOLLOW

// directory is an open directory. A stat call relative to it spares the kernel the rest of the path.
type directory struct{ fd int }

func openDirectory(path string) (directory, status, error) {
	fd, err := open(path, unix.O_DIRECTORY)
	if err != nil {
		return directory{}, status{}, err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return directory{}, status{}, errors.Join(err, unix.Close(fd))
	}
	return directory{fd}, statusOf(&stat), nil
}

func (d directory) close() { _ = unix.Close(d.fd) } // Nothing was written.

func (d directory) names() (names []string, err error) {
	var buffer [16 << 10]byte
	for {
		n, err := unix.ReadDirent(d.fd, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}

func (d directory) lstat(name string) (status, error) {
	var stat unix.Stat_t
	for {
		if err := unix.Fstatat(d.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err == nil {
			return statusOf(&stat), nil
		} else if !errors.Is(err, unix.EINTR) {
			return status{}, err
		}
	}
}

func lstat(path string) (status, error) { return directory{unix.AT_FDCWD}.lstat(path) }

func statusOf(stat *unix.Stat_t) status {
	seen := status{kind: Special, mode: fs.FileMode(stat.Mode & 0o777), size: stat.Size, changed: stat.Ctim.Nano()}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		seen.kind = File
	case unix.S_IFDIR:
		seen.kind = Dir
	case unix.S_IFLNK:
		seen.kind = Link
	}
	for i, bit := range [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if stat.Mode&(0o1000<<i) != 0 {
			seen.mode |= bit
		}
	}
	// The change time moves with every write, also one that puts the old modification time back.
	seen.stamp = mix(stat.Ino, uint64(stat.Size), uint64(stat.Mode), uint64(stat.Mtim.Nano()), uint64(seen.changed))
	return seen
}

// open follows no link, and does not wait for a pipe that has taken a file's place.
func open(path string, flags int) (int, error) {
	for {
		if fd, err := unix.Open(path, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func openFile(path string) (*os.File, error) {
	fd, err := open(path, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

// diskSpace is how many bytes are free on the disk that holds dir, and how many it has.
func diskSpace(dir string) (free, total int64, err error) {
	var stat unix.Statfs_t
	err = unix.Statfs(dir, &stat)
	return int64(stat.Bavail) * int64(stat.Bsize), int64(stat.Blocks) * int64(stat.Bsize), err //nolint:unconvert // Narrower on some systems.
}
