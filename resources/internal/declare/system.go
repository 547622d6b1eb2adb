package declare

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// The system level has a state of its own, and a run that is about it touches no home and no project.

func isUnmanaged(name string) bool { c, _ := client.Named(name); return c.Managed.Hook == "" }

func managedClients() []string { return slices.DeleteFunc(client.Names(), isUnmanaged) }

// resolveManaged is resolveClients for those that have a managed hook.
func resolveManaged(names []string) ([]string, error) {
	resolved, err := resolveClients(names)
	if i := slices.IndexFunc(names, func(name string) bool { return name != "all" && isUnmanaged(name) }); err == nil && i >= 0 {
		err = fmt.Errorf("%s has no hook that an administrator can set; the system scope takes %s. Its users need --scope=user, and the system's rules then bind them too",
			names[i], strings.Join(managedClients(), ", "))
	}
	return slices.DeleteFunc(slices.Clone(resolved), isUnmanaged), err
}

func initSystem(m site.Machine, view *reconcile.View, request Install, read sources) ([]reconcile.Goal, error) {
	names, err := resolveManaged(request.Clients)
	if err != nil {
		return nil, err
	}
	r, err := readDeclared(view, m.SystemSite())
	if err != nil {
		return nil, err
	}
	r.adoptInstalled(view)
	if names == nil && r.Config.Clients == nil {
		if names = slices.DeleteFunc(detectClients(m), isUnmanaged); len(names)+len(r.Config.Packs) == 0 {
			return nil, errors.New("found no agent client here; name one with --client: " + strings.Join(managedClients(), ", "))
		}
	}
	r.sources = read
	r.add(names...)
	r.setOptions(request)
	if len(r.Config.Clients) > 0 {
		if r.Binary, err = m.SharedProgram(); err != nil {
			return nil, err
		}
		if r.BinaryIsTemporary() {
			view.Notify(plan.Warning, r.Binary+" looks temporary, and once it goes any user can put a program there", "Install ssg in a lasting place and run init again.")
		}
	}
	view.State.TermsAccepted = true
	site.CheckAccess(view, r.Root)
	return Goals(r.systemParts(view)), nil
}

// SystemAsDeclared is AsDeclared for the system level, with the ssg that its hooks name.
func SystemAsDeclared(m site.Machine, view *reconcile.View) ([]site.Site, []site.Part, error) {
	r, err := readDeclared(view, m.SystemSite())
	if err != nil {
		return nil, nil, err
	}
	r.adoptInstalled(view)
	if program := r.InstalledProgram(view); program != "" {
		r.Binary = filepath.FromSlash(program)
		if _, err := r.SharedProgram(); err != nil && !r.IsWindows() { // There the hook has a short name, which tells no place.
			view.Notify(plan.Failure, err.Error(), "")
		}
	}
	site.CheckAccess(view, r.Root)
	r.before = r.Config // Nobody but the administrator can save a declaration.
	return []site.Site{r.Site}, r.systemParts(view), nil
}

func (r *revision) systemParts(view *reconcile.View) []site.Part {
	parts := r.packParts(view)
	for _, c := range client.All {
		parts = append(parts, site.UnwantedIf(!r.Declares(c.Name), r.Parts(c)...)...)
	}
	return append(parts, r.declarationPart(r.hadConfig))
}

func uninstallSystem(m site.Machine, view *reconcile.View, request Removal) ([]reconcile.Goal, error) {
	names, err := resolveManaged(request.Clients)
	if err != nil {
		return nil, err
	}
	r, err := readDeclared(view, m.SystemSite())
	if err = r.forgive(view, err); err != nil {
		return nil, err
	}
	if r.reset = request.IsReset(); r.reset {
		names = slices.Clone(r.Config.Clients)
	} else {
		r.adoptInstalled(view)
	}
	r.drop(names...)
	goals := Goals(slices.DeleteFunc(r.systemParts(view), func(p site.Part) bool { return !p.Unwanted && (p.Role != site.Declaration || !r.hadConfig) }))
	if r.reset {
		goals = slices.Insert(goals, 0, reconcile.Goal{Resource: systemRemains{kind.Named("system.data"), request.KeepData}})
	}
	return goals, nil
}

// systemRemains is remains for the system level, where ssg keeps nothing but its state.
type systemRemains struct {
	kind.ID
	keepData bool
}

func (r systemRemains) Plan(view *reconcile.View, _ bool) (plan.Change, error) {
	dir := locate.SystemDir()
	change := plan.Change{Action: plan.None, Path: dir}
	if !r.keepData && stat.Exists(dir) {
		if stat.Exists(filepath.Join(dir, reconcile.StateFile)) {
			change.Action, change.Reason = plan.Delete, reconcile.StateFile
		}
		view.Discard(reconcile.StateFile)
	}
	if names, _ := view.List(filepath.Join(dir, locate.RulesDirName)); len(names) > 0 {
		view.Notify(plan.Note, "what you wrote in "+filepath.Join(dir, locate.RulesDirName)+" stays, and still binds whoever has ssg: "+strings.Join(names, ", "), "")
	}
	return change, nil
}
