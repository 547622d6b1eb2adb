package engine

import (
	"path"
	"slices"
	"strings"

	"ssg/engine/internal/loss"
	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
)

// restoreOperation marks a discard of named files.
const restoreOperation = "restore"

// earlier is what the commands of a line have done before a later one runs. Each part is made when first needed.
type earlier struct {
	written map[string]int // The first action that writes each path.
	renames []int
	moved   map[int]loss.Loss
}

// loses reports whether an action deletes, replaces or discards.
func loses(a *rules.Action) bool {
	return deletes(a) || a.Effect == string(shell.Overwrite) || a.Effect == string(shell.GitDiscard)
}

func deletes(a *rules.Action) bool {
	return a.Effect == string(shell.Delete) || a.Effect == string(shell.DeleteTree)
}

// lossOf spares itself git where matters says that no rule tells a grade from none.
func (l *actionList) lossOf(i int, matters func(loss.Grade) bool) (found loss.Loss) {
	a, known, unknown := &l.actions[i], &l.details[i], loss.Loss{Grade: loss.Unknown}
	switch {
	case a.Operation == restoreOperation:
		for _, name := range l.survey().NamedFiles(known.git) {
			found = found.And(l.lossAt(i, name, matters))
		}
		return found
	case a.Effect == string(shell.GitDiscard):
		return l.discardLoss(i)
	case !known.onThisDisk && a.Place != paths.Unknown:
		return loss.Loss{Grade: loss.Final, Why: "it is on another host"}
	case !known.onThisDisk:
		return unknown
	case a.Effect != string(shell.Overwrite):
		return l.lossAt(i, a.Paths[0], matters)
	}
	name, _ := l.layout.Resolve(a.Paths[0], true)
	if info, err := l.layout.Disk.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return unknown // An archive or a copy fills a directory with names that the line does not show.
	}
	return l.lossAt(i, name, matters)
}

// lossAt is the loss of a path once the earlier commands of the line have run.
func (l *actionList) lossAt(i int, name string, matters func(loss.Grade) bool) loss.Loss {
	found := l.survey().Of(name, matters)
	if l.writtenBefore(i, name) {
		found = l.survey().AtLeastSaved(found)
	}
	for _, j := range l.movedInto(i, name) {
		found = found.And(remembered(&l.moved, j, l.movedLoss))
	}
	return found
}

// movedLoss is the loss of what a rename has brought, should it go.
func (l *actionList) movedLoss(i int) loss.Loss {
	return l.lossAt(i, l.details[i].other, func(loss.Grade) bool { return true })
}

// writtenBefore reports whether an earlier command of the line writes a path, or something below it.
func (l *actionList) writtenBefore(i int, name string) bool {
	if l.written == nil {
		l.written = map[string]int{}
		for j := range slices.Backward(l.actions) {
			if a := &l.actions[j]; l.details[j].onThisDisk && rules.Write.Covers(a.Target) && (a.Effect == string(shell.Overwrite) || a.Effect == string(shell.Append)) {
				for at := loss.FixedStart(a.Paths[0]); at != "/" && at != "."; at = path.Dir(at) {
					l.written[at] = j
				}
			}
		}
	}
	first, isWritten := l.written[loss.FixedStart(name)]
	return isWritten && first < i && l.actions[first].Command != l.actions[i].Command
}

// movedInto lists the earlier renames that bring something to a path, into it, or to a directory above it.
func (l *actionList) movedInto(i int, name string) (renames []int) {
	if l.renames == nil {
		l.renames = []int{}
		for j := range l.actions {
			if a := &l.actions[j]; a.Operation == "rename" && l.details[j].onThisDisk && a.Effect != string(shell.Move) && rules.Write.Covers(a.Target) {
				l.renames = append(l.renames, j)
			}
		}
	}
	name = loss.FixedStart(name) + "/"
	for _, j := range l.renames {
		if j >= i {
			break
		}
		if to := loss.FixedStart(l.actions[j].Paths[0]) + "/"; l.actions[j].Command != l.actions[i].Command && (strings.HasPrefix(to, name) || strings.HasPrefix(name, to)) {
			renames = append(renames, j)
		}
	}
	return renames
}
