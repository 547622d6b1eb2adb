package hook

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"ssg/engine"
	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/internal/locate"
)

const (
	// removeTree is the operation with which the runtime hooks announce a recursive delete.
	removeTree = "rmtree"
	// maxInside is how many names in a directory are judged with its rename or removal, nearest first.
	maxInside = 1000
	maxMade   = 50000
	maxLines  = 64
)

// weigh finds the use of a file that decides an operation: the first that a rule stops, else one that a rule matches.
func (g *Gate) weigh(screen *knowingScreen, dirs locate.Dirs, whole Open) (deciding engine.Use, matched bool) {
	parts := partsOf(whole)
	for _, open := range parts {
		for _, use := range g.usesOf(screen, open) {
			d := screen.decide(use)
			if d.Verdict.Stops() && !g.isApproved(dirs, d, use.Program) {
				return use, true
			}
			if !matched && (d.RuleID != "" || d.Verdict.Stops()) {
				deciding, matched = use, true
			}
		}
	}
	for _, open := range parts {
		switch {
		case open.To == "" && open.Creates && isOutside(screen, open.Path):
			g.seen.noteMade(open.Path, true)
		case open.To != "" && isOutside(screen, open.To):
			// A hard link is only one more name. A file that takes another's place is as much the user's as that was.
			isOwn := open.Operation == "link" || g.seen.wasMade(open.Path) || !isOutside(screen, open.Path)
			g.seen.noteMade(open.To, isOwn && (open.Creates || g.seen.wasMade(open.To)))
		}
	}
	return deciding, matched
}

func isOutside(screen *knowingScreen, path string) bool {
	place := screen.Place(path)
	return place == paths.Home || place == paths.Elsewhere
}

// partsOf adds what lies in a directory that is renamed or removed whole. Its name may be all that guards them.
func partsOf(whole Open) []Open {
	parts := []Open{whole}
	for i := 0; i < len(parts) && (whole.Operation == "rename" || whole.Operation == removeTree); i++ {
		dir := parts[i]
		info, err := os.Lstat(dir.Path)
		isDir := err == nil && info.IsDir()
		if whole.Operation == removeTree {
			parts[i].Operation = map[bool]string{true: "rmdir", false: "unlink"}[isDir]
		}
		if !isDir || len(parts) > maxInside {
			continue
		}
		for _, name := range namesIn(dir.Path, maxInside+1-len(parts)) {
			part := dir
			if part.Path, part.New = filepath.Join(dir.Path, name), true; dir.To != "" {
				part.To, part.Creates = filepath.Join(dir.To, name), true
			}
			parts = append(parts, part)
		}
	}
	return parts
}

func namesIn(path string, limit int) []string {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(limit) // What cannot be listed is judged by its own name.
	return names
}

// usesOf lists the reads and writes that an operation amounts to.
func (g *Gate) usesOf(screen *knowingScreen, open Open) []engine.Use {
	use := engine.Use{Target: rules.Read, Operation: cmp.Or(open.Operation, "open"), Path: open.Path, Program: open.Program}
	read := use
	if open.Write {
		use.Target = rules.Write
	}
	removes := use.Operation == "unlink" || use.Operation == "rmdir"
	if removes && strings.HasPrefix(use.Program, "python") && strings.Contains(use.Path, pythonCache) {
		return nil
	}
	use.Lossless = (removes || use.Operation == "rename") && g.losesNothing(screen, open)
	if open.To == "" {
		return []engine.Use{use}
	}
	uses := []engine.Use{use, {Target: rules.Write, Operation: use.Operation + "-to", Path: open.To, Program: open.Program}}
	if exposes(screen, read, open.To) {
		uses = slices.Insert(uses, 0, read)
	}
	return uses
}

// exposes reports whether a new name would let a file be read that its old name keeps from being read.
func exposes(screen *knowingScreen, read engine.Use, to string) bool {
	hides := func(path string) bool {
		read.Path = path
		return screen.decide(read).Verdict.Stops()
	}
	from, base := read.Path, filepath.Base(to)
	if !hides(from) || hides(to) {
		return false
	}
	// Where a file is hidden anywhere by its own name and keeps that, the rules exempt its new directory on purpose,
	// as they do node_modules.
	return filepath.Base(from) != base || !hides(filepath.Join("/", base)) || !hides(filepath.Join("/tmp", base))
}

// losesNothing tells a program's own temporary files outside the project from the user's.
func (g *Gate) losesNothing(screen *knowingScreen, open Open) bool {
	if !isOutside(screen, open.Path) {
		return false
	}
	if open.To != "" && screen.Place(open.To) == screen.Place(open.Path) || g.seen.wasMade(open.Path) {
		return true
	}
	info, err := os.Lstat(open.Path)
	return err == nil && (info.IsDir() && open.New || info.Mode()&(fs.ModeSocket|fs.ModeNamedPipe) != 0) ||
		g.seen.wasMade(withRealParent(open.Path))
}

// seen is what a gate remembers of the programs under the layers. The zero value is ready.
type seen struct {
	mutex       sync.Mutex
	made, older map[string]bool // The files that they made.
	lines       []string        // The latest of their shell lines that have something to expand.
}

func (s *seen) noteMade(path string, made bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.made == nil || len(s.made) >= maxMade {
		s.made, s.older = map[string]bool{}, s.made
	}
	s.made[path] = made
	delete(s.older, path)
}

func (s *seen) wasMade(path string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.made[path] || s.older[path]
}

func (s *seen) noteStart(argv []string) {
	if line := argv[len(argv)-1]; expands(line) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.lines = append(s.lines[max(0, len(s.lines)-maxLines):], line)
	}
}

// ran reports whether a shell was started with a line that holds the command.
func (s *seen) ran(command string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.ContainsFunc(s.lines, func(line string) bool { return strings.Contains(bare(line), command) })
}
