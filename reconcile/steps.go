package reconcile

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// step takes one file or directory from what was seen to what is wanted.
type step struct {
	Path   string `json:"path"`
	Before *File  `json:"before"`
	After  *File  `json:"after"`
	// Exact is set on the step of a Replacement. It is the path again, as bytes, since a name need not be UTF-8.
	Exact []byte `json:"exact,omitempty"`
}

func (s step) read() (*File, error) {
	if s.Exact != nil {
		return readExact(s.Path)
	}
	return readFile(s.Path)
}

// holds reports whether current is one side of the step. The mode counts only where nothing else tells the sides
// apart, because the umask has a say in that of a new file.
func (s step) holds(current, side *File) bool {
	if s.Exact != nil && sameContent(s.Before, s.After) {
		return sameFile(current, side)
	}
	return sameContent(current, side)
}

func (s step) setsMode() bool { return s.Before.isDir() && s.After.isDir() }

func (s step) isDir() bool { return s.Before.isDir() || s.After.isDir() }

func (s step) writesFile() bool { return s.After != nil && !s.isDir() }

// steps turns the view's edits into disk operations: new directories, files, emptied directories, then the state.
// The data directory is not among them, since it has to exist before the journal does.
func (v *View) steps() ([]step, error) {
	created, err := v.dirsToCreate()
	if err != nil {
		return nil, err
	}
	steps := slices.Concat(created, v.fileSteps(v.edited))
	emptied, err := v.dirsToRemove()
	if err != nil {
		return nil, err
	}
	if err := v.saveState(); err != nil {
		return nil, err
	}
	return slices.Concat(steps, emptied, v.fileSteps([]string{v.Resolve(v.statePath())})), nil
}

func (v *View) fileSteps(paths []string) []step {
	var steps []step
	for _, path := range paths {
		if opened := v.files[path]; !sameFile(opened.Before, opened.After) {
			steps = append(steps, *opened)
		}
	}
	return steps
}

func (v *View) dirsToCreate() ([]step, error) {
	missing := map[string]bool{}
	for _, edit := range v.fileSteps(v.edited) {
		existing, _, _ := nearestExisting(edit.Path)
		for dir := filepath.Dir(edit.Path); dir != existing && dir != v.dataDir; dir = filepath.Dir(dir) {
			missing[dir] = true
		}
	}
	var steps []step
	for _, dir := range slices.Sorted(maps.Keys(missing)) {
		file, err := newFile(dir, fs.ModeDir|0o755)
		if err != nil {
			return nil, err
		}
		file.New = !v.public
		steps = append(steps, step{Path: dir, After: file})
		v.AdoptDir(dir)
	}
	return steps, nil
}

// dirsToRemove finds the directories that ssg created, that this plan is about, and that end up empty.
func (v *View) dirsToRemove() ([]step, error) {
	var steps []step
	gone := map[string]bool{}
	slices.Sort(v.State.Dirs)
	for _, dir := range slices.Backward(v.State.Dirs) {
		if !v.vacates(dir) {
			continue
		}
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() {
			gone[dir] = true
			continue
		}
		names, err := v.List(dir)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(names, func(name string) bool { return !gone[filepath.Join(dir, name)] }) {
			owner, _ := ownerAndLinks(info)
			steps = append(steps, step{Path: dir, Before: &File{Mode: info.Mode(), Owner: owner}})
			gone[dir] = true
		}
	}
	v.State.Dirs = slices.DeleteFunc(v.State.Dirs, func(dir string) bool { return gone[dir] })
	return steps, nil
}

// vacates reports whether the plan looked at files below dir, and leaves none of them.
func (v *View) vacates(dir string) bool {
	prefix, looked := dir+string(filepath.Separator), false
	for path, opened := range v.files {
		if strings.HasPrefix(path, prefix) {
			if opened.After != nil {
				return false
			}
			looked = true
		}
	}
	return looked
}
