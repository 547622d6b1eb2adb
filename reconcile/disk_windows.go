package reconcile

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const hasExecuteBits = false

// Sync does nothing: Windows cannot flush a directory, and NTFS journals its renames.
func (RealDisk) Sync(string) error { return nil }

func ownerAndLinks(fs.FileInfo) (*Owner, uint64) { return nil, 1 }

// isWritableDir cannot tell without reading ACLs. A refusal shows at staging, before any file is replaced.
func isWritableDir(string) bool { return true }

// newLock uses a file, since Windows cannot lock a directory. The temp directory is the user's own.
func newLock(string) *flock.Flock { return flock.New(filepath.Join(os.TempDir(), "ssg.lock")) }
