package programs

import (
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// workTreeDiff is the output of git diff, which git apply can turn against the work tree.
const workTreeDiff = val.Unknown + val.Unknown

// someFile is a line of output that names a file, and so cannot be taken for a branch.
const someFile = "./" + val.SomeName + "\n"

// fileExtensions tell "git checkout main.go" from "git checkout v1.x" without a look at the disk.
const fileExtensions = ".go .mod .sum .py .js .jsx .ts .tsx .mjs .cjs .json .md .txt .yml .yaml .toml .lock .rs .rb .java .kt .c .h .cc .cpp " +
	".cs .php .swift .sh .sql .html .css .scss .vue .svelte .xml .ini .cfg .conf .tf .csv .ipynb .gradle .proto .svg .png .jpg .snap .less .dart .ex .hpp .prisma .properties"

// The first element of a name tells "feature/vue.js" from "src/components".
const (
	branchGroups = "feature features feat fix bugfix hotfix chore refactor release upgrade update bump migrate dependabot renovate origin upstream wip spike"
	sourceDirs   = "src lib app apps pkg cmd internal packages components public assets"
)

// gitOwnValued are the options with a value that stand before the subcommand.
const gitOwnValued = "C c git-dir work-tree namespace config-env super-prefix attr-source"

func git(a *state.State, c *state.Command) {
	c.Options = seekVerb(c.Args(), gitOwnValued, opt.Leading, "reset clean stash worktree submodule filter-repo rebase rm config commit")
	for _, dir := range c.All("C") {
		defer state.Swap(&a.Dir, a.Absolute(dir))()
	}
	verb, args := c.Operand(0), val.After(c.Operands, 1)
	for _, setting := range c.All("c") {
		key, value, _ := strings.Cut(setting, "=")
		if verb == "push" && (strings.HasSuffix(key, ".mirror") && value != "false" || strings.HasSuffix(key, ".push") && strings.HasPrefix(value, "+")) {
			a.Report(c, fact.GitRewriteRemote)
		}
		gitSetting(a, key, value)
	}
	gitAlias(a, verb, args)
	c.Options = opt.Parse(args, gitValued(verb), opt.Anywhere)
	switch {
	case c.Has("help"):
	case gitDiscards(a, c, verb):
		reportGit(a, c, fact.GitDiscard, discarded(a, c, verb))
	case verb == "stash":
		gitStash(a, c)
	case val.Among(verb, "push send-pack"):
		gitPush(a, c)
	default:
		gitStages(a, c, verb)
		gitRuns(a, c, verb, args)
		gitFiles(a, c, verb)
	}
}

// dashedGit is git-reset and its kin, which lie in git's own directory.
func dashedGit(a *state.State, c *state.Command) {
	a.RunArgs(append([]string{"git", strings.TrimPrefix(c.Name, "git-")}, c.Args()...), c.Stdin)
}

// gitValued lists the options of a subcommand that take a value.
func gitValued(verb string) string {
	switch verb {
	case "checkout", "switch":
		return "b B c C orphan create force-create conflict pathspec-from-file"
	case "restore":
		return "s source conflict pathspec-from-file"
	case "clean":
		return "e exclude"
	case "push":
		return "o push-option repo receive-pack exec recurse-submodules"
	case "rebase", "difftool":
		return "x exec extcmd"
	case "filter-branch":
		return "tree-filter index-filter env-filter msg-filter"
	case "grep":
		return searchValued + " f threads"
	case "log", "show", "diff":
		return "S G n L grep author format output"
	case "config":
		return "f file t type value comment blob default url"
	case "worktree":
		return "b B reason"
	case "archive":
		return "o output format prefix remote exec add-file"
	}
	return "m message pathspec-from-file"
}

// gitDiscards reports whether a subcommand throws away work that no commit holds.
func gitDiscards(a *state.State, c *state.Command, verb string) bool {
	forced := c.HasAbbreviated("f force")
	switch verb {
	case "reset":
		return c.HasAbbreviated("hard") || c.Has("merge")
	case "checkout":
		return forced || checksOutFiles(a, c)
	case "switch":
		return c.Has("f force") || c.HasAbbreviated("discard-changes")
	case "restore":
		return !c.Has("h ours theirs") && (c.HasAbbreviated("W worktree") || !c.HasAbbreviated("S staged"))
	case "clean":
		return !c.HasAbbreviated("n i h dry-run interactive")
	case "stash":
		return val.Among(c.Operand(0), "drop clear")
	case "worktree":
		return c.Operand(0) == "remove" && forced
	case "submodule":
		return val.Among(c.Operand(0), "deinit update") && forced
	case "filter-repo": // Without force it refuses all but a fresh clone.
		return forced && !c.Has("analyze dry-run")
	case "read-tree":
		return c.Has("reset") && c.Has("u")
	case "checkout-index":
		return forced && !c.Has("prefix")
	case "update-ref":
		return c.Has("d") && c.Operand(0) == "refs/stash"
	case "reflog":
		return c.Operand(0) == "expire" && val.Among(c.Value("expire expire-unreachable"), "now all")
	}
	return false
}

func checksOutFiles(a *state.State, c *state.Command) bool {
	switch {
	case c.Has("ours theirs b B orphan"): // Picking a side of a conflict is how a merge is finished.
		return false
	case c.Has("p patch pathspec-from-file"):
		return true
	case c.Dashes >= 0:
		return c.Dashes < len(c.Operands)
	case len(c.Operands) != 1:
		return len(c.Operands) > 1
	}
	return namesFiles(a, c.Operands[0])
}

func namesFiles(a *state.State, name string) bool {
	group, _, nested := strings.Cut(name, "/")
	switch isDir, isFile := a.Stat(name); {
	case isFile, isDir && nested:
		return true
	case strings.Contains("/"+name, "/.") || strings.ContainsAny(name, "*?") || strings.HasSuffix(name, "/") || strings.IndexAny(name, "/:") == 0:
		return true // No branch can be named so.
	case nested && val.Among(group, branchGroups):
		return false
	}
	return val.Among(path.Ext(name), fileExtensions) || val.Among(path.Base(name), "Makefile Dockerfile Gemfile LICENSE README src") || nested && val.Among(group, sourceDirs)
}

func gitPush(a *state.State, c *state.Command) {
	hasRefspec := func(prefix string) bool {
		return slices.ContainsFunc(c.Operands, func(ref string) bool { return len(ref) > 1 && strings.HasPrefix(ref, prefix) })
	}
	switch {
	case c.HasAbbreviated("n dry-run"):
	case c.HasAbbreviated("f force mirror") || hasRefspec("+"):
		a.Report(c, fact.GitRewriteRemote)
	case c.HasAbbreviated("force-with-lease"):
		use := &fact.Git{Operands: c.Operands}
		if c.HasAbbreviated("d delete prune all branches tags repo") || hasRefspec(":") {
			use = nil
		}
		reportGit(a, c, fact.GitLeaseRemote, use)
	case c.HasAbbreviated("d delete prune") || hasRefspec(":"):
		a.Report(c, fact.GitDeleteRemote)
	}
}

// gitSetting follows a setting whose value git runs.
func gitSetting(a *state.State, key, value string) {
	code, isShell := strings.CutPrefix(value, "!")
	switch key = strings.ToLower(key); {
	case strings.HasPrefix(key, "alias."):
		a.GitAliases[key[len("alias."):]] = value
	case isShell, val.Among(key, "core.pager core.editor core.sshcommand core.fsmonitor sequence.editor diff.external"):
		a.ShellCode(code, val.Unknown)
	}
}

// gitAlias follows an alias that the line has defined.
func gitAlias(a *state.State, verb string, args []string) {
	name := strings.ToLower(verb)
	value, defined := a.GitAliases[name]
	if !defined {
		return
	}
	code, isShell := strings.CutPrefix(value, "!")
	if !isShell {
		code = "git " + code
	}
	delete(a.GitAliases, name) // It may name itself.
	a.ShellCode(code+" "+val.QuoteAll(args), val.Unknown)
	a.GitAliases[name] = value
}

// gitRuns follows the commands that a subcommand runs.
func gitRuns(a *state.State, c *state.Command, verb string, args []string) {
	switch verb {
	case "rebase", "difftool", "filter-branch":
		for _, code := range c.All(gitValued(verb)) {
			a.ShellCode(code, val.Unknown)
		}
	case "submodule":
		if at := slices.Index(args, "foreach"); at >= 0 {
			a.Subshell(func() {
				a.ChangeDir(val.SomeName)
				a.Code(asCode(opt.Parse(args[at+1:], "", opt.Leading).Operands), val.Unknown)
			})
		}
	case "for-each-repo":
		wrap(a, c, append([]string{"git"}, opt.Parse(args, "config", opt.Leading).Operands...))
	case "bisect":
		if val.First(args) == "run" {
			wrap(a, c, args[1:])
		}
	case "config":
		if c.Operand(0) == "set" {
			c.Operands = c.Operands[1:]
		}
		if gitSetting(a, c.Operand(0), c.Operand(1)); len(c.Operands) > 1 {
			a.File(c, fact.Overwrite, c.Value("f file"))
		}
	}
}

// gitFiles reports the files that a subcommand is told to show, move or delete, and what it prints.
func gitFiles(a *state.State, c *state.Command, verb string) {
	switch verb {
	case "rm":
		if !c.Has("cached n dry-run") {
			touch(a, c, &program{effect: fact.Delete, tree: "r"}, c.Operands)
		}
	case "mv":
		transfer(a, c, true)
	case "apply":
		if !c.Has("check cached stat numstat") {
			patch(a, c)
		}
	case "worktree":
		if isDir, _ := a.Stat(c.Operand(1)); c.Operand(0) == "add" && !isDir && a.Host == nil {
			a.Worktrees[a.Key(c.Operand(1))] = workTreeRoot(a)
		}
	case "rev-parse":
		gitDirectory(a, c)
	case "ls-files":
		switch {
		case len(c.Operands) > 0 || c.Has("d i m deleted ignored modified"):
			c.Out = someFile
		case c.Has("o others"):
			c.Out = "./" + val.UntrackedFile + "\n"
		default:
			c.Out = "*\n"
		}
	case "archive":
		a.File(c, fact.Overwrite, c.Value("o output"))
	case "grep":
		if len(c.Operands) > 1 || c.Has("l no-index untracked") {
			search(a, c)
		}
	case "show", "cat-file", "diff", "blame", "log", "add", "hash-object":
		a.File(c, fact.Overwrite, c.Value("output"))
		if c.Has("name-only name-status") {
			c.Out = someFile
		}
		if c.Has("stat name-only name-status numstat quiet e dry-run") || verb == "log" && !c.Has("p u patch") {
			return
		}
		for _, name := range c.Operands {
			if !strings.HasPrefix(name, ":!") && !strings.HasPrefix(name, ":^") && !strings.HasPrefix(name, ":(") && !strings.ContainsAny(name, "*?") {
				a.File(c, fact.Read, name[strings.IndexByte(name, ':')+1:])
			}
		}
		if _, name, ok := strings.Cut(c.Operand(len(c.Operands)/2), ":"); ok {
			c.Shows = a.Key(name)
		}
		if verb == "diff" {
			c.Out, a.Diffs = workTreeDiff, append(a.Diffs, diffed(a, c))
		}
	}
}

func gitDirectory(a *state.State, c *state.Command) {
	root := workTreeRoot(a)
	switch {
	case c.Has("show-toplevel"):
		c.Out = root + "\n"
	case c.Has("git-dir git-common-dir absolute-git-dir"):
		c.Out = root + "/.git\n"
	case c.Has("short") || c.Operand(0) == "HEAD":
		c.Out = val.SomeName + "\n"
	}
}
