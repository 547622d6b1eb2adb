package loss

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ssg/engine/shell"
	"ssg/internal/git"
)

// The values of the remote_branch field, beside "unknown".
const (
	DefaultBranch = "default"
	OtherBranch   = "other"
)

// RemoteBranches lists the values of the remote_branch field.
func RemoteBranches() []string { return []string{DefaultBranch, OtherBranch, Unknown.String()} }

// Branch is the one that the project has checked out, if any.
func (s *Survey) Branch() string {
	if repo, _, ok := s.repoOf(s.layout.Project); ok {
		return repo.Branch()
	}
	return ""
}

// RemoteBranch says whether a push changes the remote's default branch. With switched, the current branch is not known.
func (s *Survey) RemoteBranch(push *shell.Git, switched bool) string {
	unknown := Unknown.String()
	if push == nil {
		return unknown
	}
	repo, _, ok := s.repoOf(s.layout.System.Clean(push.Dir))
	if !ok {
		return unknown
	}
	one := func(args ...string) string {
		lines, _ := s.git(repo, args...) // Each of these fails where there is no such thing.
		return strings.Join(lines, "")
	}
	current := repo.Branch()
	var remote string
	var refspecs []string
	if len(push.Operands) > 0 {
		remote, refspecs = push.Operands[0], push.Operands[1:]
	} else {
		remote = cmp.Or(one("config", "branch."+current+".remote"), "origin")
	}
	if len(refspecs) == 0 {
		if one("config", "push.default") == "matching" || one("config", "remote."+remote+".push") != "" {
			return unknown
		}
		refspecs = []string{"HEAD"}
	}
	defaults := s.defaultBranches(repo, strings.TrimPrefix(one("symbolic-ref", "-q", "refs/remotes/"+remote+"/HEAD"), "refs/remotes/"+remote+"/"))
	for _, refspec := range refspecs {
		branch := strings.TrimPrefix(strings.TrimPrefix(refspec[strings.IndexByte(refspec, ':')+1:], "refs/"), "heads/")
		if branch == "HEAD" || branch == "@" {
			if branch = current; switched {
				return unknown
			}
		}
		// Under this setting a branch goes to its upstream, whatever that is called.
		if mode := one("config", "push.default"); !strings.Contains(refspec, ":") && (mode == "upstream" || mode == "tracking") {
			branch = cmp.Or(strings.TrimPrefix(one("config", "branch."+branch+".merge"), git.BranchPrefix), branch)
		}
		switch {
		case branch == "" || len(defaults) == 0 || strings.Contains(branch, "*") || strings.HasPrefix(branch, "tags/"):
			return unknown
		case slices.Contains(defaults, branch):
			return DefaultBranch
		}
	}
	return OtherBranch
}

// defaultBranches is the one that the remote has named. A repository that was not cloned has none named, and then
// any of the usual ones may be it.
func (s *Survey) defaultBranches(repo git.Repo, named string) []string {
	if named != "" {
		return []string{named}
	}
	ctx, cancel := context.WithDeadline(context.Background(), s.until)
	defer cancel()
	usual, refs := []string{"main", "master", "trunk", "develop"}, repo.Refs(ctx)
	if slices.ContainsFunc(usual, func(name string) bool { return refs[git.BranchPrefix+name] != "" }) {
		return usual
	}
	return nil
}
