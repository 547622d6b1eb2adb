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
type HookTables struct {
	HookEntry
	// Flat means that each handler is a [[hooks]] table that names its event.
	Flat bool
}

func (e HookTables) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	if present && e.Unusable != nil {
		return plan.Change{}, e.Unusable
	}
	return e.editTOML(view, e, present, func(text []byte, _ *reconcile.Record) ([]byte, error) {
		all, err := e.handlers(text)
		if err != nil {
			return nil, err
		}
		if !present {
			return e.without(text)
		}
		for _, h := range all {
			if key := e.unknownKey(h); key != "" && !e.owns(h.Handler) {
				view.Notify(plan.Failure, fmt.Sprintf("%s: a hook has the key %q, so the client ignores all hooks and the guard is off", e.Path, key), "Remove that key.")
			}
		}
		return e.install(text, e.own(all))
	})
}

// install writes the handlers anew unless they are good. In a flat list they go together.
func (e HookTables) install(text []byte, found []Handler) (_ []byte, err error) {
	if slices.EqualFunc(found, e.wanted(), e.isGood) {
		return text, nil
	}
	e.Events = slices.DeleteFunc(slices.Clone(e.Events), func(event Event) bool {
		own := slices.DeleteFunc(slices.Clone(found), func(h Handler) bool { return h.Event.Name != event.Name })
		return !e.Flat && !event.Off && len(own) == 1 && e.isGood(own[0], event)
	})
	text, err = e.without(text)
	for _, event := range e.wanted() {
		if err == nil {
			text, err = e.with(text, event, event.Handler)
		}
	}
	return text, err
}

// handlers lists everybody's.
func (e HookTables) handlers(text []byte) (all []Handler, err error) {
	if e.Flat {
		items, err := tomledit.Items(text, "hooks")
		for _, item := range items {
			handler := item.(map[string]any)
			all = append(all, Handler{Event: Event{Name: fmt.Sprint(handler["event"]), Handler: e.Events[0].Handler, Bare: true}, Handler: handler})
		}
		return all, err
	}
	for _, event := range e.Events {
		groups, err := tomledit.Items(text, "hooks", event.Name)
		if err != nil {
			return nil, err
		}
		all = append(all, HandlersOf(map[string]any{event.Name: groups}, "hooks", event)...)
	}
	return all, nil
}

// unknownKey finds one that a flat handler may not have.
func (e HookTables) unknownKey(h Handler) string {
	for key := range h.Handler {
		if e.Flat && !slices.Contains([]string{"event", "matcher", "command", "timeout"}, key) {
			return key
		}
	}
	return ""
}

func (e HookTables) isGood(h Handler, event Event) bool {
	if e.Flat && len(h.Handler) != 1+len(event.Handler) { // Any other key could keep it from running.
		return false
	}
	return h.Event.Name == event.Name && h.seesEveryCall() && h.Handler["async"] != true && hasFields(h.Handler, event.Handler)
}

// with adds a handler at the end of the file.
func (e HookTables) with(text []byte, event Event, handler jsonedit.Object) ([]byte, error) {
	if e.Flat {
		return tomledit.AppendItem(text, []string{"hooks"}, append(Fields("event", event.Name), handler...))
	}
	return tomledit.AppendItem(text, []string{"hooks", event.Name}, Fields("matcher", "*", "hooks", []jsonedit.Object{handler}))
}

// without takes out ssg's handlers, and the groups that hold no others.
func (e HookTables) without(text []byte) (_ []byte, err error) {
	if e.Flat {
		return tomledit.RemoveItems(text, []string{"hooks"}, e.owns)
	}
	isOurs := func(group map[string]any) bool {
		list, _ := group["hooks"].([]any)
		return len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool { handler, _ := item.(map[string]any); return !e.owns(handler) })
	}
	for _, event := range e.Events {
		if text, err = tomledit.RemoveItems(text, []string{"hooks", event.Name}, isOurs); err == nil {
			text, err = tomledit.RemoveItems(text, []string{"hooks", event.Name, "hooks"}, e.owns)
		}
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

func (e HookTables) excerpt(text []byte) string {
	all, _ := e.handlers(text) // Plan reports a broken file.
	var own []byte
	for _, h := range e.own(all) {
		own, _ = e.with(own, h.Event, ownPart(h.Handler, h.Event.Handler)) // All of it was TOML.
	}
	return string(own)
}

// Installed lists the commands with which the client guards a call now.
func (e HookTables) Installed(view *reconcile.View) []Command {
	all, _ := e.handlers(view.Peek(e.Path)) // Plan reports a broken file.
	return e.guards(e.own(all))
}
