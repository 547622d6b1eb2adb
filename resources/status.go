package resources

import (
	"context"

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
	// Status is what the files say about the guard. Nothing is run to find it out.
	Status = health.Status
	// Component is the state of one client in one scope, or of one layer.
	Component = health.Component
	// Report is what doctor found.
	Report = health.Report
	// AuditLog is what doctor needs of the gate.
	AuditLog = health.AuditLog
)

// Status plans what is declared, and reads the guard's health from that plan.
func (m Machine) Status() Status {
	return health.StatusOf(site.Machine(m), m.asDeclared, m.systemAsDeclared)
}

// RulesNotices tries the rules in force, and tells of those that would block every call or that guard nothing.
func (m Machine) RulesNotices() []plan.Notice { return health.TryPolicy(site.Machine(m)).Notices }

// Probe runs all that is installed, as its client would, and says for each part whether it works.
func (m Machine) Probe(ctx context.Context, status Status) []plan.Notice {
	return health.Probe(ctx, site.Machine(m), status)
}

// Doctor probes, and adds all else that can turn a guard off.
func (m Machine) Doctor(ctx context.Context, status Status, log AuditLog) Report {
	return health.Doctor(ctx, site.Machine(m), status, log)
}
