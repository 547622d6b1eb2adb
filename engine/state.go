package engine

import (
	"ssg/engine/rules"
	"ssg/internal/git"
)

// detail is what the analysis knows of an action beyond the fields of a rule.
type detail struct {
	onThisDisk bool // Its path is one of this machine.
	guard      *string
}

// add lists an action. What it takes a look at the disk to know, it finds out when a rule asks.
func (l *actionList) add(action rules.Action, known detail) {
	i := len(l.actions)
	action.Look = func(field string, fits func(string) bool) string { return l.look(i, field, fits) }
	l.actions, l.details = append(l.actions, action), append(l.details, known)
}

func (l *actionList) look(i int, field string, _ func(string) bool) string {
	known := &l.details[i]
	if field == rules.GuardField {
		if known.guard == nil {
			known.guard = new(l.guard.Of(&l.actions[i]))
		}
		return *known.guard
	}
	if field == rules.BranchField && l.call.Project != "" {
		if repo, inGit := git.Find(l.call.Project); inGit {
			return repo.Branch()
		}
	}
	return ""
}
