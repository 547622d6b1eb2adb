package resources

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/pack"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// Install is what init was asked for. A zero field leaves the declaration as it is.
type Install struct {
	Clients     []string
	Scope       config.Scope
	Portable    *bool
	MCP         *bool
	TurnGate    *bool
	Observe     *bool
	Layers      *bool
	MCPTools    []string
	ProjectOnly bool
	// DriftOnly is for --check, which leaves out the changes that are no drift.
	DriftOnly bool
}

// Init declares the goals of ssg init.
func (m Machine) Init(request Install) reconcile.Declare {
	read := pack.NewReader(context.Background())
	return func(view *reconcile.View) ([]reconcile.Goal, error) {
		names, err := resolveClients(request.Clients, m.System)
		if err != nil {
			return nil, err
		}
		if m.System {
			return m.initSystem(view, request, names, read)
		}
		revisions, err := m.revise(view, request, names)
		if err != nil {
			return nil, err
		}
		for _, r := range revisions {
			r.reader, r.DriftOnly = read, request.DriftOnly
		}
		if view.State.TermsAccepted && !view.State.ToldOfCheckpoints {
			view.Notify(plan.Note, "the terms have changed: so that ssg undo can give back what an agent destroys, ssg now keeps checkpoints, which are copies of your files, "+
				`ignored and secret ones too, in ~/.sigmashake/undo. Nothing leaves this machine. "undo": false in ~/.sigmashake/config.json switches that off`, "")
		}
		view.State.TermsAccepted, view.State.ToldOfCheckpoints = true, true // No plan is applied without that.
		revisions[0].noteShadowedRules(view)
		if request.ProjectOnly {
			parts, err := m.oneForEachSlot(view, projectParts(view, revisions[0]), otherInstalls(view, revisions))
			return site.Goals(parts), err
		}
		if revisions[0].BinaryIsTemporary() && slices.ContainsFunc(revisions, func(r *revision) bool { return len(r.Config.Clients) > 0 && !r.Config.Portable }) {
			view.Notify(plan.Warning, m.Binary+" looks temporary, and the hooks stop working when it goes", "Install ssg in a lasting place and run init again, or use --portable.")
		}
		parts, err := m.merge(view, revisions)
		return site.Goals(parts), err
	}
}

// noteShadowedRules warns before a repository gets rules of its own, in place of those of a directory above it.
func (r *revision) noteShadowedRules(view *reconcile.View) {
	if outer := r.Dirs.Project(r.Root); r.IsProject() && outer != r.Root && stat.Exists(locate.RulesDir(outer)) {
		view.Notify(plan.Warning, "the rules in "+locate.RulesDir(outer)+" no longer apply here once this project has its own",
			"Copy or link those that you need into "+locate.RulesDir(r.Root)+".")
	}
}

// projectParts leaves out all that is not the project's own, and keeps its need of shared parts as it was.
func projectParts(view *reconcile.View, r *revision) []site.Part {
	parts := slices.DeleteFunc(r.parts(view), func(p site.Part) bool { return p.Shared })
	r.register(view, view.State.Installs[r.Root])
	if view.Applying && r.Config.Portable && !r.HasPortableCopy() {
		view.Notify(plan.Warning, "the hooks name "+r.PortableCopy()+", which --project-only does not install", "Run ssg init before you start an agent here.")
	}
	return parts
}

// declaredSites reads the project's declaration and the user's. Outside a project, the first is nil.
func (m Machine) declaredSites(view *reconcile.View, projectOnly bool) (project, user *revision, err error) {
	var failures reconcile.Failures
	if user, err = readSite(view, m.siteAt(m.Dirs.Home)); projectOnly {
		user = &revision{Site: m.siteAt(m.Dirs.Home)}
	} else {
		failures.Add(err)
	}
	user.noStarter = !user.Config.WantsStarter()
	if m.Project != "" {
		project, err = readSite(view, m.siteAt(m.Project))
		failures.Add(err)
		project.noStarter = user.noStarter || !project.Config.WantsStarter()
		project.adoptInstalled(view)
	}
	return project, user, failures.Err()
}

// inUse leaves out a site where nothing is or was declared: init stays in the scope that it was asked for.
func inUse(view *reconcile.View, revisions ...*revision) []*revision {
	return slices.DeleteFunc(revisions, func(r *revision) bool {
		if r == nil {
			return true
		}
		_, installed := view.State.Installs[r.Root]
		return !installed && r.Config.Clients == nil && len(r.Config.Packs) == 0 && !r.Config.Layers
	})
}

