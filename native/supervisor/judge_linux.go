//go:build amd64 || arm64

package supervisor

import (
	"cmp"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// permitted judges a file operation. One that fails by itself passes, so that the program sees its own error.
func (f *filter) permitted(w *worker, c call) bool {
	if c.operation == opOpen && c.file.flags&(unix.O_PATH|unix.O_DIRECTORY) != 0 && c.file.flags&(unix.O_PATH|unix.O_CREAT) != unix.O_CREAT {
		return true // It gives no access to a file's content.
	}
	if c.operation != opOpen && c.operation != opTruncate {
		c.file.path, c.to.path = entryPath(c.file.path), entryPath(c.to.path)
	}
	file, err := w.recent.locate(f.proc, c.file)
	if err != nil || !file.matters(c) {
		return err == nil
	}
	use := Open{Write: true, Program: w.recent.program, Trial: c.trial, Creates: file.kind == 0}
	switch c.operation {
	case opOpen:
		access, read := c.file.flags&unix.O_ACCMODE, use
		read.Write = false
		return (use.Creates || access == unix.O_WRONLY || f.ask(read, file, target{})) &&
			(!use.Creates && access == unix.O_RDONLY && c.file.flags&unix.O_TRUNC == 0 || f.ask(use, file, target{}))
	case opUnlink:
		use.Operation = "unlink"
	case opRmdir:
		use.Operation, use.New = "rmdir", file.born >= f.began.Nano()
	case opSymlink:
		use.Operation = "link-to"
	case opTruncate:
		use.Operation = "truncate"
	default:
		return f.permitsNewName(c, use, file)
	}
	return f.ask(use, file, target{})
}

func (f *filter) permitsNewName(c call, use Open, file target) bool {
	to, err := f.proc.locate(c.to)
	if err != nil || to.resolved == "" || to.kind != 0 && c.to.flags == newEntry {
		return err == nil
	}
	use.Operation, use.Creates = "rename", to.kind == 0
	use.New = file.kind == unix.S_IFDIR && file.born >= f.began.Nano()
	switch {
	case c.operation == opLink && file.nameless: // It is from O_TMPFILE.
		use.Operation = "link-to"
		return f.ask(use, to, target{})
	case c.operation == opLink:
		use.Operation = "link"
	case c.operation == opExchange && !f.ask(use, to, file):
		return false
	}
	return f.ask(use, file, to)
}

// ask puts a use to the rules as it resolves, and again as it was spelt if that differs.
func (f *filter) ask(use Open, file, to target) bool {
	if use.Path, use.To = file.resolved, to.resolved; !f.permits(use) {
		return false
	}
	use.Path, use.To = cmp.Or(file.named, file.resolved), cmp.Or(to.named, to.resolved)
	return file.named == "" && to.named == "" || f.permits(use)
}

// entryPath drops the slashes after a directory's name, with which rename and rmdir mean the same entry.
func entryPath(name string) string { return cmp.Or(strings.TrimRight(name, "/"), name) }

// matters leaves out calls that fail by themselves, opens of directories, and the kernel's own files.
func (t target) matters(c call) bool {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	under := func(dir string) bool { return strings.HasPrefix(t.resolved, dir) }
	if !under("/") || t.kind != 0 && c.file.flags&exclusive == exclusive && t.kind != unix.S_IFBLK {
		return false
	}
	switch isDir := t.kind == unix.S_IFDIR; c.operation {
	case opUnlink, opLink:
		return !isDir
	case opRmdir:
		return isDir && !t.filled
	case opTruncate:
		return t.kind == unix.S_IFREG && !t.nameless
	case opRename, opExchange, opSymlink:
		return true
	}
	switch t.kind {
	case unix.S_IFDIR, unix.S_IFCHR, unix.S_IFSOCK, unix.S_IFLNK:
		return false
	case unix.S_IFBLK:
		return true
	}
	return !under("/proc/") && !under("/sys/") && (!under("/dev/") || under("/dev/shm/"))
}

func (f *filter) judgeExec(w *worker, c call) unix.Errno {
	if f.starts == nil {
		return 0
	}
	file, err := w.recent.locate(f.proc, c.file)
	if err != nil {
		return unix.EACCES
	}
	if file.kind != unix.S_IFREG {
		return 0 // Most are tries along PATH.
	}
	words := w.memory.arguments(c.arguments)
	if w.memory.errno != 0 {
		return w.memory.errno
	}
	// The first argument is only what the program is told that it is called.
	if program := cmp.Or(c.file.path, file.resolved); len(words) == 0 {
		words = []string{program}
	} else if path.Base(words[0]) != path.Base(program) {
		words[0] = program
	}
	dir, err := f.proc.directory(name{thread: c.file.thread, dir: unix.AT_FDCWD}.origin(false))
	if err != nil {
		dir = "/" // It has been deleted.
	}
	if !f.starts(words, dir) {
		return unix.EACCES
	}
	return 0
}
