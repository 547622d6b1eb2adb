package checkpoint

import "golang.org/x/sys/unix"

// identity stays the same when a directory is renamed. The time of birth tells it from a later one that got
// its inode; where that is not kept, the identity is 0.
func identity(dir string) uint64 {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, dir, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return mix(stat.Ino, uint64(stat.Btime.Sec), uint64(stat.Btime.Nsec))
}
