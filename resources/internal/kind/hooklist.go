package kind

import (
	"ssg/plan"
	"ssg/reconcile"
)

// HookList is flat HookTables.
type HookList struct{ HookEntry }

func (e HookList) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	return HookTables{e.HookEntry, true}.Plan(view, present)
}

// Installed lists the commands with which the client guards a call now.
func (e HookList) Installed(view *reconcile.View) []Command {
	return HookTables{e.HookEntry, true}.Installed(view)
}
