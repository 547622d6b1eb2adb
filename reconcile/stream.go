package reconcile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"ssg/internal/atomicfile"
)

// Content is a file's data where it is not held in memory.
type Content struct {
	Digest string `json:"digest"`
	// Source is a file with that data. What is replaced must have one, since the journal only names it.
	Source string `json:"source,omitempty"`
	// Write, if set, is used in place of Source.
	Write func(io.Writer) error `json:"-"`
}

// writeTo fails unless what it wrote has the digest.
func (c *Content) writeTo(out io.Writer) error {
	write := c.Write
	if write == nil {
		write = func(out io.Writer) error { return copyFile(out, c.Source) }
	}
	sum := sha256.New()
	if err := write(io.MultiWriter(out, sum)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != c.Digest {
		return errors.New("its saved copy is damaged")
	}
	return nil
}

func copyFile(out io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(out, file)
	return err
}

// isLost reports whether a file's Source is gone, so that the file itself may be the only copy.
func (f *File) isLost() bool {
	return f != nil && f.Content != nil && f.Content.Source != "" && !exists(f.Content.Source)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isDirect reports whether a path's parents are all directories, with no link among them.
func isDirect(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// readExact is readFile for a Replacement. What lies behind a link is not at the path.
func readExact(path string) (*File, error) {
	info, err := os.Lstat(path)
	if isMissing(err) || !isDirect(path) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	file := &File{Mode: info.Mode()}
	switch {
	case file.isLink():
		target, err := os.Readlink(path)
		return &File{Mode: os.ModeSymlink, Data: []byte(target)}, err
	case file.Mode.IsRegular():
		sum := sha256.New()
		err = copyFile(sum, path)
		file.Content = &Content{Digest: hex.EncodeToString(sum.Sum(nil))}
	}
	return file, err
}

// streamed is a staged file that is closed, so that there can be any number of them, and not yet synced.
type streamed struct {
	temp, path string
	file       *File
	synced     bool
}

func stageStreamed(path, dir string, file *File) (Staged, error) {
	temp, err := os.CreateTemp(dir, "")
	if err != nil {
		return nil, err
	}
	staged := &streamed{temp: temp.Name(), path: path, file: file, synced: file.isLink()}
	if !file.isLink() {
		err = file.Content.writeTo(temp)
	}
	if err = errors.Join(err, temp.Close()); err == nil && file.isLink() {
		if err = os.Remove(staged.temp); err == nil {
			err = os.Symlink(string(file.Data), staged.temp)
		}
	}
	if err == nil && file.Owner != nil {
		_ = os.Lchown(staged.temp, file.Owner.User, file.Owner.Group) // Some file systems have no owners.
	}
	if err != nil {
		return nil, errors.Join(err, staged.Cleanup())
	}
	return staged, nil
}

func (s *streamed) Commit() error {
	if s.file.isLink() {
		return os.Rename(s.temp, s.path)
	}
	if !s.synced {
		if err := syncFile(s.temp); err != nil {
			return err
		}
	}
	return atomicfile.Replace(s.temp, s.path, s.file.Mode)
}

func (s *streamed) Cleanup() error {
	if err := os.Remove(s.temp); !isMissing(err) {
		return err
	}
	return nil
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// syncAhead makes durable the staged files, and the copies of what is about to go. Asked for many at once, a
// file system does them together.
func syncAhead(steps []step, staged []Staged) error {
	var paths []string
	for i, next := range steps {
		if file, ok := staged[i].(*streamed); ok && !file.synced {
			paths, file.synced = append(paths, file.temp), true
		}
		if next.Before != nil && next.Before.Content != nil {
			paths = append(paths, next.Before.Content.Source)
		}
	}
	const workers = 16
	var errs [workers]error
	var running sync.WaitGroup
	for worker := range min(workers, len(paths)) {
		running.Go(func() {
			for i := worker; i < len(paths) && errs[worker] == nil; i += workers {
				if err := syncFile(paths[i]); err != nil {
					errs[worker] = fmt.Errorf("writing to the disk: %w", err)
				}
			}
		})
	}
	running.Wait()
	return errors.Join(errs[:]...)
}
