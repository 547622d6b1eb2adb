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
	return valueIn(path, view.Peek(path), at...)
}

func valueIn(path string, text []byte, at ...any) any {
	if IsTOML(path) {
		return tomledit.Value(text, at)
	}
	return open(text).Value(at...)
}

func (p Pin) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	if present && Setting(view, p.Path, p.Table, p.Key) != nil || !present && !slices.Contains(view.Record(p.Path).Entries, p.address) {
		return plan.Change{Action: plan.None, Path: p.Path}, nil // One that the administrator has switched off is reported with the hook.
	}
	if !IsTOML(p.Path) {
		return p.editJSON(view, p, present, func(doc *Document) error {
			if present {
				return doc.Set(jsonedit.Path{p.Table, p.Key}, true)
			}
			return doc.Remove(jsonedit.Path{p.Table, p.Key})
		})
	}
	return p.editTOML(view, p, present, func(text []byte, record *reconcile.Record) ([]byte, error) {
		table := []string{p.Table}
		if !present {
			return tomledit.RemoveKey(text, table, p.Key, slices.Contains(record.Added, p.Table))
		}
		if !tomledit.HasHeader(text, table) {
			record.Added = append(record.Added, p.Table)
		}
		return tomledit.SetTable(text, table, Fields(p.Key, true))
	})
}

func (p Pin) excerpt(text []byte) string {
	if value, isSet := valueIn(p.Path, text, p.Table, p.Key).(bool); isSet {
		return fmt.Sprintf("%s.%s = %t\n", p.Table, p.Key, value)
	}
	return ""
}
