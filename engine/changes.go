package engine

import (
	"slices"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
)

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
		changes.Tree = changes.Tree || a.Inner && (writes && !l.losesNoFile(i) || a.Target == rules.Execution && !l.details[i].contained)
	}
	slices.Sort(changes.Paths)
	changes.Paths = slices.Compact(changes.Paths)
	return changes
}

// losesNoFile reports whether a write only creates a known path, or deletes inside a well-known cache.
func (l *actionList) losesNoFile(i int) bool {
	a := &l.actions[i]
	return l.details[i].onThisDisk && !strings.Contains(a.Paths[0], "${") && (a.Effect == string(shell.Create) || deletes(a) && l.survey().IsCache(a.Paths[0]))
}

// onlyFills reports whether an action puts files into a directory of the project, which does not make all of it the call's.
func (l *actionList) onlyFills(a *rules.Action) bool {
	if a.Effect != string(shell.Create) && (a.Effect != string(shell.Overwrite) || a.Place != paths.Project && a.Place != paths.ProjectRoot) {
		return false
	}
	info, err := l.layout.Stat(a.Paths[0])
	return err == nil && info.IsDir()
}
