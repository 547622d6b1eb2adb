package loss

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ssg/engine/shell"
	"ssg/internal/git"
)

// NamedFiles returns the files that a discard names, if it names nothing else: no directory and no pattern.
func (s *Survey) NamedFiles(use *shell.Git) (names []string) {
	if use == nil || use.Untracked || use.Ignored {
		return nil
	}
	if _, _, inGit := s.repoOf(s.layout.System.Clean(use.Dir)); !inGit {
		return nil
	}
	for _, operand := range use.Operands {
		name := s.layout.System.Join(use.Dir, operand)
		info, err := s.layout.Disk.Lstat(name)
		isPattern := strings.HasPrefix(operand, ":") || err != nil && strings.ContainsAny(operand, "*?[")
		if isPattern || err == nil && info.IsDir() {
			return nil
		}
		name, _ = s.layout.Resolve(name, false)
		names = append(names, name)
	}
	return names
}

// OfDiscard is the loss of a git command that throws away more than named files. With moved, HEAD may be on any branch.
func (s *Survey) OfDiscard(use *shell.Git, moved bool) Loss {
	if use.Worktree && !moved && s.isNoWorktree(use.Dir) {
		return Loss{}
	}
	repo, taken, ok := s.Taken(use)
	if !ok || (use.Tracked || use.Submodules) && s.hidesChanges(repo, use) {
		return Loss{Grade: Unknown}
	}
	var found Loss
	for _, name := range taken {
		own := s.Of(name, func(Grade) bool { return false })
		if _, err := s.layout.Disk.Lstat(name); err != nil { // To delete a file is work too.
			own = s.AtLeastSaved(own)
		}
		if _, inProject := s.layout.System.Within(s.layout.Project, name); own.Grade == Saved && (!inProject || use.Worktree) {
			own.Grade = Unknown // The checkpoint is of the project's tree alone.
		}
		found = found.And(own)
	}
	if use.Stashes {
		found = found.And(s.commits(repo, "--glob=refs/stas[h]"))
	}
	switch {
	case use.History:
		found = found.And(s.onlyHere(repo))
	case use.MovesBranch && use.Revision != "" && moved:
		found = found.And(s.commits(repo, "HEAD", "--branches", "--not", "--remotes"))
	case use.MovesBranch && use.Revision != "":
		found = found.And(s.commits(repo, "HEAD", "--not", use.Revision, "--remotes"))
	case use.Worktree || use.Revision != "" && len(use.Operands) == 0:
		found = found.And(s.commits(repo, "HEAD", "--not", "--branches", "--remotes")) // Those of a detached HEAD.
	}
	return found
}

// isNoWorktree reports whether git can find no worktree for a path. It also takes the last part of one for its name.
func (s *Survey) isNoWorktree(dir string) bool {
	repo, _, inGit := s.repoOf(s.layout.Project)
	if !inGit || !s.IsAbsent(dir) {
		return false
	}
	listed, err := s.git(repo, "worktree", "list", "--porcelain")
	return err == nil && !strings.Contains(strings.ToLower(strings.Join(listed, "")), "/"+strings.ToLower(path.Base(dir))+"\n")
}

// hidesChanges reports whether a discard may take changes on which git status is silent: those of a file that git was
// told to take for unchanged, and those inside a submodule.
func (s *Survey) hidesChanges(repo git.Repo, use *shell.Git) bool {
	held, err := s.git(repo, "ls-files", "-z", "-v", "--stage")
	_, dir, _ := s.repoOf(s.layout.System.Clean(use.Dir))
	picks := pathspec(dir, use.Operands)
	return err != nil || slices.ContainsFunc(held, func(line string) bool {
		_, name, _ := strings.Cut(line, "\t")
		if !strings.HasPrefix(line, "H 160000") {
			return line[0] == 'h' && picks(name)
		}
		inner, ok := git.At(filepath.Join(repo.Root, name))
		recurses, _ := s.git(repo, "config", "--bool", "submodule.recurse") // It fails where that is not set.
		if !ok || !use.Worktree && !use.Submodules && !slices.Contains(recurses, "true") {
			return false
		}
		changes, err := s.status(inner)
		return err != nil || slices.ContainsFunc(changes, func(c change) bool { return c.state == Changed || use.Worktree }) ||
			use.Submodules && s.hidesChanges(inner, use)
	})
}

// ChangesIgnores reports whether a discard may change which files git ignores.
func (s *Survey) ChangesIgnores(use *shell.Git) bool {
	_, taken, ok := s.Taken(use)
	return !ok || slices.ContainsFunc(append(taken, s.Replaced(use)...), func(name string) bool { return path.Base(name) == ".gitignore" })
}

