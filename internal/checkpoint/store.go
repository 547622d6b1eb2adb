// Package checkpoint saves what a call could destroy, and notes what the call changed.
//
// The store holds content by hash, for all projects together. Each project has a manifest, which is its tree as
// last seen, and a log, with one record before and one after each call. docs/internals/checkpoints.md gives the format.
package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"ssg/internal/config"
	"ssg/internal/filelock"
	"ssg/internal/locate"
	"ssg/internal/owner"
)

// Version is the format version of the store.
const Version = 1

// DirName is the store's name in the user's data directory.
const DirName = "undo"

// Advice tells a model that has noticed its own mistake what to do.
const Advice = "If a call of yours has deleted or overwritten a file by mistake, do not write it again from memory: ssg took a checkpoint first. " +
	"`ssg undo --list` shows the calls that changed files, and `ssg undo ID --dry-run` what would come back. " +
	"Tell the user, and then run `ssg undo ID --yes`, which ssg asks them to approve."

// Store is one user's checkpoints. Making one touches no file.
type Store struct {
	Dir  string
	Home string
	config.Undo
}

// Of returns the store of a user, under the options in force for one project.
func Of(dirs locate.Dirs, options config.Undo) Store {
	home := resolve(dirs.Home)
	return Store{Dir: filepath.Join(home, locate.DataDirName, DirName), Home: home, Undo: options}
}

// Load is Of with the options from the config files. Settings that cannot be read keep their defaults.
func Load(dirs locate.Dirs, project string) Store {
	user, _ := config.Load(dirs.Home) // Judging reports a config's faults.
	own, _ := config.Load(project)
	return Of(dirs, config.EffectiveUndo(user, own))
}

func (s Store) path(names ...string) string {
	return filepath.Join(append([]string{s.Dir}, names...)...)
}

// Object is the file that holds the content with a hash.
func (s Store) Object(hash string) string { return s.path("objects", hash) }

// Holds reports whether the store has a file's content. The size tells an object that a power cut left short.
func (s Store) Holds(file State) bool {
	if len(file.Hash) != 64 {
		return false
	}
	info, err := os.Lstat(s.Object(file.Hash))
	return err == nil && info.Size() == file.Size
}

func (s Store) exists() bool { return stampAt(s.Dir) != 0 }

// enter makes the store if there is none, and locks it. Checkpoints share the lock, and whatever deletes has it alone.
func (s Store) enter(ctx context.Context, mode filelock.Mode) (leave func(), err error) {
	if _, err := os.Lstat(s.path("projects")); err != nil {
		if err := errors.Join(owner.MkdirAll(s.path("objects"), 0o700), owner.MkdirAll(s.path("projects"), 0o700)); err != nil {
			return nil, err
		}
	}
	return filelock.Lock(ctx, s.path("lock"), mode)
}

// replaceFile writes one of the store's files in one rename. The caller has made room for both versions.
func (s Store) replaceFile(path string, data []byte) error {
	temp, err := s.createTemp()
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // Else tidying does.
	}
	return err
}

func (s Store) createTemp() (*os.File, error) {
	temp, err := os.CreateTemp(s.path("objects"), "tmp-")
	if err == nil {
		owner.Inherit(temp.Name())
	}
	return temp, err
}

func (s Store) appendFile(path string, data []byte) error {
	file, err := owner.Create(path, os.O_WRONLY|os.O_APPEND|noFollow)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Within reports whether path is dir or lies below it. Both are clean.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// resolve follows every link in a path, also where its end does not exist.
func resolve(path string) string {
	for range 40 {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real
		}
		path = resolveParent(path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		if info, err := os.Stat(path); info == nil && !isMissing(err) { // A loop.
			break
		}
		path = target
	}
	return filepath.Clean(path)
}

// resolveParent follows every link in an absolute path, except in its last element.
func resolveParent(path string) string {
	dir, base := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if base == "" || dir == "" {
		return filepath.Clean(path)
	}
	return filepath.Join(resolve(dir), base)
}
