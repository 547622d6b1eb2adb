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

// Disk takes absolute paths with forward slashes. The zero value is this machine's.
type Disk struct {
	Root fs.FS // Stands in for the root directory, as an fstest.MapFS can.
}

// Empty returns a disk without files.
func Empty() Disk { return Disk{embed.FS{}} }

// ErrTooLarge is the error for a file past the limit of ReadFile.
var ErrTooLarge = errors.New("the file is too large")

// machine opens absolute paths, which os.DirFS refuses.
type machine struct{}

func (machine) Open(name string) (fs.File, error)      { return os.Open(name) }
func (machine) Stat(name string) (fs.FileInfo, error)  { return os.Stat(name) }
func (machine) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(name) }
func (machine) ReadLink(name string) (string, error)   { return os.Readlink(name) }

// at returns the file system, and a path as that spells it.
func (d Disk) at(name string) (fs.FS, string) {
	if d.Root == nil {
		return machine{}, name
	}
	return d.Root, path.Clean("./" + path.Clean("/"+name))
}

func (d Disk) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(d.at(name)) }
func (d Disk) Readlink(name string) (string, error)   { return fs.ReadLink(d.at(name)) }

// open looks before it opens, since opening a named pipe would wait.
func (d Disk) open(name string, kind fs.FileMode) (fs.File, error) {
	files, name := d.at(name)
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	}
	if info.Mode().Type()&^fs.ModeIrregular != kind { // Windows calls the files of cloud folders irregular.
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return files.Open(name)
}

// ReadDir returns up to limit entries, in no order. The limit is positive.
func (d Disk) ReadDir(name string, limit int) ([]fs.DirEntry, error) {
	dir, err := d.open(name, fs.ModeDir)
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

// ReadFile returns a regular file whole, or ErrTooLarge if it has more than limit bytes.
func (d Disk) ReadFile(name string, limit int) ([]byte, error) {
	file, err := d.open(name, 0)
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
