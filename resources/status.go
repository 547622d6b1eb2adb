package resources

import (
	"context"

	"ssg/engine"
	"ssg/internal/checkpoint"
	"ssg/plan"
	"ssg/resources/internal/health"
	"ssg/resources/internal/site"
)

// States of a Component.
const (
	Installed    = health.Installed
	Broken       = health.Broken
	NotInstalled = health.NotInstalled
)

type (
	// Component is the state of one client in one scope, or of one layer.
	Component health.Component
	// Report is what doctor found.
	Report = health.Report
	// AuditLog is what doctor needs of the gate.
	AuditLog = health.AuditLog
)

// Status is what the files say about the guard. Nothing is run to find it out.
type Status struct {
	Version  int                `json:"version"`
	Project  string             `json:"project"`
	Rules    int                `json:"rules"`
	Clients  []Component        `json:"clients"`
	Layers   []Component        `json:"layers"`
	Findings []plan.Notice      `json:"findings"`
	Undo     checkpoint.Summary `json:"undo"`
	// Observing lists the levels whose rules stop nothing.
	Observing []engine.Level      `json:"observing"`
	System    *health.SystemLevel `json:"system,omitempty"`
	// The gate knows these two, so the caller fills them in.
	Daemon    bool `json:"daemon"`
	Dashboard bool `json:"dashboard"`

	found health.Status
}

// Status plans what is declared, and reads the guard's health from that plan.
func (m Machine) Status() Status {
	found := health.StatusOf(site.Machine(m), m.asDeclared, m.systemAsDeclared)
	return Status{
		Version: 1, Project: m.Project, Rules: found.Rules, Clients: components(found.Clients), Layers: components(found.Layers),
		Findings: found.Findings, Undo: found.Undo, Observing: found.Observing, System: found.System, found: found,
	}
}

func components(found []health.Component) []Component {
	all := make([]Component, len(found))
	for i, component := range found {
		all[i] = Component(component)
	}
	return all
}

// NoteStartDir warns where a client that is started in dir would not load the project's hook.
func (s *Status) NoteStartDir(dir string) {
	s.found.NoteStartDir(dir)
	s.Findings = s.found.Findings
}

// RulesNotices tries the rules in force, and tells of those that would block every call or that guard nothing.
func (m Machine) RulesNotices() []plan.Notice { return health.TryPolicy(site.Machine(m)).Notices }

// Probe runs all that is installed, as its client would, and says for each part whether it works.
func (m Machine) Probe(ctx context.Context, status Status) []plan.Notice {
	return health.Probe(ctx, site.Machine(m), status.found)
}

// Doctor probes, and adds all else that can turn a guard off.
func (m Machine) Doctor(ctx context.Context, status Status, log AuditLog) Report {
	return health.Doctor(ctx, site.Machine(m), status.found, log)
}
