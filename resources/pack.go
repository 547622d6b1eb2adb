package resources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/config"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/pack"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// PackRequest is what ssg pack was asked for.
type PackRequest struct {
	Name, Source, Ref, Path string
	Scope                   config.Scope
	Dir                     string // Where the command was started, from which a relative source counts.
}

// packParts lists the copies of the packs that the site declares, and of those that it has had.
func (r *revision) packParts(view *reconcile.View) (parts []site.Part) {
	copyOf := func(declared config.Pack) kind.Pack {
		copied := r.PackCopy(declared)
		copied.Former = view.Record(copied.Dir).Written
		if i := indexOfPack(r.before.Packs, declared.Name); i >= 0 {
			copied.Former = r.before.Packs[i].Digest
		}
		copied.Files, copied.Reader, copied.Base = r.fetched[declared.Name], r.reader, r.Root
		return copied
	}
	for _, declared := range r.Config.Packs {
		parts = append(parts, site.Part{Resource: copyOf(declared), Role: site.Pack, Unwanted: r.reset})
	}
	names, _ := view.List(r.PacksDir()) // The policy reports a directory that cannot be read.
	for _, name := range names {
		switch undeclared := copyOf(config.Pack{Name: name}); {
		case indexOfPack(r.Config.Packs, name) >= 0 || r.faulty:
		case undeclared.Former != "" || name == r.removed:
			parts = append(parts, site.Part{Resource: undeclared, Role: site.Pack, Unwanted: true})
		case !r.reset:
			if files, _ := kind.ReadPack(view, undeclared.Dir); len(files) > 0 {
				view.Notify(plan.Warning, undeclared.Dir+" is no declared pack, yet its rules are in force", "ssg pack remove "+name+" takes it away.")
			}
		}
	}
	return parts
}

func indexOfPack(packs []config.Pack, name string) int {
	return slices.IndexFunc(packs, func(declared config.Pack) bool { return strings.EqualFold(declared.Name, name) })
}

// pin reads a source as it is now, and declares the pack with what was found.
func (r *revision) pin(view *reconcile.View, declared config.Pack) error {
	declared.Commit, declared.Digest, declared.Files = "", "", 0
	found, err := r.reader.Read(declared, r.Root)
	if err != nil {
		return err
	}
	for _, warning := range found.Warnings {
		view.Notify(plan.Note, "lint of the pack "+declared.Name+": "+warning, "")
	}
	declared.Commit, declared.Digest, declared.Files = found.Commit, found.Files.Digest(), len(found.Files)
	if i := indexOfPack(r.Config.Packs, declared.Name); i >= 0 {
		r.Config.Packs[i] = declared
	} else {
		r.Config.Packs = append(r.Config.Packs, declared)
	}
	r.fetched[declared.Name] = found.Files
	return nil
}

// AddPack declares the goals of ssg pack add.
func (m Machine) AddPack(ctx context.Context, request PackRequest) reconcile.Declare {
	return m.revisePacks(ctx, request.Scope, nil, func(view *reconcile.View, r *revision) error {
		declared := config.Pack{Source: request.Source, Ref: request.Ref, Path: filepath.ToSlash(request.Path)}
		if err := pack.Check(declared); err != nil {
			return err
		}
		if declared.Path = path.Clean(declared.Path); declared.Path == "." {
			declared.Path = ""
		}
		whole := declared.Source
		if !pack.IsURL(whole) && !filepath.IsAbs(whole) {
			whole = filepath.Join(request.Dir, whole)
			declared.Source = whole
			// A teammate's clone lies elsewhere.
			if relative, err := filepath.Rel(r.Root, whole); err == nil && r.IsProject() {
				declared.Source = strings.Replace("./"+filepath.ToSlash(relative), "./../", "../", 1)
			}
		}
		declared.Name = cmp.Or(request.Name, pack.DefaultName(whole))
		if err := config.CheckPackName(declared.Name); err != nil {
			return fmt.Errorf("%w. Choose a name with --name", err)
		}
		if i := indexOfPack(r.Config.Packs, declared.Name); i >= 0 {
			if old := r.Config.Packs[i]; old.Name != declared.Name || old.Source != declared.Source || old.Path != declared.Path {
				return fmt.Errorf("there is already a pack %s, from %s; choose another name with --name, or remove that one", old.Name, strings.TrimSpace(old.Source+" "+old.Path))
			}
		}
		return r.pin(view, declared)
	})
}

