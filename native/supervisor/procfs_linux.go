//go:build amd64 || arm64

package supervisor

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// procfs finds files as another process would: from its root, its directory and its descriptors.
type procfs struct{ root, ownFDs int }

func openProcfs() (p procfs, err error) {
	if p.root, err = unix.Openat2(unix.AT_FDCWD, "/proc", &unix.OpenHow{Flags: pathOnly}); err == nil {
		p.ownFDs, err = unix.Openat(p.root, "self/fd", pathOnly, 0)
	}
	return p, err
}

func (p procfs) program(thread int) string {
	name, _ := readLink(p.root, strconv.Itoa(thread)+"/exe") // No rule's exception names "".
	return strings.TrimSuffix(name, " (deleted)")
}

// rootOf is nil for a thread that has gone.
func (p procfs) rootOf(thread int) *os.File {
	fd, _ := unix.Openat(p.root, strconv.Itoa(thread)+"/root", pathOnly, 0)
	return os.NewFile(uintptr(fd), "root")
}

// directory names the directory behind an entry of /proc.
func (p procfs) directory(entry string) (string, error) {
	name, err := readLink(p.root, entry)
	if !errors.Is(err, unix.ENAMETOOLONG) {
		return name, err
	}
	fd, err := unix.Openat(p.root, entry, pathOnly, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	return p.nameOfDir(fd)
}

func (p procfs) nameOf(fd int) (string, error) { return readLink(p.ownFDs, strconv.Itoa(fd)) }

// nameOfDir also names a directory whose path is longer than the kernel will spell: it looks for it in its parent.
func (p procfs) nameOfDir(fd int) (string, error) {
	name, err := p.nameOf(fd)
	if !errors.Is(err, unix.ENAMETOOLONG) {
		return name, err
	}
	parent, err := openDir(fd, "..")
	if err != nil {
		return "", err
	}
	defer parent.Close()
	var own, other unix.Stat_t
	entries, err := parent.Readdirnames(0)
	if err = errors.Join(err, unix.Fstat(fd, &own)); err != nil {
		return "", err
	}
	for _, entry := range entries {
		if unix.Fstatat(int(parent.Fd()), entry, &other, unix.AT_SYMLINK_NOFOLLOW) == nil && other.Dev == own.Dev && other.Ino == own.Ino {
			name, err = p.nameOfDir(int(parent.Fd()))
			return name + "/" + entry, err
		}
	}
	return "", unix.ENOENT
}

func openDir(at int, name string) (*os.File, error) {
	fd, err := unix.Openat(at, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func isFilled(fd int) bool {
	dir, err := openDir(fd, ".")
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(1)
	return len(names) > 0
}

// birth falls back on the last change where the file system does not keep the time at which a file was made.
func birth(fd int) int64 {
	var stat unix.Statx_t
	_ = unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_BTIME|unix.STATX_CTIME, &stat) // A failure makes it old.
	if stat.Mask&unix.STATX_BTIME == 0 {
		stat.Btime = stat.Ctime
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}

func readLink(dir int, name string) (string, error) {
	var buffer [unix.PathMax]byte
	length, err := unix.Readlinkat(dir, name, buffer[:])
	return string(buffer[:max(length, 0)]), err
}
