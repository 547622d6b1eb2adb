package loss

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/git"
)

// The values of the git field. Of a directory it is the last of these that fits anything in it.
const (
	Committed = "committed" // Git holds it as it is, through no filter.
	Changed   = "changed"
	Untracked = "untracked"
	Ignored   = "ignored"
)

// GitStates lists the values of the git field.
func GitStates() []string { return []string{Committed, Changed, Untracked, Ignored} }

// maxAttributed bounds the files of which git is asked whether they go through a filter.
const maxAttributed = 500

// change is a line of git status. The name of a directory has no last slash.
type change struct{ state, name string }

// status lists all that differs from HEAD, below the paths if there are any.
func (s *Survey) status(repo git.Repo, paths ...string) ([]change, error) {
	if known, ok := s.changes[repo]; ok && paths == nil {
		return known, nil
	}
	lines, err := s.git(repo, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--"}, paths...)...)
	var changes []change
	for _, line := range lines {
		state := cmp.Or(map[string]string{"??": Untracked, "!!": Ignored}[line[:2]], Changed)
		changes = append(changes, change{state, strings.TrimSuffix(line[3:], "/")})
	}
	if err == nil && paths == nil {
		s.changes[repo] = changes
	}
	return changes, err
}

// InGit gives the value of the git field. It is "" outside a work tree, for what is not there, and where git fails.
func (s *Survey) InGit(name string) string {
	repo, rel, ok := s.repoOf(name)
	if !ok || rel == "." || strings.Contains("/"+rel+"/", "/.git/") {
		return ""
	}
	changes, err := s.status(repo, rel)
	if err != nil {
		return ""
	}
	for _, state := range []string{Ignored, Untracked, Changed} {
		if slices.ContainsFunc(changes, func(c change) bool { return c.state == state }) {
			return state
		}
	}
	// Git status is silent on a file that git was told to take for unchanged, and on what a submodule holds.
	held, err := s.git(repo, "ls-files", "-z", "-v", "--stage", "--", rel)
	if err != nil || len(held) == 0 || len(held) > maxAttributed {
		return ""
	}
	for i, line := range held {
		if !strings.HasPrefix(line, "H 1") || strings.HasPrefix(line, "H 160000") {
			return Changed
		}
		_, held[i], _ = strings.Cut(line, "\t")
	}
	attributes, err := s.git(repo, append([]string{"check-attr", "-z", "filter", "--"}, held...)...)
	for i := 2; i < len(attributes); i += 3 {
		if attributes[i] != "unspecified" && attributes[i] != "unset" {
			return Changed
		}
	}
	if err != nil {
		return ""
	}
	return Committed
}

// onlyHere is the loss of a repository's commits and stashes.
func (s *Survey) onlyHere(repo git.Repo) Loss {
	if repo.Dir != repo.Common && !strings.HasPrefix(repo.Common, repo.Root+string(filepath.Separator)) {
		return s.commits(repo, "HEAD", "--not", "--branches", "--remotes") // A worktree, whose branches stay.
	}
	return s.commits(repo, "--branches", "HEAD", "--glob=refs/stas[h]", "--not", "--remotes")
}

// commits is the loss of the commits that git rev-list names.
func (s *Survey) commits(repo git.Repo, revisions ...string) Loss {
	found, err := s.git(repo, slices.Concat([]string{"rev-list", "--max-count=1", "--ignore-missing"}, revisions, []string{"--"})...)
	switch {
	case err != nil:
		return Loss{Grade: Unknown}
	case len(found) > 0:
		return Loss{Grade: Final, Why: "it has commits or stashes that no remote has"}
	}
	return Loss{}
}
