// Package owner keeps what root creates in a user's directory that user's. Else one sudo would lock them out of it.
package owner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// IDs names a user and a group.
type IDs struct{ User, Group int }

// MkdirAll is os.MkdirAll, with Inherit for each directory that it makes.
func MkdirAll(dir string, mode fs.FileMode) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		if err := MkdirAll(filepath.Dir(dir), mode); err != nil {
			return err
		}
		defer Inherit(dir)
	}
	return os.MkdirAll(dir, mode)
}

// Create opens a private file with those flags, and makes it and its directories if they are missing.
func Create(path string, flags int) (*os.File, error) {
	flags |= syscall.O_NONBLOCK // A pipe in its place is not waited for.
	file, err := os.OpenFile(path, flags, 0)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	defer Inherit(path)
	return os.OpenFile(path, flags|os.O_CREATE, 0o600)
}
