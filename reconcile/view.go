package reconcile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ssg/plan"
)

// ErrReadOnly marks a file that ssg may not replace.
var ErrReadOnly = errors.New("is read-only")

// View is the disk as it will be after the changes planned so far. Nothing that is done to it reaches the disk.
type View struct {
	State State
	// Applying is set for the plan that will be carried out. Only then is anything compiled.
	Applying bool

	dataDir  string
	public   bool
	address  string // Of the resource being planned.
	files    map[string]*step
	edited   []string // In the order of each file's last edit.
	resolved map[string]string
	discards []func() error
	notices  []plan.Notice
}

func (v *View) open(path string) (*step, error) {
	path = v.Resolve(path)
	if known, ok := v.files[path]; ok {
		return known, nil
	}
	file, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if file != nil && file.Mode.IsDir() {
		return nil, fmt.Errorf("%s is a directory where a file belongs; move it away", path)
	}
	v.files[path] = &step{Path: path, Before: file, After: file}
	return v.files[path], nil
}

// Read returns a file, or nil if there is none. The caller must not change it.
func (v *View) Read(path string) (*File, error) {
	opened, err := v.open(path)
	if err != nil {
		return nil, err
	}
	return opened.After, nil
}

// Peek gives a file's content, or nil where there is none or it cannot be read. The caller must not change it.
func (v *View) Peek(path string) []byte {
	file, _ := v.Read(path)
	return file.Bytes()
}

// Write sets a file's content. An existing file keeps its owner and mode, and only gains mode's execute bits.
func (v *View) Write(path string, data []byte, mode fs.FileMode) error {
	opened, err := v.open(path)
	if err != nil {
		return err
	}
	current := opened.Before
	if current == nil {
		if current, err = newFile(opened.Path, mode); err != nil {
			return err
		}
		current.New = !v.public
	}
	wanted := *current
	wanted.Data = data
	if hasExecuteBits && mode&0o100 > wanted.Mode&0o100 {
		wanted.Mode |= mode & 0o111
	}
	return v.set(opened, &wanted)
}

// Restore gives an existing file an earlier content and mode.
func (v *View) Restore(path string, data []byte, mode fs.FileMode) error {
	opened, err := v.open(path)
	if err != nil {
		return err
	}
	wanted := *opened.After
	wanted.Data, wanted.Mode = data, mode
	return v.set(opened, &wanted)
}

// Remove deletes a file, if there is one.
func (v *View) Remove(path string) error {
	opened, err := v.open(path)
	if err != nil {
		return err
	}
	return v.set(opened, nil)
}

func (v *View) set(opened *step, wanted *File) error {
	if sameFile(opened.After, wanted) {
		return nil
	}
	// A rename asks only the directory, and root is never refused, so the file's own mode needs a look.
	if opened.Before != nil && opened.Before.Mode&0o200 == 0 {
		return fmt.Errorf("%s %w", opened.Path, ErrReadOnly)
	}
	if dir, _, _ := nearestExisting(opened.Path); (v.Applying || !v.public) && !isWritableDir(dir) {
		return fmt.Errorf("cannot change %s: %s %w", opened.Path, dir, ErrReadOnly)
	}
	if opened.Before != nil && opened.Before.links > 1 && wanted != nil {
		v.Notify(plan.Warning, opened.Path+" has other hard links, and they keep the old content", "Link them again, or use symbolic links.")
	}
	opened.After = wanted
	v.edited = append(slices.DeleteFunc(v.edited, func(path string) bool { return path == opened.Path }), opened.Path)
	return nil
}

// List names what a directory holds, sorted. A missing directory holds nothing.
func (v *View) List(dir string) ([]string, error) {
	dir = v.Resolve(dir)
	entries, err := os.ReadDir(dir)
	if err != nil && !isMissing(err) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if opened := v.files[filepath.Join(dir, entry.Name())]; opened == nil || opened.After != nil {
			names = append(names, entry.Name())
		}
	}
	for _, path := range v.edited {
		if opened := v.files[path]; filepath.Dir(path) == dir && opened.Before == nil && opened.After != nil {
			names = append(names, filepath.Base(path))
		}
	}
	slices.Sort(names)
	return names, nil
}

// Record is what the state remembers of a file.
func (v *View) Record(path string) Record { return v.State.Files[v.Resolve(path)] }

// SetRecord replaces what the state remembers of a file.
func (v *View) SetRecord(path string, record Record) {
	if record.isEmpty() {
		delete(v.State.Files, v.Resolve(path))
	} else {
		v.State.Files[v.Resolve(path)] = record
	}
}

// Seen reports whether a resource of this plan has looked at a file.
func (v *View) Seen(path string) bool { return v.files[v.Resolve(path)] != nil }

// AdoptDir counts a directory as created by ssg, so that it goes once it is empty.
func (v *View) AdoptDir(dir string) {
	if dir = v.Resolve(dir); !slices.Contains(v.State.Dirs, dir) {
		v.State.Dirs = append(v.State.Dirs, dir)
	}
}

// Discard deletes an item of the data directory with all that it holds, after the transaction and beyond rollback.
func (v *View) Discard(name string) {
	v.DiscardWith(func() error { return os.RemoveAll(filepath.Join(v.dataDir, name)) })
}

// DiscardWith is Discard for data that shares its files with data that stays.
func (v *View) DiscardWith(remove func() error) { v.discards = append(v.discards, remove) }

// Notify adds a notice about the resource being planned.
func (v *View) Notify(level plan.Level, text, fix string) {
	if !slices.ContainsFunc(v.notices, func(n plan.Notice) bool { return n.Text == text && n.Address == v.address }) {
		v.notices = append(v.notices, plan.Notice{Level: level, Address: v.address, Text: text, Fix: fix})
	}
}
