package checkpoint

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"ssg/internal/git"
)

// rebuildableNames lists the directories that a build or a package manager makes again.
var rebuildableNames = []string{
	"node_modules", "bower_components", ".next", ".nuxt", ".svelte-kit", ".angular", ".turbo", ".parcel-cache",
	".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox",
	"target", "dist", "build", "_build", ".gradle", ".dart_tool", ".zig-cache", "Pods", "DerivedData",
}

const cacheTag, cacheSignature = "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55"

// stagingName is the reconciler's directory for files that have not taken their place.
const stagingName = ".ssg-staging"

// looksRebuildable reports whether a directory is rebuildable, unless git says that it is not ignored.
func looksRebuildable(path string, dir directory) bool {
	if slices.Contains(rebuildableNames, filepath.Base(path)) {
		return true
	}
	if _, err := dir.lstat(cacheTag); err != nil {
		return false
	}
	file, err := openFile(filepath.Join(path, cacheTag))
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(cacheSignature))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == cacheSignature
}

// omits says why a path is never saved, for reasons of its own and not of a parent's.
func (p Project) omits(path string, seen State) Why {
	switch {
	case seen.Kind == Dir && filepath.Base(path) == ".git":
		return GitDir
	case seen.Kind == Dir && (path == p.Home || path == p.Dir):
		return WholeHome
	case p.excludes(path):
		return Excluded
	case seen.Size > p.MaxFileBytes:
		return TooLarge
	}
	return ""
}

// omitsNamed is omits for a path that a walk did not lead to.
func (p Project) omitsNamed(path string, seen State) Why {
	if Within(path, p.Dir) || seen.Kind == Dir && Within(p.Home, path) {
		return WholeHome
	}
	for dir := filepath.Dir(path); dir != p.Root && dir != p.Home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if why := p.omits(dir, State{Kind: Dir}); why != "" {
			return why
		}
	}
	return p.omits(path, seen)
}

// excludes reads undo_exclude as git reads .gitignore: a pattern without a slash matches a name at any depth.
func (p Project) excludes(path string) bool {
	for _, pattern := range p.Exclude {
		pattern = strings.TrimSuffix(pattern, "/")
		subjects := []string{string(p.Name(path))}
		switch {
		case strings.HasPrefix(pattern, "~/"):
			pattern, subjects = pattern[2:], []string{string(Project{Root: p.Home}.Name(path))}
		case !strings.Contains(pattern, "/"):
			subjects = []string{filepath.Base(path)}
		case pattern[0] == '/' || filepath.IsAbs(pattern):
			subjects = []string{path, "/" + subjects[0]}
		}
		for _, subject := range subjects {
			if path != p.Root && doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "./"), filepath.ToSlash(subject)) {
				return true
			}
		}
	}
	return false
}

// optionsStamp changes with the options that decide what is left out.
func (s Store) optionsStamp() uint64 {
	return mix(uint64(s.MaxFileBytes), mixText(strings.Join(s.Exclude, "\x00")))
}

// ignoring is what decides whether git ignores the entries of a directory.
type ignoring struct {
	repo  git.Repo // Zero where there is none.
	stamp uint64   // Of the files from which git takes its answer.
}

func (s Store) ignoringIn(dir string, known map[string]ignoring) ignoring {
	found, ok := known[dir]
	if ok {
		return found
	}
	if repo, isRoot := git.At(dir); isRoot {
		found = ignoring{repo, mix(
			stampAt(filepath.Join(repo.Dir, "index")), stampAt(filepath.Join(repo.Common, "info", "exclude")), stampAt(filepath.Join(repo.Common, "config")),
			stampAt(filepath.Join(s.Home, ".gitconfig")), stampAt(filepath.Join(s.Home, ".config", "git", "ignore")))}
	} else if parent := filepath.Dir(dir); parent != dir {
		found = s.ignoringIn(parent, known)
	}
	if found.repo.Root != "" {
		found.stamp = mix(found.stamp, stampAt(filepath.Join(dir, ".gitignore")))
	}
	known[dir] = found
	return found
}

// askIgnored says of each directory why it is left out, or "" if git does not ignore it or tracks a file in it.
func askIgnored(ctx context.Context, repo git.Repo, dirs []string) []Why {
	var out strings.Builder
	err := git.ErrNotInstalled
	if repo.Root != "" {
		err = repo.Stream(ctx, strings.NewReader(strings.Join(dirs, "\x00")+"\x00"), &out, "check-ignore", "-z", "--stdin")
	}
	ignored := map[string]bool{}
	for dir := range strings.SplitSeq(out.String(), "\x00") {
		ignored[dir] = true
	}
	answers := make([]Why, len(dirs))
	for i, dir := range dirs {
		switch {
		case ignored[dir] || errors.Is(err, git.ErrNotInstalled):
			answers[i] = Rebuildable
		case err != nil && git.ExitCode(err) != 1:
			answers[i] = GitFailed
		}
	}
	return answers
}
