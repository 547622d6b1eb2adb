// Package atomicfile replaces a file so that a reader sees the old content or the new, and never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"path/filepath"

	"ssg/internal/owner"
)

// File is what a path is to hold.
type File struct {
	Data  []byte
	Mode  fs.FileMode
	Owner *owner.IDs // Nil for this process's user.
	New   bool       // The umask applies to Mode, and there are no attributes to carry over.
}

// Staged is a written file that has not yet taken its place.
type Staged interface {
	Commit() error
	// Cleanup drops the file unless it was committed.
	Cleanup() error
}

// Write replaces one of ssg's own files, which belongs to the owner of its directory even under sudo.
func Write(path string, data []byte, mode fs.FileMode) error {
	staged, err := Stage(path, filepath.Dir(path), File{Data: data, Mode: mode})
	if err != nil {
		return err
	}
	if err := staged.Commit(); err != nil {
		return errors.Join(err, staged.Cleanup())
	}
	owner.Inherit(path)
	return nil
}
