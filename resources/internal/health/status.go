// Package health says whether the guard is on: status from the files alone, and doctor by running them.
package health

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-multierror"

	"ssg/engine"
	"ssg/internal/checkpoint"
	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/native"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// States of a Component. None says "guarded": only doctor's probes can show that.
const (
	Installed    = "installed"
	Broken       = "broken"
	NotInstalled = "not installed"
)

// Status is what the files say about the guard. Nothing is run to find it out.
type Status struct {
	Project         string
	Rules           int
	Clients, Layers []Component
	Findings        []plan.Notice
	Undo            checkpoint.Summary
	Observing       []engine.Level
	System          *SystemLevel // Nil where there is none.

	wantsLayers bool
	hooks       []hookProbe
	servers     []site.Part
	void        plan.Notice
}

// SystemLevel is what an administrator has set for everyone.
type SystemLevel struct {
	Dir   string `json:"dir"`
	Rules int    `json:"rules"`
}

func (l SystemLevel) String() string {
	return fmt.Sprintf("%d of the rules, in %s, set by an administrator for every user", l.Rules, l.Dir)
}

// Component is the state of one client in one scope, or of one layer.
type Component struct {
	Name   string       `json:"name"`
	Scope  config.Scope `json:"scope,omitempty"`
	State  string       `json:"state"`
	Detail string       `json:"detail,omitempty"`
}

// Declared lists the sites in use and their parts.
type Declared func(*reconcile.View) ([]site.Site, []site.Part, error)

// StatusOf plans what the user and the administrator have declared, and reads the guard's health from those plans.
func StatusOf(m site.Machine, ofUser, ofSystem Declared) Status {
	policy := TryPolicy(m)
	status := Status{Project: m.Project, Rules: policy.Rules, Findings: []plan.Notice{}, Observing: policy.Observing, void: policy.void}
	sound := status.addDeclared(m, ofUser, policy)
	if system := m.SystemSite(); stat.Exists(system.Root) {
		status.System = &SystemLevel{system.Root, policy.SystemRules}
		sound = status.addDeclared(system.Machine, ofSystem, policy) && sound
	}
	status.Findings = append(status.Findings, policy.Notices...)
	switch {
	case len(status.Clients) > 0 || !sound:
	case status.wantsLayers:
		status.add(plan.Warning, "no client has ssg's hook here, so only what you start with ssg run is checked", "To guard an agent's calls, run ssg init --client=NAME.")
	default:
		status.add(plan.Failure, "ssg is installed for no client here, so nothing is guarded", "Run ssg init.")
	}
	status.addCheckpoints(m)
	return status
}

func (s *Status) add(level plan.Level, text, fix string) {
	s.Findings = append(s.Findings, plan.Notice{Level: level, Text: text, Fix: fix})
}

// addDeclared adds what the plan of one reconciler shows, and reports whether all of it could be made.
func (s *Status) addDeclared(m site.Machine, declared Declared, policy Policy) bool {
	var sites []site.Site
	var parts []site.Part
	var files *reconcile.View
	planned, err := m.Reconciler().Plan(func(view *reconcile.View) (_ []reconcile.Goal, err error) {
		sites, parts, err = declared(view)
		files, s.hooks = view, append(s.hooks, hookProbes(view, sites)...)
		return site.Goals(parts), err
	})
	first := len(s.Findings)
	for _, fault := range multierror.Append(nil, err).Errors {
		s.add(plan.Failure, fault.Error(), "Correct that, then run ssg init.")
	}
	for _, change := range planned.Pending() {
		i := slices.IndexFunc(parts, func(p site.Part) bool { return p.Address() == change.Address })
		s.Findings = append(s.Findings, driftFinding(planned, change, parts[i].Role))
	}
	s.Findings = append(s.Findings, planned.Notices...)

	faults := faultsByAddress(parts, planned, slices.Concat(s.Findings[first:], policy.Notices))
	for _, at := range sites {
		s.addClients(files, at, faults)
		s.wantsLayers = s.wantsLayers || at.Config.Layers
	}
	if m.System {
		for i := range s.Findings[first:] {
			s.Findings[first+i].Fix = strings.Replace(s.Findings[first+i].Fix, "ssg init", "sudo ssg init --scope=system", 1)
		}
		return err == nil
	}
	s.addLayers(m, parts, faults)
	s.addOverlaps(sites)
	// The probe starts what is declared, so it proves something only of an entry that is as declared.
	s.servers = slices.DeleteFunc(parts, func(p site.Part) bool {
		return p.Role != site.Server || !slices.ContainsFunc(planned.Changes, func(c plan.Change) bool { return c.Address == p.Address() && c.Action == plan.None })
	})
	return err == nil
}

