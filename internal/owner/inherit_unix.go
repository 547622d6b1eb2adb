//go:build unix

package owner

import (
	"os"
	"path/filepath"
	"syscall"
)

// Inherit gives what root has just made to the owner of its directory. Where that fails, as on a file system without
// owners, the file is still good for this run.
func Inherit(path string) {
	if os.Geteuid() != 0 {
		return
	}
	dir, err := os.OpenRoot(filepath.Dir(path)) // Held open, so that no swapped link leads root elsewhere.
	if err != nil {
		return
	}
	defer dir.Close()
	if info, err := dir.Stat("."); err == nil {
		ids := info.Sys().(*syscall.Stat_t)
		_ = dir.Lchown(filepath.Base(path), int(ids.Uid), int(ids.Gid))
	}
}
