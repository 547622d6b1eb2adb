package resources

import (
	"maps"
	"slices"

	"github.com/hashicorp/go-multierror"

	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// otherInstalls lists the sites that this run leaves as they are, with the shared resources that they need.
// It forgets those whose directory is gone.
func otherInstalls(view *reconcile.View, revisions []*revision) map[string][]string {
	maps.DeleteFunc(view.State.Installs, func(root string, _ []string) bool { return !stat.Exists(root) })
	others := maps.Clone(view.State.Installs)
	for _, r := range revisions {
		delete(others, r.Root)
	}
	return others
}

// merge joins the parts of all revised sites. A shared part is wanted while any site needs it.
func (m Machine) merge(view *reconcile.View, revisions []*revision) ([]site.Part, error) {
	others := otherInstalls(view, revisions)
	neededElsewhere := slices.Concat(slices.Collect(maps.Values(others))...)
	sharedBinary, home := m.Binary, m.siteAt(m.Dirs.Home)
	if slices.Contains(neededElsewhere, site.BinaryAddress) && home.HasPortableCopy() ||
		slices.ContainsFunc(revisions, func(r *revision) bool { return r.Config.Portable && len(r.Config.Clients) > 0 }) {
		sharedBinary = home.PortableCopy()
	}

	var parts, shared []site.Part
	for _, r := range revisions {
		r.SharedBinary = sharedBinary
		var needs []string
		for _, p := range r.parts(view) {
			if !p.Shared {
				parts = append(parts, p)
				continue
			}
			if i := slices.IndexFunc(shared, func(other site.Part) bool { return other.Address() == p.Address() }); i < 0 {
				shared = append(shared, p)
			} else if shared[i].Unwanted {
				shared[i] = p
			}
			if !p.Unwanted {
				needs = append(needs, p.Address())
			}
		}
		r.register(view, needs)
	}
	for _, p := range shared {
		// Any other install may reach the copy: through a committed script, or through a shared file that names it.
		if !p.Unwanted || !slices.Contains(neededElsewhere, p.Address()) && (p.Role != site.Binary || len(others) == 0) {
			parts = append(parts, p)
		} else if p.Role == site.Server && slices.ContainsFunc(revisions, func(r *revision) bool { return !r.WantsMCP() }) {
			view.Notify(plan.Note, p.Address()+" stays, because other projects use it", "")
		}
	}
	return m.oneForEachSlot(view, parts, others)
}

// asDeclared lists the sites in use and their parts, with no request applied.
func (m Machine) asDeclared(view *reconcile.View) (sites []site.Site, parts []site.Part, err error) {
	project, user, err := m.declaredSites(view, false)
	if user.faulty {
		user.adoptInstalled(view)
	} else if err != nil && (project == nil || !project.faulty) {
		return nil, nil, err
	}
	for _, fault := range multierror.Append(nil, err).Errors { // The hooks still run, so the rest is worth telling.
		view.Notify(plan.Failure, fault.Error(), "Correct that, then run ssg init.")
	}
	revisions := inUse(view, project, user)
	for _, r := range revisions {
		r.DriftOnly = true
	}
	parts, err = m.merge(view, revisions)
	for _, r := range revisions {
		sites = append(sites, r.Site)
	}
	return sites, parts, err
}
