package kind

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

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

// entry is a resource that has a part in a shared file.
type entry interface {
	Address() string
	// excerpt renders that part of a text, and nothing of the neighbours', for the plan's diff.
	excerpt(text []byte) string
}

// textEdit turns a file's text into the wanted one, and keeps in the record what it must remember. nil is no file.
type textEdit func(text []byte, record *reconcile.Record) ([]byte, error)

// edit plans an entry. Where that is to be absent and no sign of it exists, there is nothing to edit: the broken
// config of a client that ssg never touched is not ssg's concern.
func (f Shared) edit(view *reconcile.View, e entry, present bool, edit textEdit) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: f.Path}
	expected := present || len(view.Record(f.Path).Entries) > 0
	file, err := view.Read(f.Path)
	if err != nil && expected {
		return change, err
	}
	if file == nil {
		view.SetRecord(f.Path, reconcile.Record{}) // It described a file that is gone.
	}
	before, record := file.Bytes(), view.Record(f.Path)
	if !present && (file == nil || !expected && !bytes.Contains(before, []byte("ssg"))) {
		return change, nil
	}
	after, err := edit(before, &record)
	if err != nil {
		return change, inFile(f.Path, err)
	}
	return f.save(view, e, present, before, after, record)
}

// save stores the outcome of an edit, and describes it.
func (f Shared) save(view *reconcile.View, e entry, present bool, before, after []byte, record reconcile.Record) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: f.Path}
	if !bytes.Equal(before, after) || (before == nil) != (after == nil) {
		change.Before, change.After = e.excerpt(before), e.excerpt(after)
		change.Action = plan.Between(change.Before != "" || !present, present, true)
	} else if present {
		return change, nil
	}
	record.Entries = slices.DeleteFunc(slices.Clone(record.Entries), func(address string) bool { return address == e.Address() })
	if present {
		record.Entries = append(record.Entries, e.Address())
		slices.Sort(record.Entries)
	} else if len(record.Entries) == 0 {
		record = reconcile.Record{}
	}
	view.SetRecord(f.Path, record)
	var err error
	if after == nil {
		err = view.Remove(f.Path)
	} else {
		err = view.Write(f.Path, after, f.Mode)
	}
	switch {
	case errors.Is(err, reconcile.ErrReadOnly) && present:
		err = fmt.Errorf("%w. Make it writable, or add this by hand:\n%s", err, strings.TrimSpace(change.After))
	case errors.Is(err, reconcile.ErrReadOnly):
		err = fmt.Errorf("%w. Make it writable, or take this out by hand:\n%s", err, strings.TrimSpace(change.Before))
	}
	return change, err
}

// editTOML is edit for a file that goes once it is empty, if ssg made it.
func (f Shared) editTOML(view *reconcile.View, e entry, present bool, edit textEdit) (plan.Change, error) {
	const wholeFile = "file"
	return f.edit(view, e, present, func(text []byte, record *reconcile.Record) ([]byte, error) {
		after, err := edit(text, record)
		if text == nil {
			record.Added = append(record.Added, wholeFile)
		}
		if len(after) == 0 && slices.Contains(record.Added, wholeFile) {
			return nil, err
		}
		return append([]byte{}, after...), err
	})
}

// inFile names the file of an editor's error, in the file:line:column form.
func inFile(path string, err error) error {
	if at, ok := errors.AsType[*jsonedit.Error](err); ok {
		return fmt.Errorf("%s:%d:%d: %w", path, at.Line, at.Column, at.Cause)
	}
	return fmt.Errorf("%s: %w", path, err)
}
