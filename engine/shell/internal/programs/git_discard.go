package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// reportGit reports an effect with what it works on. That is left out where the line does not show all of it.
func reportGit(a *state.State, c *state.Command, effect fact.Effect, use *fact.Git) {
	if use != nil {
		use.Dir, use.Staged = cmp.Or(use.Dir, a.Dir), a.Staged
		moved := slices.ContainsFunc(c.Args(), func(arg string) bool {
			return strings.HasPrefix(arg, "--git-dir") || strings.HasPrefix(arg, "--work-tree") || strings.HasPrefix(arg, "--pathspec-from") ||
				strings.HasPrefix(arg, "--recurse") || strings.HasPrefix(arg, "core.worktree") || strings.HasPrefix(arg, "push.")
		})
		for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE"} {
			moved = moved || slices.ContainsFunc(a.Variable(name), func(value string) bool { return value != "" && val.IsKnown(value) })
		}
		if moved || a.Host != nil || !val.IsKnown(use.Dir+use.Revision+strings.Join(use.Operands, "")) {
			use = nil
		}
	}
	defer state.Swap(&c.Git, use)()
	a.Report(c, effect)
}

// discarded says what a subcommand for which gitDiscards holds throws away. It is nil for the rare ones.
func discarded(a *state.State, c *state.Command, verb string) *fact.Git {
	switch verb {
	case "reset":
		return &fact.Git{Tracked: true, Revision: c.Operand(0), MovesBranch: true}
	case "restore":
		return &fact.Git{Tracked: true, Revision: c.Value("s source"), Operands: c.Operands}
	case "checkout", "switch":
		revisions := c.Dashes
		if revisions < 0 {
			revisions = min(1, len(c.Operands))
			if isDir, isFile := a.Stat(c.Operand(0)); verb == "checkout" && revisions > 0 && (isDir || isFile || namesFiles(a, c.Operand(0))) {
				if revisions = 0; !isFile && len(c.Operands) == 1 && c.HasAbbreviated("f force") {
					return &fact.Git{Tracked: true} // A branch of that name comes first, and then every change goes.
				}
			}
		}
		if c.Has("B C force-create") { // These move a branch that need not be the current one.
			return nil
		}
		return &fact.Git{Tracked: true, Revision: strings.Join(c.Operands[:revisions], " "), Operands: c.Operands[revisions:]}
	case "clean":
		use := &fact.Git{Untracked: !c.Has("X"), Ignored: c.Has("x X"), Operands: c.Operands}
		if len(c.Operands) == 0 {
			use.Operands = []string{"."}
		}
		if c.Has("X") && c.Has("e exclude") { // With -X, a pattern adds to what goes.
			use.Untracked = true
		}
		return use
	case "stash":
		return &fact.Git{Stashes: true}
	case "worktree":
		return &fact.Git{Dir: a.Absolute(c.Operand(1)), Worktree: true, Tracked: true, Untracked: true, Ignored: true}
	case "submodule":
		if c.Operand(0) == "update" {
			return &fact.Git{Submodules: true}
		}
	case "filter-repo":
		return &fact.Git{Tracked: true, Stashes: true, History: true}
	}
	return nil
}

// gitStages keeps track of the new files that the line puts in the index, where a stash or a reset takes them too.
func gitStages(a *state.State, c *state.Command, verb string) {
	const most = 16
	switch {
	case val.Among(verb, "commit reset") && len(c.Operands) == 0 && !c.Has("soft dry-run"):
		a.Staged = nil
	case !val.Among(verb, "add stage") || c.Has("n u dry-run update") || len(c.Operands) == 0 && !c.Has("A all pathspec-from-file"):
	case len(a.Staged) < most && val.IsKnown(a.Dir+strings.Join(c.Operands, "")):
		a.Staged = append(a.Staged, fact.Git{Dir: a.Dir, Operands: c.Operands, Untracked: true, Ignored: c.Has("f force")})
	default:
		a.Staged = []fact.Git{{Dir: a.Dir, Untracked: true, Ignored: true}}
	}
}

func gitStash(a *state.State, c *state.Command) {
	verb, pathspecs := "push", c.Operands
	if len(pathspecs) > 0 && c.Dashes != 0 {
		verb, pathspecs = pathspecs[0], pathspecs[1:]
	}
	if verb == "save" { // Its operands are a message.
		verb, pathspecs = "push", nil
	}
	if ignored := c.HasAbbreviated("a all"); verb == "push" {
		reportGit(a, c, fact.GitStash, &fact.Git{Tracked: true, Untracked: ignored || c.HasAbbreviated("u include-untracked"), Ignored: ignored, Operands: pathspecs})
	}
}

// workTreeRoot returns the nearest directory that holds a .git, else the project if the line is in it.
func workTreeRoot(a *state.State) string {
	here := a.Key(".")
	for dir := here; a.Host == nil && a.Layout.System.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		if isDir, isFile := a.Stat(dir + "/.git"); isDir || isFile {
			return dir
		}
	}
	if _, inside := a.Layout.System.Within(a.Layout.Project, here); inside && a.Host == nil {
		return a.Layout.Project
	}
	return a.Dir
}

// diffed says what it discards to reverse a git diff. It is nil where an operand may be a revision.
func diffed(a *state.State, c *state.Command) *fact.Git {
	for _, name := range c.Operands[:max(0, c.Dashes)] {
		if name != "HEAD" {
			return nil
		}
	}
	names := c.Operands[max(0, c.Dashes):]
	if c.Dashes < 0 && slices.ContainsFunc(names, func(name string) bool { isDir, isFile := a.Stat(name); return !isDir && !isFile }) {
		return nil
	}
	return &fact.Git{Dir: a.Dir, Tracked: true, Operands: names}
}