// Taken lists the files that no commit holds and that a git command takes from the work tree. An ignored directory
// is listed as a whole.
func (s *Survey) Taken(use *shell.Git) (repo git.Repo, names []string, ok bool) {
	if use == nil || strings.HasPrefix(use.Revision, "-") {
		return repo, nil, false
	}
	dir, _ := s.layout.Resolve(use.Dir, true)
	repo, rel, ok := s.repoOf(dir)
	if !ok || use.Worktree && rel != "." {
		return repo, nil, false
	}
	changes, err := s.status(repo)
	var incoming []string // Untracked files give way to those of the revision.
	if err == nil && use.Revision != "" {
		incoming, err = s.git(repo, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", use.Revision, "--")
	}
	picks := pathspec(rel, use.Operands)
	for _, c := range changes {
		takes := use.Tracked && c.state == Changed || use.Untracked && c.state == Untracked || use.Ignored && c.state == Ignored
		if picks(c.name) && (takes || slices.ContainsFunc(incoming, func(name string) bool { return overlap(name, c.name) })) {
			names = append(names, path.Join(filepath.ToSlash(repo.Root), c.name))
		}
	}
	return repo, names, err == nil
}

// TakenOnceStaged lists the new files that a git command takes because the line has added them to the index.
func (s *Survey) TakenOnceStaged(use shell.Git) (names []string) {
	if !use.Tracked || len(use.Staged) == 0 {
		return nil
	}
	use.Untracked, use.Ignored = true, true
	_, within, _ := s.Taken(&use)
	for _, add := range use.Staged {
		_, added, _ := s.Taken(&add)
		names = append(names, added...)
	}
	slices.Sort(within)
	return slices.DeleteFunc(names, func(name string) bool { _, found := slices.BinarySearch(within, name); return !found })
}

// Replaced lists the committed files that a git command gives the content of another revision.
func (s *Survey) Replaced(use *shell.Git) (names []string) {
	dir, _ := s.layout.Resolve(use.Dir, true)
	repo, rel, ok := s.repoOf(dir)
	if !ok || use.Revision == "" || strings.HasPrefix(use.Revision, "-") {
		return nil
	}
	differing, _ := s.git(repo, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "HEAD", use.Revision, "--") // Then git fails too.
	picks := pathspec(rel, use.Operands)
	for _, name := range differing {
		if picks(name) {
			names = append(names, path.Join(filepath.ToSlash(repo.Root), name))
		}
	}
	return names
}

// Committed returns what HEAD holds of a file.
func (s *Survey) Committed(name string) string {
	repo, rel, _ := s.repoOf(name)
	text, _ := s.git(repo, "cat-file", "blob", "HEAD:"+rel) // It fails for a file that is new.
	return strings.Join(text, "")
}

func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// pathspec tells which names git's pathspecs may pick, when they are given in dir. In doubt it picks. Given a file
// in an ignored directory, git clean -X can take the whole directory.
func pathspec(dir string, specs []string) func(name string) bool {
	var picking, excluding []string
	for _, spec := range specs {
		from, magic := dir, ""
		if strings.HasPrefix(spec, ":(") {
			magic, spec, _ = strings.Cut(spec, ")")
		} else if rest := strings.TrimLeft(spec, ":/!^"); strings.HasPrefix(spec, ":") {
			magic, spec = spec[:len(spec)-len(rest)], rest
		}
		if strings.Contains(magic, "/") || strings.Contains(magic, "top") {
			from = "."
		}
		switch name := path.Join(from, spec); {
		case strings.ContainsAny(magic, "!^") || strings.Contains(magic, "exclude"):
			excluding = append(excluding, name)
		case len(magic) > len(":(top") || filepath.IsAbs(spec) || !filepath.IsLocal(name) || strings.ContainsAny(spec, `[\`):
			picking = append(picking, ".")
		default:
			picking = append(picking, name)
		}
	}
	matcher := func(specs []string) *regexp.Regexp { // In a pathspec a star also takes slashes.
		choices := strings.NewReplacer(`\*`, ".*", `\?`, ".", "\x00", "|").Replace(regexp.QuoteMeta(strings.ToValidUTF8(strings.Join(specs, "\x00"), "*")))
		return regexp.MustCompile(`(?s)^(` + choices + `)(/|$)`)
	}
	picked, excluded := matcher(picking), matcher(excluding)
	return func(name string) bool {
		return !excluded.MatchString(name) && (len(picking) == 0 || picked.MatchString(name) || slices.ContainsFunc(picking, func(spec string) bool {
			fixed, _, wild := strings.Cut(strings.ReplaceAll(spec, "?", "*"), "*")
			return spec == "." || strings.HasPrefix(fixed, name+"/") || wild && strings.HasPrefix(name, fixed) && path.Ext(name) == ""
		}))
	}
}
