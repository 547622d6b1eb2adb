package engine

import (
	"path"

	"ssg/engine/rules"
)

// onLinkItself reports whether a program's file operation leaves a link's target alone.
func (c Call) onLinkItself() bool {
	return c.Operation != "" && c.Operation != "open" && c.Operation != "truncate"
}

// layerLoss takes no look at the disk, since a build deletes thousands of files.
func (c Call) layerLoss() string {
	switch {
	case c.Operation != "unlink" && c.Operation != "rmdir" && c.Operation != "rename":
		return ""
	case c.Lossless:
		return "none"
	}
	return "unknown"
}

// addStarted adds a program that the layers saw start, and what its arguments say that it will do. What it starts in
// turn comes by itself. Its opens do too, so arguments that are too much for the analysis stop nothing.
func (l *actionList) addStarted() {
	l.base.Program, l.base.Args = path.Base(l.call.Argv[0]), l.call.Argv[1:]
	l.addSent()
	l.addInner(l.base.Line)
}

// startedByOther reports whether a fact of a started program's line is about another program.
func (l *actionList) startedByOther(program string) bool {
	return l.base.Origin == rules.OriginExec && len(l.call.Argv) > 0 && program != l.base.Program
}
