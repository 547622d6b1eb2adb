package kind

import (
	"fmt"
	"path/filepath"
	"slices"

	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/jsonedit"
	"ssg/resources/tomledit"
)

// Pin is a switch that an administrator's config holds on, so that no user's config can turn hooks off.
// It is ssg's only where ssg set it.
type Pin struct {
	ID
	Shared
	Table, Key string
}

// IsTOML tells a config's format by its name. Any other is JSON.
func IsTOML(path string) bool { return filepath.Ext(path) == ".toml" }

// Setting reads one value of a config. A file that is missing or broken has none.
func Setting(view *reconcile.View, path string, at ...any) any {
	file, _ := view.Read(path)
	if file == nil || !IsTOML(path) {
		return Peek(view, path).Value(at...)
	}
	value, _ := tomledit.Value(file.Data, at)
	return value
}

func (p Pin) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: p.Path}
	record := view.Record(p.Path)
	if present && Setting(view, p.Path, p.Table, p.Key) != nil || !present && !slices.Contains(record.Entries, p.address) {
		return change, nil // One that the administrator has switched off is reported with the hook.
	}
	shown := fmt.Sprintf("%s.%s = true\n", p.Table, p.Key)
	if present {
		change.After = shown
	} else {
		change.Before = shown
	}
	if !IsTOML(p.Path) {
		return p.editJSON(view, p.address, present, func(doc *Document, _ *plan.Change) error {
			doc.excerpts = func() (string, string) { return change.Before, change.After }
			if present {
				return doc.Set(jsonedit.Path{p.Table, p.Key}, true)
			}
			return doc.Remove(jsonedit.Path{p.Table, p.Key})
		})
	}
	before, needed, err := p.read(view, present)
	if !needed {
		return plan.Change{Action: plan.None, Path: p.Path}, err
	}
	var after []byte
	table := []string{p.Table}
	if !present {
		after, err = tomledit.RemoveKey(before, table, p.Key, slices.Contains(record.Added, p.Table))
	} else if after, err = tomledit.SetTable(before, table, Fields(p.Key, true)); !tomledit.HasHeader(before, table) {
		record.Added = append(record.Added, p.Table)
	}
	if err != nil {
		return change, inFile(p.Path, err)
	}
	return change, p.saveTOML(view, p.address, present, before, after, record, &change)
}
