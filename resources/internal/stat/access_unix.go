//go:build unix

package stat

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Replaceable says how somebody other than root can change what a path leads to, or "". What does not exist is
// judged by the directory in which it would be made.
func Replaceable(path string) string {
	top, err := os.Stat("/")
	if err != nil {
		return err.Error()
	}
	root := top.Sys().(*syscall.Stat_t) // In a user namespace, the machine's root has another number.
	return along(path, func(name string, info fs.FileInfo, below int) string {
		owner, mode := info.Sys().(*syscall.Stat_t), info.Mode()
		switch {
		case owner.Uid != 0 && owner.Uid != root.Uid:
			return fmt.Sprintf("%s belongs to user %d", name, owner.Uid)
		case mode&fs.ModeSymlink != 0, mode&fs.ModeSticky != 0 && below > 1: // Nobody else can move root's directory in /tmp.
		case mode&0o002 != 0:
			return "everybody can write to " + name
		case mode&0o020 != 0 && owner.Gid != 0:
			return fmt.Sprintf("group %d can write to %s", owner.Gid, name)
		}
		return ""
	})
}

// Closed says what keeps users from reading a file, or from running a program, or "".
func Closed(path string, program bool) string {
	return along(path, func(name string, info fs.FileInfo, below int) string {
		needed := fs.FileMode(0o004)
		if below > 0 || program {
			needed = 0o001
		}
		if info.Mode()&fs.ModeSymlink == 0 && info.Mode()&needed == 0 {
			return fmt.Sprintf("%s has the mode %04o", name, info.Mode().Perm())
		}
		return ""
	})
}

// along shows fault all that the system passes on its way to a path, each with the number of elements still to come,
// and returns the first answer.
func along(path string, fault func(name string, info fs.FileInfo, below int) string) string {
	const maxSteps = 1000 // Past this it is a loop of links.
	dir, rest := "/", strings.Split(filepath.Clean(path), "/")
	for range maxSteps {
		if len(rest) == 0 {
			return ""
		}
		name := filepath.Join(dir, rest[0])
		info, err := os.Lstat(name)
		if rest = rest[1:]; err != nil {
			return ""
		}
		if answer := fault(name, info, len(rest)); answer != "" {
			return answer
		}
		if target, err := os.Readlink(name); err == nil {
			rest = append(strings.Split(target, "/"), rest...)
			if filepath.IsAbs(target) {
				dir = "/"
			}
		} else {
			dir = name
		}
	}
	return path + " is a loop of links"
}
