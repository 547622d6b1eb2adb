package kind

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/jsonedit"
)

// Shared is a config file in which ssg owns entries and nothing else.
type Shared struct {
	Path string
	Mode fs.FileMode // For a new file.
	// Strict means that the client drops the whole file at a comment or a trailing comma.
	Strict bool
}

// read returns the file's text for an edit. Where an entry is to be absent and no sign of it exists, there is
// nothing to edit: the broken config of a client that ssg never touched is not ssg's concern.
func (f Shared) read(view *reconcile.View, present bool) (data []byte, edit bool, err error) {
	known := present || len(view.Record(f.Path).Entries) > 0
	file, err := view.Read(f.Path)
	switch {
	case err != nil && known:
		return nil, false, err
	case file == nil:
		view.SetRecord(f.Path, reconcile.Record{}) // It described a file that is gone.
		return nil, present, nil
	}
	return file.Data, known || bytes.Contains(file.Data, []byte("ssg")), nil
}

// save stores the outcome of an edit: data, or no file for nil. It completes the change that describes it.
func (f Shared) save(view *reconcile.View, address string, present bool, before, after []byte, record reconcile.Record, change *plan.Change) error {
	changed := !bytes.Equal(before, after) || (before == nil) != (after == nil)
	if change.Action = plan.Between(change.Before != "" || !present, present, true); !changed {
		*change = plan.Change{Action: plan.None, Path: f.Path}
	}
	record.Entries = slices.DeleteFunc(slices.Clone(record.Entries), func(entry string) bool { return entry == address })
	if present {
		record.Entries = append(record.Entries, address)
		slices.Sort(record.Entries)
	} else if len(record.Entries) == 0 {
		record = reconcile.Record{}
	}
	if changed || !present {
		view.SetRecord(f.Path, record)
	}
	var err error
	if after == nil {
		err = view.Remove(f.Path)
	} else {
		err = view.Write(f.Path, after, f.Mode)
	}
	if errors.Is(err, reconcile.ErrReadOnly) {
		if present {
			return fmt.Errorf("%w. Make it writable, or add this by hand:\n%s", err, strings.TrimSpace(change.After))
		}
		return fmt.Errorf("%w. Make it writable, or take this out by hand:\n%s", err, strings.TrimSpace(change.Before))
	}
	return err
}

// Document is a shared JSON file in the middle of an edit.
type Document struct {
	*jsonedit.Document
	Shared
	View   *reconcile.View
	record reconcile.Record
	// disposable means that the file goes once it holds nothing.
	disposable bool
	// excerpts gives ssg's own part before and after the edit. It is called only if the file changes.
	excerpts func() (before, after string)
}

// editJSON runs an edit, which sets the document's excerpts, and stores the result.
func (f Shared) editJSON(view *reconcile.View, address string, present bool, edit func(*Document, *plan.Change) error) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: f.Path}
	data, needed, err := f.read(view, present)
	if !needed {
		return change, err
	}
	doc := Document{Shared: f, View: view, record: view.Record(f.Path)}
	// Without state nobody knows who made a file, but an empty one with our name is nobody else's.
	doc.disposable = strings.Contains(f.Path, client.EntryName)
	if doc.Document, err = jsonedit.Open(data, doc.record.Origins); err == nil {
		err = edit(&doc, &change)
	}
	if err != nil {
		return change, inFile(f.Path, err)
	}
	doc.record.Origins = doc.Origins()
	after := doc.Bytes()
	if !bytes.Equal(data, after) {
		change.Before, change.After = doc.excerpts()
	}
	if !present && doc.disposable && doc.isHollow() {
		after = nil
	}
	return change, f.save(view, address, present, data, after, doc.record, &change)
}

