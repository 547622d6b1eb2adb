package engine

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
)

func (l *actionList) env() shell.Env {
	return shell.Env{Layout: l.layout, Dir: l.dir, Likely: l.likelyPaths, Secrets: l}
}

// addInner adds each command inside a shell line, and each file that it touches.
func (l *actionList) addInner(line string) {
	env := l.env()
	env.Dialect, env.Scripts = dialectOf(l.layout.System, l.call.Tool, line), l.base.Origin != rules.OriginExec
	env.Variables = l.call.Dirs.ShellVariables(l.layout.Project)
	facts, err := shell.Analyze(line, env)
	if err != nil {
		l.err = cmp.Or(l.err, fmt.Errorf("cannot check this command: %w", err))
	}
	for _, fact := range facts {
		if l.startedByOther(fact.Program) {
			continue
		}
		action := l.base
		action.Inner, action.Effect = true, string(fact.Effect)
		action.Command, action.Program, action.Args = fact.Command, fact.Program, fact.Args
		action.Operation = l.operationOf(fact)
		known := detail{other: fact.Other, git: fact.Git, script: fact.Script, contained: fact.Contained}
		if fact.Script != nil {
			l.inScript(&action, fact.Script)
		}
		if fact.Path == "" {
			l.add(action, known)
			continue
		}
		if action.Target, action.Knowledge = rules.Write, rules.UnknownContent; fact.Effect == shell.Read || fact.Effect == shell.Source {
			action.Target = rules.Read
		}
		if fact.Place == "" {
			l.addPath(action, fact.Path, !shell.OnLinkItself(fact.Effect), known)
			continue
		}
		action.Place, action.Paths = fact.Place, []string{fact.Path}
		l.add(action, detail{script: fact.Script})
	}
}

// operationOf tells a discard of named files from that of a tree, and a copy between worktrees from others.
func (l *actionList) operationOf(fact shell.Fact) string {
	switch name := path.Clean(fact.Path); {
	case fact.Effect == shell.GitDiscard && l.survey().NamedFiles(fact.Git) != nil:
		return restoreOperation
	case fact.Operation == "copy" && fact.Place == "" && l.on.assumed == nil && path.Base(name) == path.Base(fact.Other) && l.survey().SameInWorktree(name, fact.Other):
		return "mirror"
	}
	return cmp.Or(fact.Operation, l.call.Operation)
}

// dialectOf guesses the shell. On Windows only the tool's name, or syntax that only POSIX has, tells Git Bash apart.
func dialectOf(system paths.System, tool, line string) shell.Dialect {
	switch tool = strings.ToLower(tool); {
	case tool == "powershell" || tool == "pwsh":
		return shell.Windows
	case system != paths.Windows || tool == "bash":
		return shell.POSIX
	case strings.Contains(line, "<<") || strings.Contains(line, "; do ") || strings.Contains(line, "; then "):
		return shell.POSIX
	}
	return shell.Windows
}
