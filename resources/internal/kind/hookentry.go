package kind

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"ssg/internal/client"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/jsonedit"
)

// HookEntry is ssg's handlers in a client's hook config.
type HookEntry struct {
	ID
	Shared
	// IsOurs recognises ssg's command line.
	IsOurs func(line string) bool
	// Unusable says why the commands cannot be spelt, if so.
	Unusable error
	// Named means that the file's top-level keys are hooks with names, of which one is ssg's. Otherwise all
	// handlers stand under "hooks".
	Named bool
	// Top means that the events are the top-level keys.
	Top bool
	// Events starts with the one that guards a call.
	Events []Event
	// Versioned means that the file needs "version": 1.
	Versioned bool
	// Refused lists fields that a user may add to ssg's handler, and with which it no longer stops every call.
	Refused []string
	// WorkDir is where the client runs the commands, if not in the workspace.
	WorkDir string
	// Inspect reports what else keeps the client from running the hook.
	Inspect func(doc *Document)
}

func (e HookEntry) root() string {
	if e.Named {
		return client.EntryName
	}
	if e.Top {
		return ""
	}
	return "hooks"
}

func (e HookEntry) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	if present && e.Unusable != nil {
		return plan.Change{}, e.Unusable
	}
	var found []Handler
	change, err := e.editJSON(view, e, present, func(doc *Document) (err error) {
		if found, err = e.Find(doc); err != nil {
			return err
		}
		if !present {
			return e.uninstall(doc, found)
		}
		if err := e.install(doc, slices.Clone(found)); err != nil {
			return err
		}
		doc.checkSyntax(plan.Failure, "the guard is off")
		e.Inspect(doc)
		return nil
	})
	switch copies := len(e.guards(found)); {
	case !present || change.Action == plan.None:
	case e.isOutdated(found):
		markOutdated(&change)
	case copies > 1:
		change.Reason = fmt.Sprintf("installed %d times", copies)
	}
	return change, err
}

func (e HookEntry) wanted() []Event {
	return slices.DeleteFunc(slices.Clone(e.Events), func(event Event) bool { return event.Off })
}

// owns recognises ssg's handler. Most are as they were written, which saves parsing their line.
func (e HookEntry) owns(handler map[string]any) bool {
	line := CommandOf(handler)
	isWritten := func(field jsonedit.Field) bool {
		return field.Value == line && slices.Contains(commandKeys, field.Name)
	}
	return e.Unusable == nil && slices.ContainsFunc(e.Events, func(event Event) bool { return slices.ContainsFunc(event.Handler, isWritten) }) || e.IsOurs(line)
}

func (e HookEntry) own(all []Handler) []Handler {
	return slices.DeleteFunc(all, func(h Handler) bool { return !e.owns(h.Handler) })
}

// serves reports whether a handler stands where ssg puts that of an event.
func (e HookEntry) serves(h Handler, event Event) bool {
	return h.Root == e.root() && h.Event.Name == event.Name && h.seesEveryCall()
}

// isOutdated reports whether the handlers are exactly those that an earlier ssg wrote.
func (e HookEntry) isOutdated(found []Handler) bool {
	wanted := slices.DeleteFunc(e.wanted(), func(event Event) bool { return event.Former == nil })
	changed := slices.ContainsFunc(wanted, func(event Event) bool { return !reflect.DeepEqual(event.Former, event.Handler) })
	return changed && slices.EqualFunc(found, wanted, func(h Handler, event Event) bool { return e.serves(h, event) && hasFields(h.Handler, event.Former) })
}

// Find lists ssg's handlers in the order of the file, so that removing them from the last keeps the paths valid.
func (e HookEntry) Find(doc *Document) ([]Handler, error) {
	for _, event := range e.Events {
		if _, err := doc.Has(under(e.root(), event.Name)); err != nil {
			return nil, err
		}
	}
	roots := map[string]any{}
	if e.Named {
		roots, _ = doc.Value().(map[string]any)
	} else {
		roots[e.root()] = doc.Value(under(e.root())...)
	}
	var all []Handler
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		for _, event := range e.Events {
			all = append(all, HandlersOf(roots[root], root, event)...)
		}
	}
	return e.own(all), nil
}

// install leaves one good handler for each wanted event, and no others.
func (e HookEntry) install(doc *Document, found []Handler) (err error) {
	if e.Versioned && doc.Value("version") == nil {
		doc.record.Added = []string{"version"}
		err = doc.Set(jsonedit.Path{"version"}, 1)
	}
	for _, event := range e.wanted() {
		switch i := slices.IndexFunc(found, func(h Handler) bool { return e.serves(h, event) }); {
		case err != nil:
		case i >= 0:
			e.refuseFields(doc, found[i])
			err = doc.setFields(found[i].Path, event.Handler)
			found = slices.Delete(found, i, i+1)
		case event.Bare:
			err = doc.Append(under(e.root(), event.Name), event.Handler)
		default:
			err = doc.Append(under(e.root(), event.Name), Fields("matcher", "*", "hooks", []any{event.Handler}))
		}
	}
	if err != nil {
		return err
	}
	return removeHandlers(doc, found)
}

func (e HookEntry) uninstall(doc *Document, handlers []Handler) error {
	if err := removeHandlers(doc, handlers); err != nil {
		return err
	}
	// With no record, as in a clone, a bare version cannot be told from the user's, and is of no use to them.
	doc.disposable = doc.disposable || e.Versioned && len(handlers) > 0 && len(doc.record.Entries) == 0
	if own, ok := doc.Value(client.EntryName).(map[string]any); e.Named && ok {
		if delete(own, "enabled"); isHollow(own) {
			return doc.Remove(jsonedit.Path{client.EntryName})
		}
	}
	// Handlers that others have added since need the version too. Those that were there before did without.
	if slices.Contains(doc.record.Added, "version") && (doc.Value("hooks") == nil || isHollow(doc.Value("hooks")) || doc.record.Origins["/hooks"] == "") {
		return doc.Remove(jsonedit.Path{"version"})
	}
	return nil
}

func (e HookEntry) refuseFields(doc *Document, h Handler) {
	for _, name := range e.Refused {
		if value := h.Handler[name]; h.Event.Name == e.Events[0].Name && value != nil && value != false {
			doc.Report(plan.Failure, below(h.Path, name), fmt.Sprintf("with %q, ssg's hook lets calls run unchecked", name), "Remove that field.")
		}
	}
}

func (e HookEntry) guards(found []Handler) []Command {
	var commands []Command
	for _, handler := range found {
		if handler.Event.Name == e.Events[0].Name {
			commands = append(commands, Command{CommandOf(handler.Handler), e.WorkDir})
		}
	}
	return commands
}

// Installed lists the commands with which the client guards a call now.
func (e HookEntry) Installed(view *reconcile.View) []Command {
	found, _ := e.Find(Peek(view, e.Path))
	return e.guards(found)
}

func (e HookEntry) excerpt(text []byte) string {
	found, _ := e.Find(open(text)) // Plan reports a broken file.
	own := open(nil)
	for _, h := range found {
		item := ownPart(h.Handler, h.Event.Handler)
		if h.Group != nil {
			item = append(ownPart(h.Group, Fields("matcher", "")), Fields("hooks", []any{item})...)
		}
		_ = own.Append(under(h.Root, h.Event.Name), item) // It comes from a document.
	}
	return string(own.Bytes())
}
