package engine

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"ssg/engine/internal/guard"
	"ssg/engine/internal/loss"
	"ssg/engine/rules"
	"ssg/engine/shell"
	"ssg/internal/checkpoint"
	"ssg/internal/config"
)

// detail is what the analysis knows of an action beyond the fields of a rule.
type detail struct {
	onThisDisk bool       // Its path is one of this machine.
	other      string     // The other end of a copy or a rename.
	git        *shell.Git // What a discard, a stash or a push works on.
	script     *shell.Script
	contained  bool // A command whose changes to files are all actions of their own.

	looked map[string]string
}

// add lists an action. What it takes a look at the disk or git to know, it finds out only when a rule asks.
func (l *actionList) add(action rules.Action, known detail) {
	i := len(l.actions)
	action.Look = func(field string, fits func(string) bool) string { return l.look(i, field, fits) }
	l.actions, l.details = append(l.actions, action), append(l.details, known)
}

// detailOf finds the detail of an action that a judgement points to.
func (l *actionList) detailOf(action *rules.Action) detail {
	for i := range l.actions {
		if &l.actions[i] == action {
			return l.details[i]
		}
	}
	return detail{}
}

func (l *actionList) look(i int, field string, fits func(string) bool) string {
	a, known := &l.actions[i], &l.details[i]
	if field == rules.LossField && l.call.Opener != "" {
		return l.call.layerLoss()
	}
	if field == rules.LossField {
		if !loses(a) {
			return ""
		}
		if assumed, ok := l.on.assumed[field]; ok {
			return assumed
		}
		return l.lossOf(i, func(grade loss.Grade) bool { return fits(grade.String()) != fits(loss.None.String()) }).Grade.String()
	}
	return remembered(&known.looked, field, func(string) string { return l.lookAnew(i, field) })
}

// remembered finds the value of a key only once. Most calls never need the map, so it is made here.
func remembered[K comparable, V any](known *map[K]V, key K, find func(K) V) V {
	if *known == nil {
		*known = map[K]V{}
	}
	if _, found := (*known)[key]; !found {
		(*known)[key] = find(key)
	}
	return (*known)[key]
}

func (l *actionList) lookAnew(i int, field string) string {
	a, known := &l.actions[i], &l.details[i]
	applies := known.onThisDisk
	switch field {
	case rules.GuardField:
		if known.git != nil && a.Effect != string(shell.GitLeaseRemote) && l.takesGuard(known.git) {
			return guard.Uncommitted
		}
		kind := l.guard.Of(a)
		if kind == "" && l.guard.SwitchesHooksOff(a, l.sources) {
			return guard.Switch
		}
		return kind
	case rules.BranchField:
		applies = l.call.Project != ""
	case rules.RemoteBranchField:
		applies = a.Effect == string(shell.GitLeaseRemote)
	}
	if !applies {
		return ""
	}
	if assumed, ok := l.on.assumed[field]; ok {
		return assumed
	}
	switch field {
	case rules.BranchField:
		return l.survey().Branch()
	case rules.RemoteBranchField:
		return l.survey().RemoteBranch(known.git, slices.ContainsFunc(l.actions[:i], switchesBranch))
	case rules.ExistsField:
		return strconv.FormatBool(!l.survey().IsAbsent(a.Paths[0]) || l.movedInto(i, a.Paths[0]) != nil)
	case rules.GitField:
		if l.writtenBefore(i, a.Paths[0]) {
			return loss.Changed
		}
		return l.survey().InGit(a.Paths[0])
	default:
		return l.survey().Area(a.Paths[0])
	}
}

// sources lists the first files that the call reads, copies, moves or runs.
func (l *actionList) sources() (names []string) {
	const most = 64
	for i, known := range l.details {
		if a := &l.actions[i]; known.onThisDisk && a.Target == rules.Read {
			names = append(names, a.Paths[0])
		}
		if known.other != "" {
			names = append(names, known.other)
		}
		if known.script != nil && !slices.Contains(names, known.script.File) {
			names = append(names, known.script.File)
		}
	}
	return names[:min(len(names), most)]
}

func (l *actionList) survey() *loss.Survey {
	if l.surveyed == nil {
		undo := config.EffectiveUndo(l.policy.Level(UserLevel).Config, l.policy.Level(ProjectLevel).Config)
		l.surveyed = loss.New(l.layout, checkpoint.Of(l.call.Dirs, undo), l.call.Unsaved)
	}
	return l.surveyed
}

func switchesBranch(a rules.Action) bool {
	return (a.Program == "git" || a.Program == "gh") && slices.ContainsFunc(a.Args, func(arg string) bool { return arg == "checkout" || arg == "switch" }) ||
		a.Program == "git" && len(a.Args) > 2 && a.Args[0] == "rebase" && !slices.ContainsFunc(a.Args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

// takesGuard reports whether git would take away files of the guard, or what makes them guard.
func (l *actionList) takesGuard(use *shell.Git) bool {
	if l.on.assumed != nil {
		return l.on.assumed[rules.GuardField] == guard.Uncommitted
	}
	_, taken, _ := l.survey().Taken(use)
	taken = append(taken, l.survey().TakenOnceStaged(*use)...)
	for i, name := range slices.Concat(taken, l.survey().Replaced(use)) {
		action := l.base
		action.Target, action.Effect = rules.Write, string(shell.Delete)
		action.Place, action.Paths = l.layout.Locate(name)
		// A client's file is a guard by what ssg has put in it. To lose a saved exception only makes the guard stricter.
		names := func(text string) bool { return strings.Contains(text, "ssg") }
		switch kind := l.guard.Of(&action); {
		case kind == guard.Own && path.Base(name) != ApprovalsFile && path.Base(name) != AllowedFile:
			return true
		case kind == guard.Directory && l.guard.Installed(name):
			return true
		case kind == guard.Hook:
			if text, _ := l.layout.Disk.ReadFile(name, 1<<20); names(string(text)) && (i >= len(taken) || !names(l.survey().Committed(name))) {
				return true
			}
		}
	}
	return false
}
