// Package kind holds the kinds of resource. Each edits a view until it is present or absent, and knows no client.
package kind

import (
	"ssg/plan"
	"ssg/reconcile"
)

// ID is what every kind of resource has in common.
type ID struct {
	address string
	needs   []string
}

// Named gives a resource its address, and those of the resources that must come before it.
func Named(address string, needs ...string) ID { return ID{address, needs} }

func (i ID) Address() string { return i.address }
func (i ID) Needs() []string { return i.needs }

func (f Shared) File() string   { return f.Path }
func (f TextFile) File() string { return f.Path }

// Guard is a resource through which a client checks calls.
type Guard interface {
	// Installed lists the commands that check a call now.
	Installed(view *reconcile.View) []Command
}

// Command is a command line as a client finds it.
type Command struct {
	Line string
	Dir  string // Where the client runs it; empty for the workspace.
}

// markOutdated says that a change only replaces what an earlier ssg wrote.
func markOutdated(change *plan.Change) { change.Outdated, change.Reason = true, "out of date" }
