package resources

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/pack"
	"ssg/resources/internal/site"
)

// revision is a site's declaration as it is to be, beside what it was.
type revision struct {
	site.Site
	before    config.Config
	hadConfig bool
	// faulty means that only part of the config could be read, so the rest must stay as it is written.
	faulty bool
	// noStarter means that the user's config says "starter": false.
	noStarter bool
	// leaving means that the site is given up: with no client left, its config goes too.
	leaving bool
	// reset marks the factory reset.
	reset bool
	// forgetPortable means that a portable command which is already installed is not kept.
	forgetPortable bool

	reader pack.Reader
	// fetched holds the packs that this run has pinned anew, and removed names the one that it removes.
	fetched map[string]pack.Files
	removed string
}

// readSite returns all that it could read, also with an error.
func readSite(view *reconcile.View, s site.Site) (*revision, error) {
	if s.Root == s.Project {
		followMove(view, s.Root)
	}
	r := &revision{Site: s}
	path := s.ConfigFile()
	file, err := view.Read(path)
	if file == nil {
		return r, err
	}
	declared, err := config.Parse(file.Data)
	var unknown error
	declared.Clients, unknown = resolveClients(declared.Clients, s.System)
	if err = cmp.Or(err, unknown); err == nil && r.IsProject() && declared.Scope != "" && declared.Scope != config.ScopeProject {
		err = fmt.Errorf("a project cannot declare the scope %q; remove that line, and run ssg init --scope=%[1]s", declared.Scope)
	}
	r.Config, r.before, r.hadConfig, r.faulty = declared, declared, true, err != nil
	r.Config.Clients, r.Config.Packs = slices.Clone(declared.Clients), slices.Clone(declared.Packs)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return r, err
}

// clientChoices lists the clients of a scope. The system's takes only those that have a managed hook.
func clientChoices(system bool) (names []string) {
	for _, c := range client.All {
		if !system || c.Managed.Hook != "" {
			names = append(names, c.Name)
		}
	}
	return names
}

// resolveClients checks the names that a user gave, and expands "all".
func resolveClients(names []string, system bool) ([]string, error) {
	choices := clientChoices(system)
	for _, name := range names {
		switch _, known := client.Named(name); {
		case name == "all" || slices.Contains(choices, name):
		case known:
			return names, fmt.Errorf("%s has no hook that an administrator can set; the system scope takes %s. Its users need --scope=user, and the system's rules then bind them too",
				name, strings.Join(choices, ", "))
		default:
			return names, fmt.Errorf("unknown client %q; use all, or any of %s", name, strings.Join(client.Names(), ", "))
		}
	}
	if slices.Contains(names, "all") {
		return choices, nil
	}
	return names, nil
}

// adoptInstalled declares the clients whose hook is there already. Otherwise the first init would remove a
// guard that the user, or another installer, had set up.
func (r *revision) adoptInstalled(view *reconcile.View) {
	if r.Config.Clients != nil && !r.faulty {
		return
	}
	for _, c := range client.All {
		if len(r.Installed(view, c)) > 0 && !borrowsUsersFiles(view, r.Site, c.Name) {
			r.add(c.Name)
		}
	}
}

func (r *revision) add(names ...string) {
	for _, name := range names {
		if !r.Declares(name) {
			r.Config.Clients = append(r.Config.Clients, name)
		}
	}
}

func (r *revision) drop(names ...string) {
	r.Config.Clients = slices.DeleteFunc(r.Config.Clients, func(name string) bool { return slices.Contains(names, name) })
	r.leaving, r.Config.Layers = true, r.Config.Layers && len(r.Config.Clients) > 0
}

// siteFor settles which ssg a client's hook names. With keepsCopy, one that names the portable copy goes on doing so.
func (r *revision) siteFor(view *reconcile.View, c client.Client, keepsCopy bool) site.Site {
	s := r.Site
	s.Portable = s.Config.Portable
	switch {
	case s.Portable || !s.Declares(c.Name):
	case s.IsWindows():
		_, unusable := s.WindowsProgram(s.Binary)
		s.Portable = unusable != nil
	case keepsCopy:
		s.Portable = slices.ContainsFunc(s.Installed(view, c), site.NamesPortableCopy)
	}
	return s
}

