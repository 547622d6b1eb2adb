package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Prefixes of the names in Refs.
const (
	BranchPrefix = "refs/heads/"
	StashPrefix  = "stash/" // Followed by the stash's id, since its number shifts.
)

// Refs gives the commit ids of HEAD, the branches and the stashes. It starts a process only under reftable.
func (r Repo) Refs(ctx context.Context) map[string]string {
	refs := map[string]string{}
	if _, err := os.Stat(filepath.Join(r.Common, "reftable")); err == nil {
		return r.refsFromGit(ctx)
	}
	addBranches(refs, readSmall(filepath.Join(r.Common, "packed-refs")))
	heads := filepath.Join(r.Common, "refs", "heads")
	_ = filepath.WalkDir(heads, func(path string, entry fs.DirEntry, err error) error { // What cannot be read is left out.
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, ".lock") && len(path) > len(heads) {
			refs[BranchPrefix+filepath.ToSlash(path[len(heads)+1:])] = readSmall(path)
		}
		return nil
	})
	head := readSmall(filepath.Join(r.Dir, "HEAD"))
	if branch, attached := strings.CutPrefix(head, "ref: "); attached {
		head = refs[branch]
	}
	refs["HEAD"] = head
	for line := range strings.Lines(readSmall(filepath.Join(r.Common, "logs", "refs", "stash"))) {
		if fields := strings.Fields(line); len(fields) > 1 {
			refs[StashPrefix+fields[1]] = fields[1]
		}
	}
	for name, id := range refs {
		if id == "" || strings.Trim(id, "0123456789abcdef") != "" {
			delete(refs, name)
		}
	}
	return refs
}

// Branch is the name of the branch that is checked out, or "" if none is. It starts a process only under reftable.
func (r Repo) Branch() string {
	head := strings.TrimPrefix(readSmall(filepath.Join(r.Dir, "HEAD")), "ref: ")
	if head == BranchPrefix+".invalid" {
		name, _ := r.Output(context.Background(), "symbolic-ref", "-q", "HEAD") // It fails for a detached HEAD.
		head = strings.TrimSpace(string(name))
	}
	if branch, attached := strings.CutPrefix(head, BranchPrefix); attached {
		return branch
	}
	return ""
}

func addBranches(refs map[string]string, lines string) {
	for line := range strings.Lines(lines) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, BranchPrefix) {
			refs[name] = id
		}
	}
}

func (r Repo) refsFromGit(ctx context.Context) map[string]string {
	refs := map[string]string{}
	// Each of these fails where there is no such ref.
	branches, _ := r.Output(ctx, "for-each-ref", "--format=%(objectname) %(refname)", BranchPrefix)
	addBranches(refs, string(branches))
	if head, err := r.Output(ctx, "rev-parse", "--verify", "-q", "HEAD"); err == nil {
		refs["HEAD"] = strings.TrimSpace(string(head))
	}
	stashes, _ := r.Output(ctx, "rev-list", "--walk-reflogs", "refs/stash", "--")
	for id := range strings.FieldsSeq(string(stashes)) {
		refs[StashPrefix+id] = id
	}
	return refs
}

// OnlyCommitted reports whether HEAD got from a commit to where it is by commits alone, which change no file.
func (r Repo) OnlyCommitted(since string) bool {
	for _, line := range slices.Backward(strings.Split(readSmall(filepath.Join(r.Dir, "logs", "HEAD")), "\n")) {
		ids, message, _ := strings.Cut(line, "\t")
		fields := strings.Fields(ids)
		if len(fields) < 2 || fields[0] != fields[1] && (!strings.HasPrefix(message, "commit") || strings.HasPrefix(message, "commit (merge)")) {
			return false
		}
		if fields[0] == since && fields[1] != since {
			return true
		}
	}
	return false
}
