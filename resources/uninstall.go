package resources

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/config"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// Removal is what uninstall was asked for. Without clients it is the factory reset.
type Removal struct {
	Clients     []string
	KeepData    bool
	AllProjects bool
	// Callers are the projects in the audit log. A clone with a committed guard uses ssg without any init.
	Callers []string
}

// IsReset reports whether everything goes.
func (r Removal) IsReset() bool { return len(r.Clients) == 0 }

// Uninstall declares the goals of ssg uninstall.
func (m Machine) Uninstall(request Removal) reconcile.Declare {
	return func(view *reconcile.View) ([]reconcile.Goal, error) {
		names, err := resolveClients(request.Clients, m.System)
		if err != nil {
			return nil, err
		}
		if m.System {
			return m.uninstallSystem(view, request, names)
		}
		m.registerCallers(view, request.Callers)
		revisions, err := m.withdraw(view, request, names)
		if err != nil {
			return nil, err
		}
		others := slices.Sorted(maps.Keys(otherInstalls(view, revisions)))
		parts, _ := m.merge(view, revisions) // Two hooks that are at odds are init's concern.
		if !request.IsReset() {
			// The other clients' parts are none of an uninstall's business, drifted or not, unless they inherit an entry.
			var vacated []slot
			for _, r := range revisions {
				vacated = append(vacated, slotsOf(view, r.Site, names...)...)
			}
			return site.Goals(slices.DeleteFunc(parts, func(p site.Part) bool {
				return !p.Unwanted && p.Role != site.Declaration && !slices.Contains(vacated, slotOf(view, p))
			})), nil
		}
		if system := m.systemSite(); stat.Exists(system.ConfigFile()) {
			view.Notify(plan.Note, "the system level in "+system.Root+" stays; an administrator removes it with ssg uninstall --scope=system", "")
		}
		if len(others) > 0 {
			view.Notify(plan.Note, "these projects still use ssg, so the audit log and what else they need stays: "+strings.Join(others, ", "), "")
			view.Notify(plan.Note, "ssg uninstall --all-projects cleans them too", "")
		}
		// Absent goals are planned last to first, and these look at what all others left.
		return slices.Insert(site.Goals(parts), 0,
			cleanup("shared.data", func() (plan.Change, error) { return m.clearData(view, request.KeepData, len(others) > 0) }),
			cleanup("shared.checkpoints", func() (plan.Change, error) { return m.clearCheckpoints(view, request), nil })), nil
	}
}

// registerCallers adds to the state each project that declares clients, and that no init of this user has seen.
func (m Machine) registerCallers(view *reconcile.View, callers []string) {
	for _, root := range callers {
		root, err := filepath.EvalSymlinks(root)
		if _, known := view.State.Installs[root]; err != nil || known || root == m.Project || stat.IsSame(root, m.Dirs.Home) {
			continue
		}
		declared, _ := config.Load(root) // What can be read of it.
		if len(declared.Clients) > 0 && declared.Portable {
			view.State.Installs[root] = []string{site.BinaryAddress}
		} else if len(declared.Clients) > 0 {
			view.State.Installs[root] = []string{}
		}
	}
}

// withdraw takes the clients out of each declaration that the request reaches. A fault in a config must not keep
// anybody from getting rid of ssg, so the files then tell what is installed.
func (m Machine) withdraw(view *reconcile.View, request Removal, names []string) ([]*revision, error) {
	roots := []string{m.Project, m.Dirs.Home}
	if request.AllProjects {
		roots = append(roots, slices.Collect(maps.Keys(view.State.Installs))...)
	}
	slices.Sort(roots)
	var revisions []*revision
	var failures reconcile.Failures
	for _, root := range slices.Compact(roots) {
		if !stat.Exists(root) {
			continue
		}
		r, err := readSite(view, m.siteAt(root))
		failures.Add(r.tolerate(view, err))
		if r.reset = request.IsReset(); r.reset {
			r.drop(slices.Clone(r.Config.Clients)...)
		} else if r.adoptInstalled(view); slices.ContainsFunc(names, r.Declares) {
			r.drop(names...)
		} else {
			continue
		}
		revisions = append(revisions, r)
	}
	return revisions, failures.Err()
}

// tolerate turns the fault of a config into a warning, unless a later ssg may have installed what this one cannot find.
func (r *revision) tolerate(view *reconcile.View, err error) error {
	if fault, _ := errors.AsType[*config.Error](err); !r.faulty || fault != nil && fault.Newer {
		return err
	}
	view.Notify(plan.Warning, err.Error(), "")
	r.Config.Portable = r.Config.Portable || slices.Contains(view.State.Installs[r.Root], site.BinaryAddress)
	return nil
}