// parts lists all that the site could hold. What it should not hold is unwanted.
func (r *revision) parts(view *reconcile.View) []site.Part {
	parts := r.packParts(view)
	if r.System {
		for _, c := range client.All {
			parts = append(parts, site.UnwantedIf(!r.Declares(c.Name), r.Parts(c)...)...)
		}
		return append(parts, r.declarationPart(r.hadConfig))
	}
	empty := len(r.Config.Clients) == 0 && !r.Config.Layers
	starter, _ := view.Read(r.StarterPath())
	if r.Config.Clients == nil && empty && !r.leaving && len(r.Config.Packs)+len(r.before.Packs) > 0 && len(view.State.Installs[r.Root]) == 0 {
		return append(parts, r.declarationPart(r.hadConfig)) // Another scope's hooks check the calls here.
	}
	// A project's copy may be the team's, so one user's "starter": false does not remove it.
	if !r.noStarter || starter != nil {
		parts = append(parts, site.UnwantedIf(empty || r.noStarter && !r.IsProject(), r.StarterPart())...)
	}
	neededBefore := view.State.Installs[r.Root]
	// What lies outside the site is none of its business unless it has, or had, a use for it.
	isForeign := func(p site.Part) bool { return p.Shared && !slices.Contains(neededBefore, p.Address()) }
	wantedLayers, involvedLayers := client.NoLayers, client.NoLayers
	binary, keepsCopy := r.BinaryPart(), !r.forgetPortable && r.HasPortableCopy()
	binaryFor := func(portable bool) site.Part {
		part := binary
		part.Unwanted = part.Unwanted && !portable
		return part
	}
	for _, c := range client.All {
		s := r.siteFor(view, c, keepsCopy)
		own := append(s.Parts(c), binaryFor(s.Portable))
		if s.Declares(c.Name) {
			wantedLayers = max(wantedLayers, c.Layers)
		}
		if r.reset || s.Declares(c.Name) || slices.Contains(r.before.Clients, c.Name) {
			involvedLayers = max(involvedLayers, c.Layers)
		} else {
			own = slices.DeleteFunc(own, isForeign)
		}
		parts = append(parts, site.UnwantedIf(!s.Declares(c.Name), own...)...)
	}
	if r.Config.Layers || r.before.Layers {
		involvedLayers, parts = client.AllLayers, append(parts, site.UnwantedIf(!r.Config.Layers, binaryFor(r.Config.Portable))...) // The ssg that they ask.
	}
	if r.Config.Layers {
		wantedLayers = client.AllLayers
	}
	// A part may be listed more than once, and is then present if any listing wants it.
	parts = append(parts, r.LayerParts(wantedLayers)...)
	if involvedLayers > wantedLayers {
		parts = append(parts, site.UnwantedIf(true, r.LayerParts(involvedLayers)...)...)
	}
	if involvedLayers < client.AllLayers && len(neededBefore) > 0 {
		parts = append(parts, site.UnwantedIf(true, slices.DeleteFunc(r.LayerParts(client.AllLayers), isForeign)...)...)
	}
	if r.reset && r.IsProject() {
		parts = append(parts, r.OldLayersPart())
	}
	return append(parts, r.declarationPart(r.hadConfig && starter == nil))
}

// declarationPart is the site's config. Packs keep it in place when the last client goes.
func (r *revision) declarationPart(handwritten bool) site.Part {
	keys := kind.Declaration{Before: r.before, After: r.Config, Handwritten: handwritten && !r.reset, Reset: r.reset, Faulty: r.faulty}
	if r.faulty {
		keys.After = r.before
		keys.After.Clients = slices.DeleteFunc(slices.Clone(r.before.Clients), func(name string) bool { return !r.Declares(name) })
	}
	part := r.DeclarationPart(keys)
	part.Unwanted = r.isEmpty() && (r.leaving || !r.hadConfig || r.removed != "" && kind.DeclaresNothing(r.Config))
	return part
}

func (r *revision) isEmpty() bool {
	return len(r.Config.Clients) == 0 && !r.Config.Layers && (r.reset || len(r.Config.Packs) == 0)
}

// register notes in the state which shared resources the site needs.
func (r *revision) register(view *reconcile.View, needs []string) {
	if _, known := view.State.Installs[r.Root]; !known && r.leaving && r.hadConfig {
		// With the state lost, these two are still plainly ours.
		view.AdoptDir(locate.RulesDir(r.Root))
		if r.IsProject() {
			view.AdoptDir(filepath.Join(r.Root, locate.DataDirName))
		}
	}
	if r.isEmpty() {
		delete(view.State.Installs, r.Root)
		return
	}
	view.State.Installs[r.Root] = append([]string{}, slices.Compact(slices.Sorted(slices.Values(needs)))...) // Never null.
}
