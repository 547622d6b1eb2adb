package engine

import (
	"ssg/engine/rules"
	"ssg/internal/client"
	"ssg/internal/locate"
)

// binarySpelling is how a rule names the running ssg, wherever it is installed.
const binarySpelling = "<ssg>"

// addPath adds an action on an absolute path, and a second one if links lead elsewhere. An action on a link itself,
// such as deleting it, does not follow the last element.
func (l *actionList) addPath(action rules.Action, name string, followLast bool, known detail) {
	clean := l.layout.System.Clean(name)
	resolved, isDir := l.layout.Resolve(name, followLast)
	if isDir && l.call.Opener != "" && action.Target == rules.Read {
		action.Target = rules.Search // Opening a directory only lists it.
	}
	l.addLocated(action, clean, known)
	if resolved != clean {
		l.addLocated(action, resolved, known)
	}
}

func (l *actionList) addLocated(action rules.Action, name string, known detail) {
	action.Place, action.Paths = l.layout.Locate(name)
	if rules.Write.Covers(action.Target) && l.guard.IsBinary(&action) {
		action.Paths = append(action.Paths, binarySpelling)
	}
	known.onThisDisk = true
	l.add(action, known)
}

// likelyPaths returns globs of the paths that the guard and the rules object to. Few calls need them.
func (l *actionList) likelyPaths() []string {
	globs := []string{locate.DataDirName + "/" + locate.RulesDirName + "/*.rules"}
	for _, guarded := range client.GuardedPaths() {
		globs = append(globs, guarded.Path)
	}
	return append(globs, l.pathGlobs(func(rule *rules.Rule) bool { return rule.Verdict != rules.Allow })...)
}

func (l *actionList) pathGlobs(of func(*rules.Rule) bool) (globs []string) {
	for _, level := range l.policy.Levels {
		for _, rule := range level.Rules {
			if of(rule) {
				globs = append(globs, rule.PathGlobs()...)
			}
		}
	}
	return globs
}
