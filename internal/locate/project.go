package locate

import (
	"iter"
	"os"
	"path/filepath"
)

// Project finds the project whose rules govern a workspace: the nearest directory with .sigmashake, else the
// git root, else the workspace. It returns "" for the home directory and the file system's root.
func (d Dirs) Project(workspace string) string {
	gitRoot := ""
	for dir := range d.candidates(workspace) {
		if HasData(dir) {
			return dir
		}
		if gitRoot == "" && HasGit(dir) {
			gitRoot = dir
		}
	}
	if gitRoot != "" {
		return gitRoot
	}
	return d.itself(workspace)
}

// InstallRoot finds the directory that init and uninstall work on: the nearest one with .sigmashake, never
// above the git root, else start. It returns "" for the home directory and the file system's root.
func (d Dirs) InstallRoot(start string) string {
	for dir := range d.candidates(start) {
		if HasData(dir) {
			return dir
		}
		if HasGit(dir) {
			break
		}
	}
	return d.itself(start)
}

// candidates yields start and its parents, nearest first, up to but without the home directory or the root.
func (d Dirs) candidates(start string) iter.Seq[string] {
	return func(yield func(string) bool) {
		home, _ := os.Stat(d.Home) // A missing home is still recognised by name.
		for dir := filepath.Clean(start); dir != filepath.Dir(dir) && dir != d.Home; dir = filepath.Dir(dir) {
			if info, _ := os.Stat(dir); os.SameFile(info, home) || !yield(dir) {
				return
			}
		}
	}
}

func (d Dirs) itself(dir string) string {
	for first := range d.candidates(dir) {
		return first
	}
	return ""
}

// HasData reports whether a directory has .sigmashake.
func HasData(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, DataDirName))
	return err == nil && info.IsDir()
}

// HasGit reports whether a directory is a git root. As for git, a .git directory without HEAD makes none: Codex's
// sandbox puts an empty one in /tmp.
func HasGit(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err == nil && info.IsDir() {
		_, err = os.Lstat(filepath.Join(dir, ".git", "HEAD"))
	}
	return err == nil
}

// From follows a chain of paths, each of which is empty, absolute or relative to the one before.
func From(dir string, steps ...string) string {
	for _, step := range steps {
		if filepath.IsAbs(step) {
			dir = ""
		}
		dir = filepath.Join(dir, step)
	}
	return filepath.Clean(dir)
}
