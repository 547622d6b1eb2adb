package kind

import (
	"fmt"
	"slices"

	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/jsonedit"
	"ssg/resources/tomledit"
)

// HookTables is a HookEntry in a TOML file: one [[hooks.EVENT]] table for each event.
type HookTables struct{ HookEntry }

func (e HookTables) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: e.Path}
	if present && e.Unusable != nil {
		return change, e.Unusable
	}
	before, needed, err := e.read(view, present)
	if !needed {
		return change, err
	}
	after := before
	for _, event := range e.Events {
		if after, err = e.edit(after, event, present && !event.Off); err != nil {
			return change, inFile(e.Path, err)
		}
	}
	change.Before, change.After = e.describe(before), e.describe(after)
	return change, e.saveTOML(view, e.address, present, before, after, view.Record(e.Path), &change)
}

// handlers lists the handlers of a group, ssg's apart from the others.
func (e HookTables) handlers(group map[string]any) (own []map[string]any, others int) {
	list, _ := group["hooks"].([]any)
	for _, item := range list {
		if handler, _ := item.(map[string]any); e.IsOurs(CommandOf(handler)) {
			own = append(own, handler)
		}
	}
	return own, len(list) - len(own)
}

// edit leaves one good handler for an event, or none.
func (e HookTables) edit(text []byte, event Event, wanted bool) ([]byte, error) {
	path := []string{"hooks", event.Name}
	groups, err := tomledit.Items(text, path)
	all, good := 0, 0
	for _, group := range groups {
		own, _ := e.handlers(group)
		for _, handler := range own {
			if all++; (Handler{Group: group}).seesEveryCall() && handler["async"] != true && fmt.Sprint(ownValues(handler, event.Handler)) == fmt.Sprint(event.Handler) {
				good++
			}
		}
	}
	if err != nil || wanted && all == 1 && good == 1 {
		return text, err
	}
	text, err = removeItems(text, path, func(group map[string]any) bool { own, others := e.handlers(group); return len(own) > 0 && others == 0 })
	if err == nil {
		text, err = removeItems(text, append(path, "hooks"), func(handler map[string]any) bool { return e.IsOurs(CommandOf(handler)) })
	}
	if err != nil || !wanted {
		return text, err
	}
	return tomledit.AppendItem(text, path, Fields("matcher", "*", "hooks", []jsonedit.Object{event.Handler}))
}

// ownValues is ownPart for a table, whose integers are int64.
func ownValues(handler map[string]any, model jsonedit.Object) jsonedit.Object {
	part := ownPart(handler, model)
	for i, field := range part {
		if number, ok := handler[field.Name].(int64); ok {
			part[i].Value = int(number)
		}
	}
	return part
}

func removeItems(text []byte, path []string, goes func(map[string]any) bool) ([]byte, error) {
	items, err := tomledit.Items(text, path)
	for i, item := range slices.Backward(items) {
		if err == nil && goes(item) {
			text, err = tomledit.RemoveItem(text, path, i)
		}
	}
	return text, err
}

func (e HookTables) own(text []byte, event Event) (handlers []map[string]any) {
	groups, _ := tomledit.Items(text, []string{"hooks", event.Name}) // Plan reports a broken file.
	for _, group := range groups {
		own, _ := e.handlers(group)
		handlers = append(handlers, own...)
	}
	return handlers
}

func (e HookTables) describe(text []byte) string {
	var excerpt []byte
	for _, event := range e.Events {
		for _, handler := range e.own(text, event) {
			excerpt, _ = tomledit.AppendItem(excerpt, []string{"hooks", event.Name, "hooks"}, ownValues(handler, event.Handler)) // All of it was TOML.
		}
	}
	return string(excerpt)
}

// Installed lists the commands with which the client guards a call now.
func (e HookTables) Installed(view *reconcile.View) (commands []Command) {
	if file, _ := view.Read(e.Path); file != nil {
		for _, handler := range e.own(file.Data, e.Events[0]) {
			commands = append(commands, Command{Line: CommandOf(handler)})
		}
	}
	return commands
}
