package kind

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine/rules"
	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/pack"
	"ssg/resources/internal/stat"
)

// Pack is the installed copy of a rule pack.
type Pack struct {
	ID
	Dir string
	// Declared is what the copy should be, and Former the digest of what it should have been until now.
	Declared config.Pack
	Former   string
	// Files are the declared ones, if this run has read them. Else only an applied plan may reach the source for them,
	// which counts from Base.
	Files  pack.Files
	Reader pack.Reader
	Base   string
	// Config is the file that declares it. The copy stays while that does.
	Config  string
	DataDir string
}

// ReadPack reads the files of a copy that the gate would load.
func ReadPack(view *reconcile.View, dir string) (pack.Files, error) {
	files := pack.Files{}
	// A clone decides where these links lead, and a write would follow them.
	refuseLink := func(path string) error {
		if stat.IsLink(path) {
			return fmt.Errorf("%s is a link where a pack's copy belongs; remove it", path)
		}
		return nil
	}
	for _, folder := range []string{"", locate.CatalogDirName} {
		names, err := view.List(filepath.Join(dir, folder))
		if err = cmp.Or(refuseLink(filepath.Dir(dir)), refuseLink(filepath.Join(dir, folder)), err); err != nil {
			return nil, err
		}
		for _, name := range names {
			if name = path.Join(folder, name); path.Base(name)[0] == '.' || !pack.IsCatalog(name) && (folder != "" || !pack.IsRules(name)) {
				continue
			}
			file, err := view.Read(filepath.Join(dir, name))
			if err = cmp.Or(refuseLink(filepath.Join(dir, name)), err); err != nil {
				return nil, err
			}
			if file != nil {
				files[name] = file.Data
			}
		}
	}
	return files, nil
}

// States of a pack's copy.
const (
	PackIntact  = "installed"
	PackMissing = "missing"
	PackEdited  = "edited"
)

// PackState compares a copy with its declaration.
func PackState(declared config.Pack, files pack.Files) string {
	switch {
	case files.Digest() == declared.Digest:
		return PackIntact
	case len(files) < max(1, declared.Files):
		return PackMissing
	}
	return PackEdited
}

func (p Pack) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: p.Dir}
	if !present {
		if view.SetRecord(p.Dir, reconcile.Record{}); p.isStillDeclared(view) {
			return change, nil
		}
	}
	current, err := ReadPack(view, p.Dir)
	if err != nil {
		return change, err
	}
	wanted := pack.Files{}
	switch state := PackState(p.Declared, current); {
	case !present:
		change.Rules = pack.Compare(current, nil)
	case state == PackIntact:
		return change, nil
	case p.Declared.Digest == "":
		return change, fmt.Errorf("the pack %s is declared without a digest; ssg pack update %[1]s pins it", p.Declared.Name)
	default:
		if wanted, err = p.wanted(view, current, state, &change); err != nil {
			return change, err
		}
		view.SetRecord(p.Dir, reconcile.Record{Written: p.Declared.Digest})
	}
	change.Action = plan.Between(len(current) > 0, present, true)
	return change, p.replace(view, current, wanted, &change)
}

func (p Pack) isStillDeclared(view *reconcile.View) bool {
	declared, _ := config.Parse(view.Peek(p.Config))
	return slices.ContainsFunc(declared.Packs, func(other config.Pack) bool { return other.Name == p.Declared.Name })
}

func (p Pack) wanted(view *reconcile.View, current pack.Files, state string, change *plan.Change) (pack.Files, error) {
	if p.Files == nil {
		change.Reason = map[string]string{PackMissing: "files are missing", PackEdited: "it was edited"}[state] +
			"; restoring " + strings.TrimSpace(fmt.Sprintf("%s %.12s", p.Declared.Source, p.Declared.Commit))
		if !view.Applying {
			return pack.Files{"to-be-fetched": nil}, pack.Check(p.Declared)
		}
		found, err := p.Reader.Read(p.Declared, p.Base)
		return found.Files, err
	}
	if change.Rules = pack.Compare(current, p.Files); p.Declared.Commit != "" {
		change.Reason = fmt.Sprintf("commit %.12s", p.Declared.Commit)
	}
	for _, rule := range p.Files.Rules() {
		if rule.Verdict == rules.Allow {
			view.Notify(plan.Warning, fmt.Sprintf("the pack's rule %s is an ALLOW of %s with priority %d, and can let through what other rules of this level stop: %s",
				rule.ID, rule.Target, rule.Priority, cmp.Or(rule.Condition(), "always")), fmt.Sprintf(`To do without it, set "rules": {%q: "off"} in %s.`, rule.ID, p.Config))
		}
	}
	return p.Files, nil
}

// replace turns the copy into the wanted files. What differs from them is saved first, unless it is as declared before.
func (p Pack) replace(view *reconcile.View, current, wanted pack.Files, change *plan.Change) error {
	saved := filepath.Join(p.DataDir, ReplacedDirName, fmt.Sprintf("%.8s-%s", strings.TrimPrefix(current.Digest(), "sha256:"), p.Declared.Name))
	edited, isSaved := current.Digest() != p.Former, false
	var errs []error
	for _, name := range wanted.Names() {
		if text, has := current[name]; !has || !slices.Equal(PlainText(text), PlainText(wanted[name])) {
			errs = append(errs, view.Write(filepath.Join(p.Dir, name), wanted[name], 0o644))
		}
	}
	for _, name := range current.Names() {
		text, stays := wanted[name]
		if edited && (!stays || !slices.Equal(PlainText(text), PlainText(current[name]))) && (view.Applying || p.Files != nil || len(wanted) == 0) {
			errs, isSaved = append(errs, view.Write(filepath.Join(saved, name), current[name], 0o600)), true
		}
		if !stays {
			errs = append(errs, view.Remove(filepath.Join(p.Dir, name)))
		}
	}
	if isSaved {
		change.Reason = strings.TrimPrefix(change.Reason+"; the edited files are saved in "+saved, "; ")
	}
	for _, dir := range []string{filepath.Dir(p.Dir), p.Dir, filepath.Join(p.Dir, locate.CatalogDirName)} {
		if stat.Exists(dir) { // In a clone, git made them.
			view.AdoptDir(dir)
		}
	}
	return errors.Join(errs...)
}
