// Package disk is the only way in which the analysis looks at files. It cannot change them.
package disk

import (
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// Disk takes absolute paths with forward slashes.
type Disk interface {
	Lstat(name string) (fs.FileInfo, error)
	Readlink(name string) (string, error)
	// ReadDir returns up to limit entries, in no order. The limit is positive.
	ReadDir(name string, limit int) ([]fs.DirEntry, error)
	// ReadFile returns a regular file whole, or ErrTooLarge if it has more than limit bytes.
	ReadFile(name string, limit int) ([]byte, error)
}

// ErrTooLarge is the error for a file past the limit of ReadFile.
var ErrTooLarge = errors.New("the file is too large")

// Real is this machine's disk.
type Real struct{}

func (Real) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(name) }
func (Real) Readlink(name string) (string, error)   { return os.Readlink(name) }

func (Real) ReadDir(name string, limit int) ([]fs.DirEntry, error) {
	return readDir(machine{}, name, limit)
}

func (Real) ReadFile(name string, limit int) ([]byte, error) { return readFile(machine{}, name, limit) }

// machine opens absolute paths, which os.DirFS refuses.
type machine struct{}

func (machine) Open(name string) (fs.File, error)     { return os.Open(name) }
func (machine) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// In is a disk whose root directory is Root, such as an fstest.MapFS.
type In struct{ Root fs.FS }

// Empty returns a disk without files.
func Empty() Disk { return In{embed.FS{}} }

func (d In) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(d.Root, relative(name)) }
func (d In) Readlink(name string) (string, error)   { return fs.ReadLink(d.Root, relative(name)) }

func (d In) ReadDir(name string, limit int) ([]fs.DirEntry, error) {
	return readDir(d.Root, relative(name), limit)
}

func (d In) ReadFile(name string, limit int) ([]byte, error) {
	return readFile(d.Root, relative(name), limit)
}

func relative(name string) string { return path.Clean("./" + path.Clean("/"+name)) }

// open looks before it opens, since opening a named pipe would wait.
func open(files fs.FS, name string, kind fs.FileMode) (fs.File, error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	if info.Mode().Type()&^fs.ModeIrregular != kind { // Windows calls the files of cloud folders irregular.
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return files.Open(name)
}

func readDir(files fs.FS, name string, limit int) ([]fs.DirEntry, error) {
	dir, err := open(files, name, fs.ModeDir)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.(fs.ReadDirFile).ReadDir(limit)
	if err == io.EOF {
		err = nil
	}
	return entries, err
}

func readFile(files fs.FS, name string, limit int) ([]byte, error) {
	file, err := open(files, name, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, ErrTooLarge
	}
	return content, err
}
