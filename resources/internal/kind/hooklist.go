package kind

import (
	"fmt"
	"slices"

	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/jsonedit"
	"ssg/resources/tomledit"
)

// HookList is a HookEntry in a TOML file where each handler is a [[hooks]] table that names its event.
type HookList struct{ HookEntry }

var hookList = []string{"hooks"}

func (e HookList) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: e.Path}
	if present && e.Unusable != nil {
		return change, e.Unusable
	}
	before, needed, err := e.read(view, present)
	if !needed {
		return change, err
	}
	items, err := tomledit.Items(before, hookList)
	after := before
	if err == nil && (!present || !e.isComplete(items)) {
		after, err = removeItems(before, hookList, e.isOurs)
		for _, event := range e.Events {
			if err == nil && present {
				after, err = tomledit.AppendItem(after, hookList, tableOf(event))
			}
		}
	}
	if err != nil {
		return change, inFile(e.Path, err)
	}
	for _, item := range items {
		for key := range item {
			if present && !e.isOurs(item) && !slices.Contains([]string{"event", "matcher", "command", "timeout"}, key) {
				view.Notify(plan.Failure, fmt.Sprintf("%s: a hook has the key %q, so the client ignores all hooks and the guard is off", e.Path, key), "Remove that key.")
			}
		}
	}
	change.Before, change.After = e.describe(before), e.describe(after)
	return change, e.saveTOML(view, e.address, present, before, after, view.Record(e.Path), &change)
}

func tableOf(event Event) jsonedit.Object {
	return append(Fields("event", event.Name), event.Handler...)
}

func (e HookList) isOurs(item map[string]any) bool { return e.IsOurs(CommandOf(item)) }

// isComplete reports whether ssg's handlers are the wanted ones and no more. Any other key could keep one from running.
func (e HookList) isComplete(items []map[string]any) bool {
	own := slices.DeleteFunc(slices.Clone(items), func(item map[string]any) bool { return !e.isOurs(item) })
	return slices.EqualFunc(own, e.Events, func(item map[string]any, event Event) bool {
		wanted := tableOf(event)
		return len(item) == len(wanted) && fmt.Sprint(ownValues(item, wanted)) == fmt.Sprint(wanted)
	})
}

func (e HookList) own(text []byte) []map[string]any {
	items, _ := tomledit.Items(text, hookList) // Plan reports a broken file.
	return slices.DeleteFunc(items, func(item map[string]any) bool { return !e.isOurs(item) })
}

func (e HookList) describe(text []byte) string {
	var excerpt []byte
	for _, item := range e.own(text) {
		excerpt, _ = tomledit.AppendItem(excerpt, hookList, ownValues(item, tableOf(e.Events[0]))) // All of it was TOML.
	}
	return string(excerpt)
}

// Installed lists the commands with which the client guards a call now.
func (e HookList) Installed(view *reconcile.View) (commands []Command) {
	if file, _ := view.Read(e.Path); file != nil {
		for _, item := range e.own(file.Data) {
			if item["event"] == e.Events[0].Name {
				commands = append(commands, Command{Line: CommandOf(item)})
			}
		}
	}
	return commands
}
