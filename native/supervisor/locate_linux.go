//go:build amd64 || arm64

package supervisor

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	maxLinks      = 40 // Where Linux gives up.
	procRootInode = 1
	// A descriptor of this kind opens nothing, so it neither blocks on a pipe nor disturbs a device.
	pathOnly = unix.O_PATH | unix.O_CLOEXEC
)

// target is the file that a call would reach. One with no name stands for a call that fails by itself.
type target struct {
	resolved string
	named    string // The caller's spelling, if that leads through a link.
	kind     uint32 // The S_IFMT bits, or 0 for a file that the call creates.
	nameless bool   // No directory holds it any more, or yet.
	identity identity
	// The path leads through a link in /proc, which means something else to each process.
	throughProc bool
	// Of a directory that is removed or renamed: whether it holds anything, and when it was made, in nanoseconds.
	filled bool
	born   int64
}

// origin is the entry in /proc from which a call's absolute or relative paths count.
func (c name) origin(absolute bool) string {
	switch thread := strconv.Itoa(c.thread); {
	case absolute && !c.inRoot:
		return thread + "/root"
	case c.dir == unix.AT_FDCWD:
		return thread + "/cwd"
	default:
		return thread + "/fd/" + strconv.Itoa(c.dir)
	}
}

// locate fails where it cannot tell what the call would reach.
func (p procfs) locate(call name) (target, error) {
	if call.path == "" && !call.orDir {
		return target{}, nil
	}
	w := walk{procfs: p, call: call, dir: -1, rest: call.path}
	defer w.enter(-1)
	origin := call.origin(strings.HasPrefix(call.path, "/"))
	file, err := w.from(origin)
	file.throughProc = w.throughProc
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.ELOOP), errors.Is(err, errLongName):
		return target{throughProc: w.throughProc}, nil
	case err != nil:
		return target{}, err
	case w.links == 0:
		return file, nil
	}
	start, err := p.directory(origin)
	if named := path.Join(start, call.path); named != file.resolved && !strings.HasPrefix(named, "/proc/") && !strings.HasPrefix(named, "/dev/") {
		file.named = named
	}
	return file, err
}

// errLongName is an element that no file system takes. A whole path that is too long to be named is another matter:
// that file can be opened.
var errLongName = errors.New("an element of the path is too long")

// walk follows a path. The kernel does it in one step where no link or ".." can mean something else in this process.
type walk struct {
	procfs
	call  name
	dir   int
	rest  string
	links int

	throughProc bool
}

func (w *walk) enter(dir int) {
	if w.dir >= 0 {
		_ = unix.Close(w.dir)
	}
	w.dir = dir
}

func (w *walk) move(dir int, name string) error {
	next, err := unix.Openat(dir, name, pathOnly, 0)
	if err == nil {
		w.enter(next)
	}
	return err
}

func (w *walk) leap(name string, flags uint64) (int, error) {
	fd, err := unix.Openat2(w.dir, name, &unix.OpenHow{Flags: pathOnly | flags, Resolve: unix.RESOLVE_NO_SYMLINKS | unix.RESOLVE_BENEATH})
	if errors.Is(err, unix.ENAMETOOLONG) && len(name) < unix.PathMax {
		err = errLongName
	}
	return fd, err
}

func (w *walk) from(origin string) (target, error) {
	for err := w.move(w.root, origin); ; err = w.step() {
		if err != nil {
			return target{}, err
		}
		if w.rest = strings.TrimLeft(w.rest, "/"); w.rest == "" {
			return w.describe(w.dir)
		}
		switch fd, err := w.leap(w.rest, w.call.flags&unix.O_NOFOLLOW); err {
		case nil:
			return w.existing(fd)
		case unix.ENOENT:
			return w.missing()
		case unix.ELOOP, unix.EXDEV, unix.EAGAIN, unix.ENAMETOOLONG:
		default:
			return target{}, err
		}
	}
}

// existing describes the file that the rest of the path has led to, and closes it.
func (w *walk) existing(fd int) (target, error) {
	defer unix.Close(fd)
	file, err := w.describe(fd)
	if errors.Is(err, unix.ENAMETOOLONG) {
		file.resolved, err = w.nameByParent()
	}
	return file, err
}

func (w *walk) describe(fd int) (file target, err error) {
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return target{}, err
	}
	file.kind, file.nameless, file.identity = stat.Mode&unix.S_IFMT, stat.Nlink == 0, identityOf(&stat)
	if file.kind == unix.S_IFDIR {
		if w.call.flags == oldEntry {
			file.filled, file.born = isFilled(fd), birth(fd)
		}
		file.resolved, err = w.nameOfDir(fd)
	} else {
		file.resolved, err = w.nameOf(fd)
	}
	if file.nameless {
		file.resolved = strings.TrimSuffix(file.resolved, " (deleted)")
	}
	if errors.Is(err, unix.ENAMETOOLONG) && w.call.path == "" {
		return target{}, nil // Only a descriptor is left of its name, and its open has been judged.
	}
	return file, err
}

func (w *walk) missing() (target, error) {
	if w.call.flags&unix.O_CREAT == 0 || strings.HasSuffix(w.rest, "/") {
		return target{}, unix.ENOENT
	}
	name, err := w.nameByParent()
	return target{resolved: name}, err
}

// nameByParent names the end of a rest that holds no link.
func (w *walk) nameByParent() (string, error) {
	parent, base := path.Split(w.rest)
	if parent != "" {
		fd, err := w.leap(parent, 0)
		if err != nil {
			return "", err
		}
		w.enter(fd)
	}
	name, err := w.nameOfDir(w.dir)
	return path.Join(name, base), err
}

// step takes one element of the path.
func (w *walk) step() error {
	element, after, _ := strings.Cut(w.rest, "/")
	tail := w.rest[len(element):]
	w.rest = after
	if element == ".." && w.atRoot() {
		return nil
	}
	link, err := readLink(w.dir, element)
	if errors.Is(err, unix.EINVAL) {
		return w.move(w.dir, element)
	}
	if err != nil {
		return err
	}
	if w.links++; w.links > maxLinks {
		return unix.ELOOP
	}
	inProc, atTop := w.inProcfs()
	w.throughProc = w.throughProc || inProc
	switch {
	case atTop && (element == "self" || element == "thread-self"):
		return w.move(w.root, strconv.Itoa(w.call.thread))
	case inProc && !atTop: // Such a link leads to an open file, whatever its text says.
		return w.move(w.dir, element)
	}
	if w.rest = link + tail; strings.HasPrefix(link, "/") {
		return w.move(w.root, w.call.origin(true))
	}
	return nil
}

func (w *walk) atRoot() bool {
	var here, root unix.Stat_t
	return unix.Fstat(w.dir, &here) == nil && unix.Fstatat(w.root, w.call.origin(true), &root, 0) == nil &&
		here.Dev == root.Dev && here.Ino == root.Ino
}

func (w *walk) inProcfs() (inside, atTop bool) {
	var system unix.Statfs_t
	var dir unix.Stat_t
	inside = unix.Fstatfs(w.dir, &system) == nil && system.Type == unix.PROC_SUPER_MAGIC
	return inside, inside && unix.Fstat(w.dir, &dir) == nil && dir.Ino == procRootInode
}
