package checkpoint

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

const noFollow = 0

type directory struct{ path string }

func openDirectory(path string) (directory, status, error) {
	seen, err := lstat(path)
	if err == nil && seen.kind != Dir {
		err = syscall.ENOTDIR
	}
	return directory{path}, seen, err
}

func (directory) close() {}

func (d directory) names() ([]string, error) {
	dir, err := os.Open(d.path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

func (d directory) lstat(name string) (status, error) { return lstat(filepath.Join(d.path, name)) }

func lstat(path string) (status, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return status{}, err
	}
	seen := status{kind: Special, mode: info.Mode().Perm(), size: info.Size(), changed: info.ModTime().UnixNano()}
	switch info.Mode().Type() {
	case 0:
		seen.kind = File
	case fs.ModeDir:
		seen.kind = Dir
	case fs.ModeSymlink:
		seen.kind = Link
	}
	seen.stamp = mix(birth(info), uint64(seen.size), uint64(info.Mode()), uint64(seen.changed))
	if seen.kind == File { // With no inode in it, the stamp of two unpacked files could be the same.
		seen.stamp = mix(seen.stamp, mixText(path))
	}
	return seen, nil
}

func birth(info fs.FileInfo) uint64 {
	return uint64(info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
}

// identity stays the same when a directory is renamed.
func identity(dir string) uint64 {
	info, err := os.Stat(dir)
	if err != nil {
		return 0
	}
	return birth(info)
}

func openFile(path string) (*os.File, error) { return os.Open(path) }

func diskSpace(dir string) (free, total int64, err error) {
	var available, all uint64
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &available, &all, nil)
	}
	return int64(available), int64(all), err
}
