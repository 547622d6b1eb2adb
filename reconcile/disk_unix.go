//go:build unix

package reconcile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

const hasExecuteBits = true

// Sync makes the changes to a directory's entries durable.
func (RealDisk) Sync(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	// Some network and FUSE file systems cannot sync a directory.
	if err := file.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

func ownerAndLinks(info fs.FileInfo) (*Owner, uint64) {
	stat := info.Sys().(*syscall.Stat_t)
	return &Owner{int(stat.Uid), int(stat.Gid)}, uint64(stat.Nlink) //nolint:unconvert // Narrower on some systems.
}

func isWritableDir(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o222 != 0 && unix.Access(dir, unix.W_OK) == nil
}

// newLock locks the home directory itself, so there is no lock file to leave behind or to race on.
func newLock(home string) *flock.Flock { return flock.New(home, flock.SetFlag(os.O_RDONLY)) }
