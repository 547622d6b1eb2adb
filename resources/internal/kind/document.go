package kind

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/jsonedit"
)

// Document is a shared JSON file that is being edited or looked at.
type Document struct {
	*jsonedit.Document
	Shared
	View   *reconcile.View
	record *reconcile.Record
	// disposable means that the file goes once it holds nothing.
	disposable bool
}

// editJSON is edit for a JSON file.
func (f Shared) editJSON(view *reconcile.View, e entry, present bool, edit func(*Document) error) (plan.Change, error) {
	return f.edit(view, e, present, func(text []byte, record *reconcile.Record) ([]byte, error) {
		parsed, err := jsonedit.Open(text, record.Origins)
		if err != nil {
			return nil, err
		}
		// Without state nobody knows who made a file, but an empty one with our name, or in our plugin, is nobody else's.
		isOurs := filepath.Base(f.Path) == client.EntryName+".json" || strings.HasSuffix(filepath.Dir(f.Path), filepath.Join("plugins", client.EntryName))
		doc := &Document{parsed, f, view, record, isOurs}
		err = edit(doc)
		record.Origins = doc.Origins()
		if !present && doc.disposable && doc.isHollow() {
			return nil, err
		}
		return doc.Bytes(), err
	})
}

// open reads a text that is missing or broken as empty.
func open(text []byte) *Document {
	parsed, err := jsonedit.Open(text, nil)
	if err != nil {
		return open(nil)
	}
	return &Document{Document: parsed}
}

// Peek opens a file only to look at it. One that is missing or broken reads as empty.
func Peek(view *reconcile.View, path string) *Document {
	doc := open(view.Peek(path))
	doc.Path, doc.View = path, view
	return doc
}

// Value is the value at a path, or nil where there is none or it cannot be reached.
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
func (d *Document) setFields(at jsonedit.Path, fields jsonedit.Object) (err error) {
	if found, _ := d.Has(at); !found { // Set meets the same fault.
		return d.Set(at, fields)
	}
	for _, field := range fields {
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

// render is a document that holds only those fields, or "" for none.
func render(at jsonedit.Path, fields jsonedit.Object) string {
	doc := open(nil)
	if len(fields) > 0 {
		_ = doc.setFields(at, fields) // They come from a document.
	}
	return string(doc.Bytes())
}
