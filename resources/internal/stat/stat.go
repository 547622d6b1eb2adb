// Package stat answers yes-or-no questions about paths. What cannot be found out is a no.
package stat

import (
	"os"
	"path/filepath"
)

// Exists counts a dangling link too.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsLink reports whether the last element is a link.
func IsLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// IsSame reports whether two paths lead to one file.
func IsSame(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// IsBelow reports whether path is dir or lies in it.
func IsBelow(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
