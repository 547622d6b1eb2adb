package engine

import (
	"slices"

	"ssg/engine/internal/loss"
	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
)

// maxDiscards bounds the discards of one line that are weighed against each other.
const maxDiscards = 8

// discardLoss is the loss of a tree discard. The state is that before the line, so it proves something only if
// no earlier command can make work that the discard would take.
func (l *actionList) discardLoss(i int) loss.Loss {
	use, unknown := l.details[i].git, loss.Loss{Grade: loss.Unknown}
	if use == nil {
		return unknown
	}
	if l.inOwnRepository(i) {
		return loss.Loss{}
	}
	cleans, moved := use.Untracked || use.Ignored, false
	discards := []string{l.actions[i].Command}
	for j := i - 1; j > 0; j-- {
		first, firstUse := &l.actions[j], l.details[j].git
		switch {
		case slices.Contains(discards, first.Command):
		case first.Effect == string(shell.GitDiscard) && firstUse != nil && len(discards) < maxDiscards:
			if cleans && l.survey().ChangesIgnores(firstUse) {
				return unknown
			}
			discards, moved = append(discards, first.Command), moved || firstUse.Revision != ""
		case !cleans && deletes(first): // The discard only brings it back.
		case !cleans && isGit(first, "checkout", "switch"):
			moved = true
		case l.mayMakeWork(j):
			return unknown
		}
	}
	return l.survey().OfDiscard(use, moved)
}

// inOwnRepository reports whether a discard works in a temporary repository that the line itself makes.
func (l *actionList) inOwnRepository(i int) bool {
	dir, _ := l.layout.Resolve(l.details[i].git.Dir, true)
	if place, _ := l.layout.Locate(dir); place != paths.Temp || !l.survey().IsAbsent(dir) || l.movedInto(i, dir) != nil {
		return false
	}
	return slices.ContainsFunc(l.actions[1:i], func(a rules.Action) bool { return isGit(&a, "clone", "init", "worktree add") }) &&
		!slices.ContainsFunc(l.actions[1:i], func(a rules.Action) bool { return a.Program == "ln" })
}

func (l *actionList) mayMakeWork(i int) bool {
	a := &l.actions[i]
	if isGit(a, "fetch", "branch", "tag") || a.Place == paths.Temp || !a.Inner && a.Target == rules.Execution {
		return false
	}
	return rules.Write.Covers(a.Target) || a.Target == rules.Execution && !l.details[i].contained
}

// isGit reports whether an action is git with one of the subcommands, which have one word or two.
func isGit(a *rules.Action, subcommands ...string) bool {
	args := a.Args
	for a.Program == "git" && len(args) > 1 && (args[0] == "-C" || args[0] == "--no-pager") {
		if args[0] == "-C" {
			args = args[1:]
		}
		args = args[1:]
	}
	return a.Program == "git" && len(args) > 0 &&
		(slices.Contains(subcommands, args[0]) || len(args) > 1 && slices.Contains(subcommands, args[0]+" "+args[1]))
}