// Peek opens a file only to look at it. One that is missing or broken reads as empty.
func Peek(view *reconcile.View, path string) *Document {
	doc := &Document{Shared: Shared{Path: path}, View: view}
	if file, _ := view.Read(path); file != nil {
		doc.Document, _ = jsonedit.Open(file.Data, nil)
	}
	if doc.Document == nil {
		doc.Document, _ = jsonedit.Open(nil, nil)
	}
	return doc
}

// inFile names the file of an editor's error, in the file:line:column form.
func inFile(path string, err error) error {
	if at, ok := errors.AsType[*jsonedit.Error](err); ok {
		return fmt.Errorf("%s:%d:%d: %w", path, at.Line, at.Column, at.Cause)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// value is the value at a path, or nil where there is none or it cannot be reached.
func (d *Document) Value(path ...any) any {
	value, _, _ := d.Get(path)
	return value
}

// Report tells of a value that keeps an entry from working.
func (d *Document) Report(level plan.Level, at jsonedit.Path, text, fix string) {
	d.View.Notify(level, inFile(d.Path, d.Errorf(at, "%s", text)).Error(), fix)
}

// checkSyntax warns of what the editor reads but the client may not.
func (d *Document) checkSyntax(level plan.Level, consequence string) {
	if line, loose := d.Loose(); loose && d.Strict {
		d.View.Notify(level, fmt.Sprintf("%s:%d: the client ignores the whole file because of a comment or trailing comma, so %s", d.Path, line, consequence),
			"Remove the comments and trailing commas.")
	}
	if d.HasBOM() {
		d.View.Notify(plan.Warning, d.Path+" starts with a byte order mark, which some versions of the client refuse", "Save it as UTF-8 without one.")
	}
}

// isHollow reports whether the file holds nothing but empty containers and a version.
func (d *Document) isHollow() bool {
	root, _ := d.Value().(map[string]any)
	delete(root, "version")
	_, commented := d.Loose()
	return !commented && isHollow(root)
}

func isHollow(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			if !isHollow(member) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return false
}

// setFields sets the named fields of an object, and of the objects in it. Fields that the user added stay.
func (d *Document) setFields(at jsonedit.Path, fields jsonedit.Object) error {
	if _, found, err := d.Get(at); err != nil {
		return err
	} else if !found {
		return d.Set(at, fields)
	}
	for _, field := range fields {
		var err error
		if inner, nested := field.Value.(jsonedit.Object); nested {
			err = d.setFields(below(at, field.Name), inner)
		} else {
			err = d.Set(below(at, field.Name), field.Value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func below(at jsonedit.Path, steps ...any) jsonedit.Path { return append(slices.Clip(at), steps...) }

// Fields pairs names with values, in order.
func Fields(pairs ...any) jsonedit.Object {
	fields := jsonedit.Object{}
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, jsonedit.Field{Name: pair[0].(string), Value: pair[1]})
	}
	return fields
}

// ownPart copies, from a decoded entry, the fields that model names. Any other may hold a secret.
func ownPart(entry any, model jsonedit.Object) jsonedit.Object {
	members, _ := entry.(map[string]any)
	part := jsonedit.Object{}
	for _, field := range model {
		value, found := members[field.Name]
		if inner, nested := field.Value.(jsonedit.Object); nested {
			value = ownPart(value, inner)
		}
		if found {
			part = append(part, jsonedit.Field{Name: field.Name, Value: writable(value)})
		}
	}
	return part
}

// writable turns a decoded value into one that the editor can write.
func writable(value any) any {
	switch value := value.(type) {
	case string, bool, jsonedit.Object:
		return value
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return int(whole)
		}
		return value.String()
	case []any:
		var texts []string
		for _, item := range value {
			texts = append(texts, fmt.Sprint(writable(item)))
		}
		return texts
	}
	return "..."
}

// excerpt renders a document that holds only what fill puts in it.
func excerpt(fill func(*jsonedit.Document) error) string {
	doc, err := jsonedit.Open(nil, nil)
	if err == nil {
		err = fill(doc)
	}
	if err != nil {
		return err.Error()
	}
	return string(doc.Bytes())
}
