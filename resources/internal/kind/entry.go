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
}

func (e ObjectEntry) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	return e.editJSON(view, e, present, func(doc *Document) error {
		if !present {
			return e.remove(doc)
		}
		doc.checkSyntax(plan.Warning, "ssg's entry is not loaded")
		if doc.Value(below(e.At, "disabled")...) == true || doc.Value(below(e.At, "enabled")...) == false {
			doc.Report(plan.Warning, e.At, "ssg's entry is switched off", "Switch it on, unless you want it so.")
		}
		return doc.setFields(e.At, e.Fields)
	})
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
	Table  []string
	Fields jsonedit.Object
}

func (e TableEntry) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	return e.editTOML(view, e, present, func(text []byte, _ *reconcile.Record) ([]byte, error) {
		if present {
			return tomledit.SetTable(text, e.Table, e.Fields)
		}
		return tomledit.RemoveTable(text, e.Table)
	})
}

func (e TableEntry) excerpt(text []byte) string {
	var own []byte
	if table, found, _ := tomledit.Get(text, e.Table); found {
		own, _ = tomledit.SetTable(nil, e.Table, ownPart(table, e.Fields)) // All of it was TOML.
	}
	return string(own)
}