func driftFinding(planned plan.Plan, change plan.Change, role site.Role) plan.Notice {
	text := planned.Short(change.Path) + map[plan.Action]string{
		plan.Create: " lacks what ssg installs there",
		plan.Update: " differs from what ssg installs there",
		plan.Delete: " holds something that is no longer declared",
	}[change.Action]
	if change.Reason != "" {
		text += " (" + change.Reason + ")"
	}
	finding := plan.Notice{Level: plan.Failure, Address: change.Address, Text: text, Fix: "Run ssg init; --dry-run shows the difference."}
	// Calls are still checked after any of these.
	if change.Outdated || change.Action == plan.Delete || role == site.Guidance || role == site.Declaration || role == site.Starter ||
		role == site.Binary && change.Action == plan.Update {
		finding.Level = plan.Warning
	}
	return finding
}

// faultsByAddress says what keeps each wanted resource from working.
func faultsByAddress(parts []site.Part, planned plan.Plan, findings []plan.Notice) map[string]string {
	faults := map[string]string{}
	for _, p := range parts {
		if !p.Unwanted && !slices.ContainsFunc(planned.Changes, func(c plan.Change) bool { return c.Address == p.Address() }) {
			faults[p.Address()] = "its file cannot be read or changed"
		}
	}
	for _, finding := range findings {
		if finding.Level == plan.Failure && finding.Address != "" {
			faults[finding.Address] = finding.Text
		}
	}
	return faults
}

func (s *Status) addLayers(m site.Machine, parts []site.Part, faults map[string]string) {
	for _, layer := range native.Layers(m.OS) {
		component := Component{Name: string(layer), State: NotInstalled}
		if stat.Exists(filepath.Join(m.Dirs.Hooks, layer.Entry(m.OS))) {
			component.State, component.Detail = Installed, "works under ssg run"
		}
		for _, p := range parts {
			if fault := faults[p.Address()]; fault != "" && p.Layer == layer {
				component.State, component.Detail = Broken, fault
			}
		}
		s.Layers = append(s.Layers, component)
	}
}

func (s *Status) addClients(view *reconcile.View, at site.Site, faults map[string]string) {
	for _, c := range at.Clients() {
		component := Component{Name: c.Name, Scope: at.ScopeOf(c), State: Installed, Detail: at.Caveat(view, c)}
		if len(s.Observing) > 0 {
			component.Detail = cmp.Or(strings.ReplaceAll(component.Detail, "guarded", "observing"), "observing")
		}
		vital := slices.DeleteFunc(at.Parts(c), func(p site.Part) bool { return p.Unwanted || p.Role == site.Server })
		if len(vital) == 0 {
			vital = at.LayerParts(c.Layers)
		}
		if at.Config.Portable {
			vital = append(vital, at.BinaryPart())
		}
		for _, p := range vital {
			if fault := cmp.Or(faults[rulesAddress], faults[p.Address()]); fault != "" {
				component.State, component.Detail = Broken, fault
			}
		}
		s.Clients = append(s.Clients, component)
	}
}

func (s *Status) addOverlaps(sites []site.Site) {
	if len(sites) < 2 {
		return
	}
	for _, name := range sites[0].Config.Clients {
		if c, _ := client.Named(name); sites[1].Declares(name) && !c.HasOneHook() {
			s.add(plan.Warning, name+" is installed twice, in this project and for the user; both hooks run, and a call is recorded once",
				"Nothing, if teammates need the project's. Otherwise run ssg init --scope=user --client="+name+".")
		}
	}
}

// NoteStartDir warns where a client that is started in dir would not load the project's hook.
func (s *Status) NoteStartDir(dir string) {
	for _, c := range client.All {
		scopes := slices.DeleteFunc(slices.Clone(s.Clients), func(installed Component) bool { return installed.Name != c.Name })
		if c.RootOnly && len(scopes) == 1 && scopes[0].Scope == config.ScopeProject && !stat.IsSame(dir, s.Project) {
			s.add(plan.Warning, c.Title+", if started in this subdirectory, skips the project's hook",
				"Start it in "+s.Project+", or run ssg init --scope=user --client="+c.Name+".")
		}
	}
}