// UpdatePacks declares the goals of ssg pack update. Without a name it takes all packs of the scope.
func (m Machine) UpdatePacks(ctx context.Context, request PackRequest) reconcile.Declare {
	isMeant := func(declared config.Pack) bool { return request.Name == "" || declared.Name == request.Name }
	has := func(r *revision) bool { return slices.ContainsFunc(r.Config.Packs, isMeant) }
	return m.revisePacks(ctx, request.Scope, has, func(view *reconcile.View, r *revision) error {
		if request.Name != "" && !has(r) {
			return noSuchPack(request.Name)
		}
		for _, declared := range r.Config.Packs {
			if declared.Ref = cmp.Or(request.Ref, declared.Ref); isMeant(declared) {
				if err := r.pin(view, declared); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// RemovePack declares the goals of ssg pack remove.
func (m Machine) RemovePack(ctx context.Context, request PackRequest) reconcile.Declare {
	isMeant := func(declared config.Pack) bool { return declared.Name == request.Name }
	has := func(r *revision) bool {
		return slices.ContainsFunc(r.Config.Packs, isMeant) || config.CheckPackName(request.Name) == nil && stat.Exists(filepath.Join(r.PacksDir(), request.Name))
	}
	return m.revisePacks(ctx, request.Scope, has, func(_ *reconcile.View, r *revision) error {
		if !has(r) {
			return noSuchPack(request.Name)
		}
		r.Config.Packs, r.removed = slices.DeleteFunc(r.Config.Packs, isMeant), request.Name
		return nil
	})
}

func noSuchPack(name string) error {
	return fmt.Errorf("there is no pack %q in this scope; ssg pack list shows each pack with its scope", name)
}

// revisePacks plans the packs that an edit is about, and what tells of them. All other drift is left to init.
func (m Machine) revisePacks(ctx context.Context, scope config.Scope, has func(*revision) bool, edit func(*reconcile.View, *revision) error) reconcile.Declare {
	read := pack.NewReader(ctx)
	return func(view *reconcile.View) ([]reconcile.Goal, error) {
		r, err := m.siteOfPacks(view, scope, has)
		if err != nil {
			return nil, err
		}
		r.reader, r.fetched = read, map[string]pack.Files{}
		if err := edit(view, r); err != nil || len(r.fetched) == 0 && r.removed == "" {
			return nil, err
		}
		parts := r.parts(view)
		if !r.System {
			r.noteShadowedRules(view)
			r.register(view, view.State.Installs[r.Root])
		}
		return site.Goals(slices.DeleteFunc(parts, func(p site.Part) bool {
			if copied, isPack := p.Resource.(kind.Pack); isPack {
				return copied.Files == nil && copied.Declared.Name != r.removed
			}
			return p.Role != site.Declaration && (p.Role != site.Guidance || p.Unwanted || !stat.Exists(p.File()))
		})), nil
	}
}

// siteOfPacks is that of the scope. With none named it is the project, unless only the user has the pack.
func (m Machine) siteOfPacks(view *reconcile.View, scope config.Scope, has func(*revision) bool) (*revision, error) {
	switch {
	case m.System:
		return readSite(view, m.systemSite())
	case scope == config.ScopeUser, scope == "" && has != nil && m.Project == "":
		return readSite(view, m.siteAt(m.Dirs.Home))
	case m.Project == "":
		return nil, errors.New("the home directory and / are not projects; run ssg pack in a project, or use --scope=user for all of them")
	}
	project, err := readSite(view, m.siteAt(m.Project))
	if err == nil && scope == "" && has != nil && !has(project) {
		if user, err := readSite(view, m.siteAt(m.Dirs.Home)); err == nil && has(user) {
			return user, nil
		}
	}
	return project, err
}

// PackStatus is a declared pack, and how its copy is.
type PackStatus struct {
	config.Pack
	Scope config.Scope `json:"scope"`
	State string       `json:"state"`
	Rules int          `json:"rules"`
}

// Packs lists those of the system, the user and the project, from the files alone.
func (m Machine) Packs() ([]PackStatus, error) {
	view, err := m.Reconciler().View()
	var failures reconcile.Failures
	failures.Add(err)
	all := []PackStatus{}
	for _, s := range []site.Site{m.systemSite(), m.siteAt(m.Dirs.Home), m.siteAt(m.Project)} {
		if s.Root == "" {
			continue
		}
		r, err := readSite(view, s)
		failures.Add(err)
		for _, declared := range r.Config.Packs {
			files, err := kind.ReadPack(view, s.PackCopy(declared).Dir)
			failures.Add(err)
			all = append(all, PackStatus{declared, s.Scope(), kind.PackState(declared, files), len(files.Rules())})
		}
	}
	return all, failures.Err()
}
