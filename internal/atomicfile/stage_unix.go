//go:build unix

package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

type pendingFile struct{ *renameio.PendingFile }

// Stage writes and syncs the new content in dir, with the mode, owner and extended attributes that the file is to have.
func Stage(path, dir string, file File) (Staged, error) {
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(file.Mode.Perm()))
	if err != nil {
		return nil, err
	}
	_, err = pending.Write(file.Data)
	if err == nil && file.Owner != nil {
		if err = pending.Chown(file.Owner.User, file.Owner.Group); err != nil {
			err = fmt.Errorf("cannot keep its owner; run ssg as that user: %w", err)
		}
	}
	if err == nil && !file.New {
		copyAttributes(path, pending.Name())
		err = pending.Chmod(file.Mode)
	}
	if err == nil {
		err = pending.Sync()
	}
	if err != nil {
		return nil, errors.Join(err, pending.Cleanup())
	}
	return pendingFile{pending}, nil
}

func (p pendingFile) Commit() error {
	err := p.CloseAtomicallyReplace()
	if errors.Is(err, syscall.EBUSY) {
		return fmt.Errorf("the file is a mount point, so it cannot be replaced atomically; mount its directory instead: %w", err)
	}
	return err
}

// Replace puts a file that the caller has written and synced in the place of path, with that one's extended attributes.
func Replace(temp, path string, mode fs.FileMode) error {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		copyAttributes(path, temp)
	}
	if err := os.Chmod(temp, mode); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// copyAttributes carries ACLs and labels over. Many file systems have none, and some only root may set.
func copyAttributes(from, to string) {
	buffer := make([]byte, 64<<10)
	size, _ := unix.Listxattr(from, buffer)
	for name := range strings.SplitSeq(string(buffer[:max(size, 0)]), "\x00") {
		if size, err := unix.Getxattr(from, name, buffer); err == nil {
			_ = unix.Setxattr(to, name, buffer[:size], 0)
		}
	}
}
