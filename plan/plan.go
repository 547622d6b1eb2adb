// Package plan describes what a reconciliation would do, as plain data, and renders it.
package plan

import "slices"

// Action is what happens to a resource.
type Action string

// The actions.
const (
	None   Action = "none"
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

// Change is the plan for one resource.
type Change struct {
	Address string `json:"address"`
	Action  Action `json:"action"`
	Path    string `json:"path"`
	Reason  string `json:"reason,omitempty"`
	// Outdated means that what stands there is an earlier ssg's work, and still does its job.
	Outdated bool `json:"-"`
	// Before and After hold our own part of a shared file, for the diff. The file's real lines would show the
	// neighbours' values, and those hold API keys.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// Rules is set for a pack whose old and new rules are known.
	Rules *Rules `json:"rules,omitempty"`
}

// Rules is what a change does to a pack's rules, by id, and to its catalogs, by file name.
type Rules struct {
	Added   []string `json:"added"`
	Changed []string `json:"changed"`
	Removed []string `json:"removed"`
	Allows  []string `json:"allows"` // Every ALLOW that the pack then has.
}

// Level says how much a Notice matters.
type Level string

// The levels.
const (
	Passed  Level = "ok" // A check of doctor's that found nothing.
	Note    Level = "note"
	Warning Level = "warning"
	Failure Level = "failure" // The guard does not work, and no plan can repair that.
)

// Notice is something that the user should know.
type Notice struct {
	Level   Level  `json:"level"`
	Address string `json:"address,omitempty"`
	Text    string `json:"text"`
	Fix     string `json:"fix,omitempty"`
}

// Plan is the outcome of planning a list of resources.
type Plan struct {
	Project string   `json:"project,omitempty"`
	Home    string   `json:"-"`
	Changes []Change `json:"changes"`
	Notices []Notice `json:"notices"`
}

// Pending lists the changes that do something.
func (p Plan) Pending() []Change {
	return slices.DeleteFunc(slices.Clone(p.Changes), func(c Change) bool { return c.Action == None })
}

// Counts tallies the changes by action.
type Counts struct {
	Create int `json:"create"`
	Update int `json:"update"`
	Delete int `json:"delete"`
}

// Counts tallies the plan's changes.
func (p Plan) Counts() Counts {
	tally := map[Action]int{}
	for _, change := range p.Changes {
		tally[change.Action]++
	}
	return Counts{tally[Create], tally[Update], tally[Delete]}
}

// Between is the action that leads from one state of a resource to another.
func Between(existed, exists, differs bool) Action {
	switch {
	case !existed && exists:
		return Create
	case existed && !exists:
		return Delete
	case existed && differs:
		return Update
	}
	return None
}
