package kind

import (
	"fmt"
	"slices"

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
	return e.editJSON(view, e.address, present, func(doc *Document, _ *plan.Change) error {
		entry, _, err := doc.Get(e.At)
		if err != nil {
			return err
		}
		if !present {
			doc.excerpts = func() (string, string) { return e.describe(ownPart(entry, e.Fields)), "" }
			return e.remove(doc)
		}
		doc.excerpts = func() (string, string) { return e.describe(ownPart(entry, e.Fields)), e.describe(e.Fields) }
		doc.checkSyntax(plan.Warning, "ssg's entry is not loaded")
		if members, _ := entry.(map[string]any); members["disabled"] == true || members["enabled"] == false {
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

func (e ObjectEntry) describe(fields jsonedit.Object) string {
	if len(fields) == 0 {
		return ""
	}
	return excerpt(func(doc *jsonedit.Document) error { return (&Document{Document: doc}).setFields(e.At, fields) })
}

// TableEntry is ssg's table in a shared TOML file.
type TableEntry struct {
	ID
	Shared
	Table  []string
	Fields jsonedit.Object
}

func (e TableEntry) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: e.Path}
	before, needed, err := e.read(view, present)
	if !needed {
		return change, err
	}
	entry, found, err := tomledit.Get(before, e.Table)
	if err != nil {
		return change, inFile(e.Path, err)
	}
	if found {
		change.Before = e.describe(ownPart(entry, e.Fields))
	}
	record := view.Record(e.Path)
	var after []byte
	if present {
		change.After = e.describe(e.Fields)
		after, err = tomledit.SetTable(before, e.Table, e.Fields)
	} else {
		after, err = tomledit.RemoveTable(before, e.Table)
	}
	if err != nil {
		return change, inFile(e.Path, err)
	}
	return change, e.saveTOML(view, e.address, present, before, after, record, &change)
}

// saveTOML is save for a file that goes once it is empty, if ssg made it.
func (f Shared) saveTOML(view *reconcile.View, address string, present bool, before, after []byte, record reconcile.Record, change *plan.Change) error {
	const wholeFile = "file"
	if before == nil {
		record.Added = append(record.Added, wholeFile)
	}
	if after = append([]byte{}, after...); len(after) == 0 && slices.Contains(record.Added, wholeFile) {
		after = nil
	}
	return f.save(view, address, present, before, after, record, change)
}

func (e TableEntry) describe(fields jsonedit.Object) string {
	text, err := tomledit.SetTable(nil, e.Table, fields)
	if err != nil {
		return fmt.Sprintln(err)
	}
	return string(text)
}
