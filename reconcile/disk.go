package reconcile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"ssg/internal/atomicfile"
	"ssg/internal/owner"
)

// Disk is every way in which a transaction changes the file system.
type Disk interface {
	// Stage writes a file's new content beside it, ready to replace it in one rename.
	Stage(path string, file *File) (Staged, error)
	Mkdir(path string, dir *File) error
	// Remove deletes a file or an empty directory.
	Remove(path string) error
	// Sync makes the changes to a directory's entries durable.
	Sync(dir string) error
}

// Staged is a written file that has not yet taken its place.
type Staged interface {
	Commit() error
	// Cleanup drops the file unless it was committed.
	Cleanup() error
}

// RealDisk is the machine's file system.
type RealDisk struct{}

// Stage writes and syncs the new content, with the mode, owner and extended attributes that the file is to have.
func (RealDisk) Stage(path string, file *File) (Staged, error) {
	dir, err := makeStagingDir(path)
	if err != nil {
		return nil, err
	}
	if file.Content != nil || file.isLink() {
		return stageStreamed(path, dir, file)
	}
	return atomicfile.Stage(path, dir, atomicfile.File{Data: file.Data, Mode: file.Mode, Owner: (*owner.IDs)(file.Owner), New: file.New})
}

// Mkdir creates a directory with its mode and owner.
func (RealDisk) Mkdir(path string, dir *File) error {
	err := os.Mkdir(path, dir.Mode.Perm())
	if err == nil && dir.Owner != nil {
		err = os.Chown(path, dir.Owner.User, dir.Owner.Group)
	}
	if err == nil && !dir.New {
		err = os.Chmod(path, dir.Mode)
	}
	return err
}

// Remove deletes a file or an empty directory.
func (RealDisk) Remove(path string) error { return os.Remove(path) }

// stagingDir holds the staged files for a directory. It is private, so a config's keys are never
// exposed, and its name is fixed, so the run after a kill knows what to clear away.
func stagingDir(dir string) string { return filepath.Join(dir, ".ssg-staging") }

func makeStagingDir(path string) (string, error) {
	dir := stagingDir(filepath.Dir(path))
	err := os.Mkdir(dir, 0o700)
	if info, statErr := os.Lstat(dir); errors.Is(err, fs.ErrExist) && statErr == nil && info.IsDir() {
		err = nil
	}
	return dir, err
}
