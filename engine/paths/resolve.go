package paths

import (
	"io/fs"
	"strings"
)

// maxLinks is where Linux gives up on a chain of links.
const maxLinks = 40

// Stat describes the file that an absolute path leads to.
func (l *Layout) Stat(name string) (fs.FileInfo, error) {
	info, err := l.Disk.Lstat(name)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		name, _ = l.Resolve(name, true)
		return l.Disk.Lstat(name)
	}
	return info, err
}

// Resolve follows the symbolic links in an absolute path as the kernel would, also where the target does not exist
// yet. It follows a link in the last element only if last is set, and reports whether the result is a directory.
func (l *Layout) Resolve(name string, last bool) (resolved string, isDir bool) {
	s, files := l.System, l.Disk
	done, rest := s.splitRoot(name)
	for links := 0; rest != ""; {
		element, after, more := strings.Cut(rest, "/")
		next := s.Clean(s.Join(done, "./"+element))
		info, err := files.Lstat(next)
		if err != nil || strings.HasPrefix(next, "/proc/") { // What /proc shows us is not what it shows the caller.
			return s.Clean(next + "/" + after), false
		}
		rest, isDir = after, info.IsDir()
		if info.Mode()&fs.ModeSymlink != 0 && (more || last) && links < maxLinks {
			if target, err := files.Readlink(next); err == nil {
				links++
				done, rest = s.splitRoot(s.Join(done, target))
				if more {
					rest += "/" + after
				}
				continue
			}
		}
		done = next
	}
	return done, isDir
}

func (s System) splitRoot(name string) (root, rest string) {
	if s == Windows && HasDrive(name) {
		return name[:2] + "/", strings.TrimPrefix(name[2:], "/")
	}
	return "/", strings.TrimPrefix(name, "/")
}
