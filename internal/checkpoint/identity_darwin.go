package checkpoint

import "golang.org/x/sys/unix"

// identity stays the same when a directory is renamed. The time of birth tells it from a later one that got its inode.
func identity(dir string) uint64 {
	var stat unix.Stat_t
	if unix.Stat(dir, &stat) != nil {
		return 0
	}
	return mix(stat.Ino, uint64(stat.Btim.Nano()))
}
