package kind

import (
	"reflect"
	"slices"

	"ssg/internal/config"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/jsonedit"
)

// Declaration is the keys of config.json that init saves. The gate's options in that file are the user's.
type Declaration struct {
	ID
	Shared
	Before, After config.Config
	// Handwritten means that the file is there although nothing is installed. The factory reset gives it back.
	Handwritten bool
	// Faulty means that the file has faults. If they prevent an edit, it stays as it is.
	Faulty bool
	Reset  bool
}

// declaredKeys lists what a config declares. A nil value is a default, which needs no key.
func declaredKeys(c config.Config) jsonedit.Object {
	ifSet := func(set bool, value any) any {
		if set {
			return value
		}
		return nil
	}
	return Fields(
		"clients", ifSet(c.Clients != nil, c.Clients),
		"scope", ifSet(c.Scope != "", string(c.Scope)),
		"portable", ifSet(c.Portable, true),
		"mcp", ifSet(c.MCP != nil && !*c.MCP, false),
		"mcp_tools", ifSet(len(c.MCPTools) > 0, c.MCPTools),
		"turn_gate", ifSet(c.TurnGate, true),
		"layers", ifSet(c.Layers, true),
		"observe", ifSet(c.Observe, true),
		"packs", ifSet(len(c.Packs) > 0, packFields(c.Packs)),
	)
}

func packFields(packs []config.Pack) (list []jsonedit.Object) {
	for _, p := range packs {
		fields := Fields("name", p.Name, "source", p.Source, "ref", p.Ref, "path", p.Path, "commit", p.Commit, "digest", p.Digest, "files", p.Files)
		list = append(list, slices.DeleteFunc(fields, func(field jsonedit.Field) bool { return field.Value == "" || field.Value == 0 }))
	}
	return list
}

// DeclaresNothing reports whether a config has none of the keys that ssg saves.
func DeclaresNothing(c config.Config) bool {
	return !slices.ContainsFunc(declaredKeys(c), func(key jsonedit.Field) bool { return key.Value != nil })
}

func (d Declaration) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: d.Path}
	file, err := view.Read(d.Path)
	if err != nil || file == nil && !present {
		view.SetRecord(d.Path, reconcile.Record{})
		return change, err
	}
	before, record := file.Bytes(), view.Record(d.Path)
	if d.Handwritten && record.Written == "" || record.Replaced != nil && record.Written != reconcile.Digest(before) {
		record.Replaced = before
	}
	// What the reset gives back must not pin packs whose files have been replaced since.
	if old, _ := config.Parse(record.Replaced); len(old.Packs) > 0 && !slices.Equal(d.Before.Packs, d.After.Packs) {
		packs := Declaration{Before: config.Config{Packs: old.Packs}, After: config.Config{Packs: d.After.Packs}}
		record.Replaced, _ = packs.setKeys(record.Replaced, true) // Without it, the reset edits the file as it is then.
	}
	after := record.Replaced
	if present || !d.Reset || after == nil {
		if after, err = d.setKeys(before, present); err != nil && d.Faulty {
			after = before
		} else if err != nil {
			return change, inFile(d.Path, err)
		}
	}
	if !present && after != nil {
		view.Notify(plan.Note, d.Path+" stays, because you wrote in it", "")
	}
	record.Written = reconcile.Digest(after)
	change, err = d.save(view, d, present, before, after, record)
	if present && record.Replaced != nil {
		view.SetRecord(d.Path, reconcile.Record{Written: record.Written, Replaced: record.Replaced})
	}
	return change, err
}

// setKeys touches only the keys whose meaning changes, so the user's spelling of the others stays.
func (d Declaration) setKeys(text []byte, present bool) ([]byte, error) {
	parsed, err := jsonedit.Open(text, nil)
	if err != nil {
		return nil, err
	}
	doc := &Document{Document: parsed}
	old, wanted := declaredKeys(d.Before), declaredKeys(d.After)
	if !present {
		wanted = declaredKeys(config.Config{})
	}
	for i, key := range wanted {
		switch {
		case err != nil || present && reflect.DeepEqual(key, old[i]):
		case key.Value == nil:
			err = doc.Remove(jsonedit.Path{key.Name})
		default:
			err = doc.setFields(nil, Fields("version", config.Version, key.Name, key.Value))
		}
	}
	if !present && doc.isHollow() {
		return nil, err
	}
	return doc.Bytes(), err
}

func (Declaration) excerpt(text []byte) string {
	declared, _ := config.Parse(text) // What can be read of it.
	return render(nil, slices.DeleteFunc(declaredKeys(declared), func(key jsonedit.Field) bool { return key.Value == nil }))
}
