package kind

import (
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/jsonedit"
	"ssg/resources/tomledit"
)

// ObjectEntry is an object of ssg's in a shared JSON file, of which ssg owns the named fields.
type ObjectEntry struct {
	ID
	Shared
	At     jsonedit.Path // Empty for fields of the file's root.
	Fields jsonedit.Object
	Former jsonedit.Object // What an earlier ssg wrote in their place, and that still works.
}

func (e ObjectEntry) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change, err := e.editJSON(view, e, present, func(doc *Document) error {
		if !present {
			return e.remove(doc)
		}
		doc.checkSyntax(plan.Warning, "ssg's entry is not loaded")
		if doc.Value(below(e.At, "disabled")...) == true || doc.Value(below(e.At, "enabled")...) == false {
			doc.Report(plan.Warning, e.At, "ssg's entry is switched off", "Switch it on, unless you want it so.")
		}
		return doc.setFields(e.At, e.Fields)
	})
	if change.Action == plan.Update && change.Before == render(e.At, e.Former) {
		markOutdated(&change)
	}
	return change, err
}

func (e ObjectEntry) remove(doc *Document) error {
	if len(e.At) > 0 {
		return doc.Remove(e.At)
	}
	for _, field := range e.Fields {
		if err := doc.Remove(jsonedit.Path{field.Name}); err != nil {
			return err
		}
	}
	return nil
}

func (e ObjectEntry) excerpt(text []byte) string {
	return render(e.At, ownPart(open(text).Value(e.At...), e.Fields))
}

// TableEntry is ssg's table in a shared TOML file.
type TableEntry struct {
	ID
	Shared
	Table          []string
	Fields, Former jsonedit.Object
}

func (e TableEntry) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change, err := e.editTOML(view, e, present, func(text []byte, _ *reconcile.Record) ([]byte, error) {
		if present {
			return tomledit.SetTable(text, e.Table, e.Fields)
		}
		return tomledit.RemoveTable(text, e.Table)
	})
	if change.Action == plan.Update && change.Before == e.render(e.Former) {
		markOutdated(&change)
	}
	return change, err
}

func (e TableEntry) excerpt(text []byte) string {
	if table, found, _ := tomledit.Get(text, e.Table); found {
		return e.render(ownPart(table, e.Fields))
	}
	return ""
}

func (e TableEntry) render(fields jsonedit.Object) string {
	text, _ := tomledit.SetTable(nil, e.Table, fields) // Plan reports what cannot be written.
	return string(text)
}
