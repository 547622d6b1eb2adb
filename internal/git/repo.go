// Package git reads repositories. It writes nothing, takes none of git's locks, and runs no program that a
// repository or a git config names.
package git

import (
	"os"
	"path/filepath"
	"strings"

	"ssg/internal/locate"
)

// Repo is one work tree of a repository.
type Repo struct {
	Root   string // The top of the work tree.
	Dir    string // Holds its HEAD and index.
	Common string // Holds the objects and branches. All work trees of a repository have the same one.
}

// Find returns the work tree that holds a path, which need not exist. It starts no process.
func Find(path string) (Repo, bool) {
	for dir := filepath.Clean(path); ; dir = filepath.Dir(dir) {
		if repo, ok := At(dir); ok || dir == filepath.Dir(dir) {
			return repo, ok
		}
	}
}

// At returns the work tree whose top is root. It starts no process.
func At(root string) (Repo, bool) {
	dir := filepath.Join(root, ".git")
	info, err := os.Stat(dir)
	if err != nil {
		return Repo{}, false
	}
	if !info.IsDir() { // A linked work tree, or a submodule.
		target, ok := strings.CutPrefix(readSmall(dir), "gitdir: ")
		if !ok {
			return Repo{}, false
		}
		dir = locate.From(root, target)
	}
	if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err != nil {
		return Repo{}, false
	}
	common := locate.From(dir, readSmall(filepath.Join(dir, "commondir")))
	if real, err := filepath.EvalSymlinks(common); err == nil {
		common = real
	}
	return Repo{Root: root, Dir: dir, Common: common}, true
}

// readSmall returns the trimmed text of one of git's own files, or "". A pipe in its place is not waited for.
func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 64<<20 {
		return ""
	}
	data, _ := os.ReadFile(path) // A file that cannot be read says nothing.
	return strings.TrimSpace(string(data))
}