// revise applies the request to the declarations. The one that it is about comes first.
func (m Machine) revise(view *reconcile.View, request Install, names []string) ([]*revision, error) {
	project, user, err := m.declaredSites(view, request.ProjectOnly)
	if err != nil {
		return nil, err
	}
	target, other := project, user
	onlyUserDeclared := len(user.Config.Clients) > 0 && (project == nil || project.Config.Clients == nil)
	if request.Scope == config.ScopeUser || request.Scope == config.ScopePlugin || request.Scope == "" && names == nil && onlyUserDeclared {
		target, other = user, project
		user.adoptInstalled(view)
	}
	if target == nil {
		return nil, errors.New("the home directory and / are not projects; run ssg init in a project, or use --scope=user for all of them")
	}
	target.Config.Layers = *cmp.Or(request.Layers, &target.Config.Layers)
	if names == nil {
		if names, err = m.defaultClients(request.Scope, target, other); err != nil {
			return nil, err
		}
	}
	if request.Scope == config.ScopePlugin && !slices.Contains(names, client.Antigravity) {
		return nil, errors.New("only antigravity has a plugin scope; use --scope=user")
	}
	for _, name := range request.Clients {
		if c, _ := client.Named(name); c.HasOneHook() && request.Scope == config.ScopeProject {
			return nil, errors.New(c.Title + " takes no hook from a project; use --scope=user, or leave out --scope")
		}
	}
	if request.Scope != "" {
		moveTo(view, request.Scope, names, target, other)
	}
	target.add(names...)
	target.MustCompile = slices.Contains(request.Clients, client.Antigravity) || request.Layers != nil && *request.Layers
	if request.Layers != nil && !*request.Layers {
		target.leaving = target.leaving || target.Config.Clients == nil
		for _, c := range target.Clients() {
			if c.Layers != client.NoLayers {
				view.Notify(plan.Note, "the layers that come with "+c.Name+" stay", "ssg uninstall --client="+c.Name+" removes them.")
			}
		}
	}
	target.setOptions(request)
	if request.ProjectOnly {
		return []*revision{target}, nil
	}
	return append([]*revision{target}, inUse(view, other)...), nil
}

// defaultClients is what an init without --client is about: what is declared, else what is detected.
func (m Machine) defaultClients(scope config.Scope, target, other *revision) ([]string, error) {
	switch {
	case scope == config.ScopePlugin:
		return []string{client.Antigravity}, nil
	case scope != "" && other != nil && len(other.Config.Clients) > 0:
		return slices.Concat(target.Config.Clients, other.Config.Clients), nil
	case target.Config.Clients != nil:
		return slices.Clone(target.Config.Clients), nil
	}
	if detected := m.detectClients(); len(detected)+len(target.Config.Packs) > 0 || target.Config.Layers || target.before.Layers {
		return detected, nil
	}
	return nil, noClientFound(client.Names())
}

func noClientFound(choices []string) error {
	return errors.New("found no agent client here; name one with --client: " + strings.Join(choices, ", "))
}

func (m Machine) detectClients() []string {
	onPath := func(program string) bool { _, err := m.LookPath(program); return err == nil }
	seen := func(sign string) bool {
		return stat.Exists(filepath.Join(m.Dirs.Home, sign)) || m.Project != "" && stat.Exists(filepath.Join(m.Project, sign))
	}
	var found []string
	for _, c := range client.All {
		if slices.ContainsFunc(c.Programs, onPath) || slices.ContainsFunc(c.Signs, seen) {
			found = append(found, c.Name)
		}
	}
	return found
}

// moveTo takes clients out of the scope that they were in. An explicit --scope says where a client lives.
func moveTo(view *reconcile.View, scope config.Scope, names []string, target, other *revision) {
	if scope != config.ScopeProject && (target.Config.Scope == "" || slices.Contains(names, client.Antigravity)) {
		target.Config.Scope = scope
	}
	if other == nil || !slices.ContainsFunc(names, other.Declares) {
		return
	}
	if len(target.Config.Clients) == 0 {
		moved := other.Config
		target.Config.Portable, target.Config.MCP, target.Config.MCPTools, target.Config.TurnGate = moved.Portable, moved.MCP, moved.MCPTools, moved.TurnGate
	}
	if scope == config.ScopeProject {
		view.Notify(plan.Warning, "the hooks move from the user's scope to this project, so they no longer guard other projects", "To have both, leave out --scope.")
	}
	hadLayers := other.Config.Layers
	other.drop(names...)
	target.Config.Layers = target.Config.Layers || hadLayers && !other.Config.Layers
}

func (r *revision) setOptions(request Install) {
	r.Config.Portable = *cmp.Or(request.Portable, &r.Config.Portable)
	r.Config.TurnGate = *cmp.Or(request.TurnGate, &r.Config.TurnGate)
	r.Config.Observe = *cmp.Or(request.Observe, &r.Config.Observe)
	r.Config.MCP = cmp.Or(request.MCP, r.Config.MCP)
	if request.MCPTools != nil {
		r.Config.MCPTools = request.MCPTools
	}
	r.forgetPortable = request.Portable != nil
}
