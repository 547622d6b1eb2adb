package resources

import (
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/pack"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// The system level has a state of its own, and a run that is about it touches no home and no project.

func (m Machine) initSystem(view *reconcile.View, request Install, names []string, read pack.Reader) ([]reconcile.Goal, error) {
	r, err := readSite(view, m.systemSite())
	if err != nil {
		return nil, err
	}
	r.adoptInstalled(view)
	if names == nil && r.Config.Clients == nil {
		choices := clientChoices(true)
		names = slices.DeleteFunc(m.detectClients(), func(name string) bool { return !slices.Contains(choices, name) })
		if len(names)+len(r.Config.Packs) == 0 {
			return nil, noClientFound(choices)
		}
	}
	r.reader = read
	r.add(names...)
	r.setOptions(request)
	if len(r.Config.Clients) > 0 {
		if r.Binary, err = r.SharedProgram(); err != nil {
			return nil, err
		}
		if r.BinaryIsTemporary() {
			view.Notify(plan.Warning, r.Binary+" looks temporary, and once it goes any user can put a program there", "Install ssg in a lasting place and run init again.")
		}
	}
	view.State.TermsAccepted = true
	site.CheckAccess(view, r.Root)
	return site.Goals(r.parts(view)), nil
}

// systemAsDeclared is asDeclared for the system level, with the ssg that its hooks name.
func (m Machine) systemAsDeclared(view *reconcile.View) ([]site.Site, []site.Part, error) {
	r, err := readSite(view, m.systemSite())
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
	return []site.Site{r.Site}, r.parts(view), nil
}

func (m Machine) uninstallSystem(view *reconcile.View, request Removal, names []string) ([]reconcile.Goal, error) {
	r, err := readSite(view, m.systemSite())
	if err = r.tolerate(view, err); err != nil {
		return nil, err
	}
	if r.reset = request.IsReset(); r.reset {
		names = slices.Clone(r.Config.Clients)
	} else {
		r.adoptInstalled(view)
	}
	r.drop(names...)
	goals := site.Goals(slices.DeleteFunc(r.parts(view), func(p site.Part) bool { return !p.Unwanted && (p.Role != site.Declaration || !r.hadConfig) }))
	if r.reset {
		goals = slices.Insert(goals, 0, cleanup("system.data", func() (plan.Change, error) { return clearSystemData(view, request.KeepData), nil }))
	}
	return goals, nil
}

// clearSystemData is clearData for the system level, where ssg keeps nothing but its state.
func clearSystemData(view *reconcile.View, keepData bool) plan.Change {
	dir := locate.SystemDir()
	change := plan.Change{Action: plan.None, Path: dir}
	if !keepData && stat.Exists(dir) {
		if stat.Exists(filepath.Join(dir, reconcile.StateFile)) {
			change.Action, change.Reason = plan.Delete, reconcile.StateFile
		}
		view.Discard(reconcile.StateFile)
	}
	if names, _ := view.List(filepath.Join(dir, locate.RulesDirName)); len(names) > 0 {
		view.Notify(plan.Note, "what you wrote in "+filepath.Join(dir, locate.RulesDirName)+" stays, and still binds whoever has ssg: "+strings.Join(names, ", "), "")
	}
	return change
}
