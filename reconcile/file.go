package reconcile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"ssg/internal/locate"
)

const maxFileSize = 64 << 20

// File is the content and the attributes of a file or a directory. A nil *File is "no such file".
type File struct {
	Data    []byte      `json:"data,omitempty"`    // In a Replacement, only a link has any: its target.
	Content *Content    `json:"content,omitempty"` // In a Replacement, a file's data.
	Mode    fs.FileMode `json:"mode"`
	// New means that the umask still applies to Mode.
	New   bool   `json:"new,omitempty"`
	Owner *Owner `json:"owner,omitempty"`
	links uint64
}

// Bytes is the file's Data, or nil for no file.
func (f *File) Bytes() []byte {
	if f == nil {
		return nil
	}
	return f.Data
}

func (f *File) isDir() bool { return f != nil && f.Mode.IsDir() }

func (f *File) isLink() bool { return f != nil && f.Mode&fs.ModeSymlink != 0 }

// Owner is a file's user and group.
type Owner struct {
	User  int `json:"user"`
	Group int `json:"group"`
}

// Digest identifies content.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func sameFile(a, b *File) bool {
	return sameContent(a, b) && (a == nil || a.Mode == b.Mode)
}

func sameContent(a, b *File) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Content != nil && b.Content != nil {
		return a.Content.Digest == b.Content.Digest
	}
	return a.Mode.Type() == b.Mode.Type() && bytes.Equal(a.Data, b.Data)
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// readFile reads a regular file, or the attributes of a directory. It follows no link in the last element.
func readFile(path string) (*File, error) {
	info, err := os.Lstat(path)
	if isMissing(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	file := &File{Mode: info.Mode()}
	file.Owner, file.links = ownerAndLinks(info)
	switch {
	case info.IsDir():
		return file, nil
	case info.Mode()&fs.ModeSymlink != 0: // Callers have followed every link that leads somewhere.
		return nil, fmt.Errorf("%s is part of a loop of links; fix or remove it", path)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; move it away", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than the limit of 64 MiB", path)
	}
	file.Data, err = os.ReadFile(path)
	return file, err
}

// Resolve follows every link in a path, also a link whose target does not exist yet. Writing to the result
// leaves the links in place.
func (v *View) Resolve(path string) string {
	if _, known := v.resolved[path]; !known {
		v.resolved[path] = path // Ends a loop of directory links.
		v.resolved[path] = v.followLinks(path)
	}
	return v.resolved[path]
}

func (v *View) followLinks(path string) string {
	const maxLinks = 40 // Past this it is a loop, which reading then reports.
	for range maxLinks {
		dir := filepath.Dir(path)
		if dir == path {
			break
		}
		realDir := v.Resolve(dir)
		path = filepath.Join(realDir, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if existing, err := filepath.EvalSymlinks(path); err == nil {
			return existing
		}
		path = locate.From(realDir, target)
	}
	return path
}

// nearestExisting finds the closest parent of path that exists.
func nearestExisting(path string) (string, fs.FileInfo, error) {
	for {
		parent := filepath.Dir(path)
		info, err := os.Stat(parent)
		if !isMissing(err) || parent == path {
			return parent, info, err
		}
		path = parent
	}
}

// newFile describes a file that does not exist yet. Under sudo it goes to the owner of its directory.
func newFile(path string, mode fs.FileMode) (*File, error) {
	parent, info, err := nearestExisting(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("cannot create %s: %s is not a directory; move it away", path, parent)
	}
	file := &File{Mode: mode, New: true}
	if owner, _ := ownerAndLinks(info); os.Geteuid() == 0 && owner.User != 0 {
		file.Owner = owner
	}
	return file, nil
}
