package engine

import (
	"slices"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
)

// readOnly are programs that change no file, unless the analysis reports a write or another command for them.
const readOnly = " : [ [[ basename cat cd cmp column command cut date df diff dirname du echo egrep env exit false fgrep file find grep head " +
	"hostname id jq ls md5sum mkdir nl popd printenv printf ps pushd pwd readlink realpath rev rg seq set sha256sum sleep stat tac tail test " +
	"timeout tr true type uname wc which whoami xargs "

var readOnlyGit = []string{
	"blame", "cat-file", "describe", "diff", "grep", "log", "ls-files", "ls-tree", "merge-base", "rev-list", "rev-parse", "shortlog", "show", "status",
	"stash list", "stash show", "worktree list",
}

// changes says what a checkpoint has to save before the call runs.
func (l *actionList) changes() Changes {
	if l.call.Opener != "" {
		return Changes{}
	}
	changes := Changes{Tree: !l.call.Harmless && (l.call.Target == "" || l.call.MCPTool != "")}
	for i := range l.actions {
		a := &l.actions[i]
		writes := rules.Write.Covers(a.Target)
		switch {
		case writes && l.details[i].script != nil && (a.Place == paths.Project || a.Place == paths.ProjectRoot) && l.survey().SavesTree():
			changes.CountsOnTree = changes.CountsOnTree || loses(a)
		case a.Operation == restoreOperation:
			changes.Paths = append(changes.Paths, l.survey().NamedFiles(l.details[i].git)...)
		case writes && l.details[i].onThisDisk && !l.survey().IsCache(a.Paths[0]) && !l.onlyFills(a):
			changes.Paths = append(changes.Paths, a.Paths[0])
		}
		changes.Tree = changes.Tree || a.Inner && (writes && !l.losesNoFile(i) || a.Target == rules.Execution && !changesNoFile(a) && !l.clearsCache(i))
	}
	slices.Sort(changes.Paths)
	changes.Paths = slices.Compact(changes.Paths)
	return changes
}

// losesNoFile reports whether a write only makes a directory, or deletes inside a well-known cache.
func (l *actionList) losesNoFile(i int) bool {
	a := &l.actions[i]
	return l.details[i].onThisDisk && !strings.Contains(a.Paths[0], "${") &&
		(a.Program == "mkdir" && a.Effect == string(shell.Create) ||
			(a.Effect == string(shell.Delete) || a.Effect == string(shell.DeleteTree)) && l.survey().IsCache(a.Paths[0]))
}

// clearsCache reports whether a command is an rm in a cache. Each of its other operands is a write of its own.
func (l *actionList) clearsCache(i int) bool {
	a := &l.actions[i]
	return (a.Program == "rm" || a.Program == "rmdir") && isSystems(a) && i+1 < len(l.actions) && l.actions[i+1].Command == a.Command && l.losesNoFile(i+1)
}

// isSystems tells the system's program from one of the project's, which may have any name.
func isSystems(a *rules.Action) bool {
	name, _, _ := strings.Cut(a.Command, " ")
	return !strings.Contains(name, "/") || strings.HasPrefix(name, "/usr/bin/") || strings.HasPrefix(name, "/bin/")
}

// onlyFills reports whether an action puts files into a directory of the project, which does not make all of it the call's.
func (l *actionList) onlyFills(a *rules.Action) bool {
	if a.Effect != string(shell.Create) && (a.Effect != string(shell.Overwrite) || a.Place != paths.Project && a.Place != paths.ProjectRoot) {
		return false
	}
	info, err := l.layout.Stat(a.Paths[0])
	return err == nil && info.IsDir()
}

func changesNoFile(a *rules.Action) bool {
	hasOption := func(prefixes ...string) bool {
		return slices.ContainsFunc(a.Args, func(arg string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
	operands := slices.DeleteFunc(slices.Clone(a.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch {
	case !isSystems(a):
		return false
	case a.Program == "git":
		return isGit(a, readOnlyGit...) || slices.Equal(operands, []string{"branch"}) || slices.Equal(operands, []string{"remote"})
	case a.Program == "sed":
		return len(operands) > 0 && strings.Trim(operands[0], "0123456789,$;pq ") == "" && !hasOption("-f", "--f", "-e", "--e")
	case a.Program == "uniq":
		return len(operands) == 0
	case a.Program == "sort", a.Program == "tree":
		return !slices.ContainsFunc(a.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") && strings.Contains(arg, "o") })
	}
	return a.Program != "" && strings.Contains(readOnly, " "+a.Program+" ") && !hasOption("-fprint", "-fls", "--pre")
}
