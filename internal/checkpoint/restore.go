package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ssg/internal/filelock"
	"ssg/internal/git"
)

// surveyExactly looks at paths and at nothing below them. A path that leads through a link counts as absent.
func (p Project) surveyExactly(paths []string) snapshot {
	found := snapshot{}
	direct := map[string]bool{}
	for _, path := range paths {
		state := State{}
		if seen, err := lstat(path); err != nil {
			state = stateAfter(err)
		} else if isDirect(path, direct) {
			state = p.stateOf(path, seen, State{}, p.omitsNamed)
		}
		found[path] = &state
	}
	found.dropOtherSpellings()
	return found
}

// dropOtherSpellings is for file systems that ignore case. After "mv a A" both names lead to the file, and
// removing A as the call's would remove a.
func (s snapshot) dropOtherSpellings() {
	spellings := map[string]int{}
	for path, state := range s {
		if state.Kind != Absent {
			spellings[strings.ToLower(path)]++
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s)) {
		if spellings[strings.ToLower(path)] < 2 {
			continue
		}
		entries, err := os.ReadDir(filepath.Dir(path))
		listed := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == filepath.Base(path) })
		if parent := s[filepath.Dir(path)]; err == nil && !listed || parent != nil && parent.Kind == Absent {
			*s[path] = State{}
		}
	}
}

// Look returns what stands at each path now, with the hash of each file that could be saved.
func (p Project) Look(ctx context.Context, paths []string) map[string]State {
	found := p.surveyExactly(paths)
	found.fill(&saver{Store: p.Store, ctx: ctx})
	states := make(map[string]State, len(found))
	for path, state := range found {
		states[path] = *state
	}
	return states
}

// Verify reports whether the content of a file can be given back. Only with read set is the content itself checked.
func (p Project) Verify(file State, read bool) bool {
	if held := p.Holds(file); !held || !read {
		return held
	}
	sum := sha256.New()
	return p.WriteContent(context.Background(), sum, file) == nil && hex.EncodeToString(sum.Sum(nil)) == file.Hash
}

// WriteContent writes a file's content, from the store or from git.
func (p Project) WriteContent(ctx context.Context, out io.Writer, file State) error {
	if file.Blob != "" && !p.Holds(file) {
		repo, ok := git.At(p.Root)
		if !ok {
			return errors.New("it was left to git, and the repository is gone")
		}
		ctx, cancel := context.WithTimeout(ctx, time.Hour)
		defer cancel()
		return repo.Stream(ctx, nil, out, "cat-file", "blob", file.Blob)
	}
	content, err := os.Open(p.Object(file.Hash))
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(out, content)
	return err
}

// Pin keeps content from eviction until the next Pin. Only one undo runs at a time. After a kill the pins stay,
// because the next run takes the interrupted one back with them.
func (p Project) Pin(ctx context.Context, files []State) error {
	if len(files) == 0 {
		seen, _ := lstat(p.path("pins"))
		if err := os.Remove(p.path("pins")); err != nil {
			return nil // There were none, or they expire.
		}
		return p.account(func(u *usage) { u.bytes -= onDisk(seen.size) })
	}
	var pins strings.Builder
	for _, file := range files {
		if len(file.Hash) > pinLength && (file.Blob == "" || p.Holds(file)) {
			pins.WriteString(file.Hash[:pinLength] + "\n")
		}
	}
	leave, err := p.enter(ctx, filelock.Shared)
	if err != nil {
		return err
	}
	defer leave()
	// They do not ask for room, since making it could evict what they are for. The share for records leaves enough.
	if err := p.account(func(u *usage) { u.bytes += onDisk(int64(pins.Len())) }); err != nil {
		return err
	}
	return p.replaceFile(p.path("pins"), []byte(pins.String()))
}

// pinLength is how much of a hash a pin holds.
const pinLength = 16

// BeginUndo saves the paths that an undo may change, however long that takes, and returns their states.
// With tree set it walks the project too, which ends the time of a call that has had no second hook.
func (p *Project) BeginUndo(ctx context.Context, id string, paths []string, tree bool) (map[string]State, error) {
	record, outcome := p.take(ctx, Record{ID: id, Client: "ssg", Subject: "ssg undo", Tree: tree, Undo: true}, paths, false)
	states := map[string]State{}
	for _, file := range record.Files {
		states[p.Path(file.Path)] = file.State
	}
	if _, logged := p.awaited(id, time.Time{}); !logged {
		return nil, errors.Join(errors.New("the undo cannot be recorded"), outcome.Problem)
	}
	return states, nil
}

// EndUndo records what an undo has changed, and of which calls.
func (p Project) EndUndo(id string, changed []Change, undoes []Taken) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return p.end(ctx, Record{Event: After, ID: id, Changed: changed, Undoes: undoes})
}

// isDirect reports whether all of a path's parents are directories, and no link is among them.
func isDirect(path string, known map[string]bool) bool {
	dir := filepath.Dir(path)
	direct, ok := known[dir]
	if !ok {
		direct = dir == path || isDir(dir) && isDirect(dir, known)
		known[dir] = direct
	}
	return direct
}
