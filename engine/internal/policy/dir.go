package policy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// MaxFileSize is the limit for a rule file or a catalog.
const MaxFileSize = 16 << 20

// stamp tells one version of a file from another, without reading it.
type stamp struct {
	regular           bool
	size              int64
	inode             uint64
	modified, changed time.Time
}

// settledBy reports whether any change after now must show in the stamp. One made within the same tick of the
// file system's clock would not, and the coarsest clock, FAT's, ticks every two seconds.
func (s stamp) settledBy(now time.Time) bool { return now.Sub(s.changed) > 3*time.Second }

// openDir gives nil and no error for a missing directory.
func openDir(path string) (*os.File, error) {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil && !isAbsent(path, err) {
		return nil, fmt.Errorf("cannot read the directory: %w", err)
	}
	return dir, nil
}

// namesIn lists the files that end in suffix, without hidden ones such as editors' locks.
func namesIn(dir *os.File, suffix string) ([]string, error) {
	names, err := dir.Readdirnames(0)
	if err != nil {
		return nil, fmt.Errorf("cannot read the directory: %w", err)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' || !strings.EqualFold(filepath.Ext(name), suffix) })
	slices.Sort(names)
	return names, nil
}

// isAbsent tells a path that is not there from a link to nowhere, which may be rules that failed to mount.
func isAbsent(path string, err error) bool {
	if !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	_, err = os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func inDir(dir *os.File, name string) string { return dir.Name() + string(filepath.Separator) + name }

func readAll(file io.Reader, path string, version stamp, buffer []byte) ([]byte, stamp, error) {
	switch {
	case !version.regular:
		return nil, version, fmt.Errorf("%s is not a regular file", path)
	case version.size > MaxFileSize:
		return nil, version, fmt.Errorf("%s is larger than %d MiB", path, MaxFileSize>>20)
	}
	buffer = slices.Grow(buffer[:0], int(version.size))[:version.size]
	if _, err := io.ReadFull(file, buffer); err != nil {
		return nil, version, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return buffer, version, nil
}
