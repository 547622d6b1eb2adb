//go:build amd64 || arm64

package supervisor

import "golang.org/x/sys/unix"

// Only x86-64 has these calls. The filter holds nothing under their numbers on aarch64.
const (
	sysOpen    = 2
	sysRename  = 82
	sysRmdir   = 84
	sysCreat   = 85
	sysLink    = 86
	sysUnlink  = 87
	sysSymlink = 88
)

type operation int

const (
	opOpen operation = iota
	opUnlink
	opRmdir
	opRename
	opExchange
	opLink
	opSymlink
	opTruncate
	opExec
)

// call is any held system call. Two are equal if they do the same.
type call struct {
	operation operation
	file      name
	to        name   // The new name of a rename or a hard link.
	arguments uint64 // The address of an exec's argv.
	trial     bool   // It only asks what would happen.
}

// name is how a call names a file, in the terms of openat2.
type name struct {
	thread int
	dir    int
	path   string
	flags  uint64
	inRoot bool // The directory stands in for the root.
	orDir  bool // An empty path stands for the descriptor itself.
}

const (
	workingDir = 1<<64 + unix.AT_FDCWD // As a register holds it.
	// The flags of a name that a call removes, of one that it makes, and of one that it makes or replaces.
	oldEntry = unix.O_NOFOLLOW
	newEntry = unix.O_NOFOLLOW | unix.O_CREAT | unix.O_EXCL
	anyEntry = unix.O_NOFOLLOW | unix.O_CREAT
)

// readCall takes a call's arguments from its registers and its memory.
func readCall(held *notification, m *memory) call {
	a := held.args
	at := func(dir, address, flags uint64) name {
		return name{thread: m.thread, dir: int(int32(dir)), path: m.path(address), flags: flags}
	}
	switch held.call {
	case sysOpen:
		return call{file: at(workingDir, a[0], a[1])}
	case sysCreat:
		return call{file: at(workingDir, a[0], unix.O_WRONLY|unix.O_CREAT|unix.O_TRUNC)}
	case unix.SYS_OPENAT:
		return call{file: at(a[0], a[1], a[2])}
	case unix.SYS_OPENAT2:
		file := at(a[0], a[1], m.word(a[2]))
		file.inRoot = m.word(a[2]+16)&unix.RESOLVE_IN_ROOT != 0
		return call{file: file}

	case sysUnlink:
		return call{operation: opUnlink, file: at(workingDir, a[0], oldEntry)}
	case sysRmdir:
		return call{operation: opRmdir, file: at(workingDir, a[0], oldEntry)}
	case unix.SYS_UNLINKAT:
		if a[2]&unix.AT_REMOVEDIR != 0 {
			return call{operation: opRmdir, file: at(a[0], a[1], oldEntry)}
		}
		return call{operation: opUnlink, file: at(a[0], a[1], oldEntry)}

	case sysRename:
		return call{operation: opRename, file: at(workingDir, a[0], oldEntry), to: at(workingDir, a[1], anyEntry)}
	case unix.SYS_RENAMEAT:
		return call{operation: opRename, file: at(a[0], a[1], oldEntry), to: at(a[2], a[3], anyEntry)}
	case unix.SYS_RENAMEAT2:
		rename := call{operation: opRename, file: at(a[0], a[1], oldEntry), to: at(a[2], a[3], anyEntry)}
		if a[4]&unix.RENAME_EXCHANGE != 0 {
			rename.operation, rename.to.flags = opExchange, oldEntry
		} else if a[4]&unix.RENAME_NOREPLACE != 0 {
			rename.to.flags = newEntry
		}
		return rename

	case sysLink:
		return call{operation: opLink, file: at(workingDir, a[0], oldEntry), to: at(workingDir, a[1], newEntry)}
	case unix.SYS_LINKAT:
		link := call{operation: opLink, file: at(a[0], a[1], oldEntry), to: at(a[2], a[3], newEntry)}
		if link.file.orDir = a[4]&unix.AT_EMPTY_PATH != 0; a[4]&unix.AT_SYMLINK_FOLLOW != 0 {
			link.file.flags = 0
		}
		return link
	case sysSymlink:
		return call{operation: opSymlink, file: at(workingDir, a[1], newEntry)}
	case unix.SYS_SYMLINKAT:
		return call{operation: opSymlink, file: at(a[1], a[2], newEntry)}

	case unix.SYS_TRUNCATE:
		return call{operation: opTruncate, file: at(workingDir, a[0], 0)}
	case unix.SYS_FTRUNCATE:
		return call{operation: opTruncate, file: name{thread: m.thread, dir: int(int32(a[0])), orDir: true}}

	case unix.SYS_EXECVE:
		return call{operation: opExec, file: at(workingDir, a[0], 0), arguments: a[1]}
	case unix.SYS_EXECVEAT:
		exec := call{operation: opExec, file: at(a[0], a[1], 0), arguments: a[2]}
		exec.file.orDir = a[4]&unix.AT_EMPTY_PATH != 0
		return exec
	}
	m.errno = unix.ENOSYS // The filter is of a later ssg.
	return call{}
}
