package undo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"ssg/internal/checkpoint"
	"ssg/plan"
)

// Report is a plan as plain data. It has the keys of the report of ssg init, and more.
type Report struct {
	Version int    `json:"version"`
	Applied bool   `json:"applied"`
	ID      string `json:"id,omitempty"` // Of the undo, once it has changed something.
	Project string `json:"project"`

	Calls        []Entry       `json:"calls"`
	Changes      []Change      `json:"changes"`
	Conflicts    []Skipped     `json:"conflicts"`
	Unrestorable []Skipped     `json:"unrestorable"`
	Ignored      []Skipped     `json:"ignored"` // Left, and no loss: what can be rebuilt, say.
	Refs         []Ref         `json:"refs"`
	Notices      []plan.Notice `json:"notices"`
	Summary      plan.Counts   `json:"summary"`
}

// Change is the plan for one path.
type Change struct {
	plan.Change
	Dir  bool   `json:"dir,omitempty"`
	Diff string `json:"diff,omitempty"`
}

// Skipped is a path that is left alone.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Report lists the plan by path. Its lists are never null.
func (p *Plan) Report() Report {
	r := Report{
		Version: plan.ReportVersion, Project: p.Project.Root, Calls: append([]Entry{}, p.Calls...), Refs: append([]Ref{}, p.Refs...),
		Changes: []Change{}, Conflicts: []Skipped{}, Unrestorable: []Skipped{}, Ignored: []Skipped{}, Notices: []plan.Notice{},
	}
	var all plan.Plan
	for _, path := range slices.Sorted(maps.Keys(p.Steps)) {
		step := p.Steps[path]
		change := plan.Change{
			Address: "file:" + string(p.Project.Name(path)), Path: path, Reason: step.reason(),
			Action: plan.Between(step.Now.Kind != checkpoint.Absent, step.Want.Kind != checkpoint.Absent, true),
		}
		all.Changes = append(all.Changes, change)
		r.Changes = append(r.Changes, Change{change, !isLeaf(step.Now) && !isLeaf(step.Want), step.Diff})
	}
	r.Summary = all.Counts()
	lists := map[LeftKind]*[]Skipped{Conflict: &r.Conflicts, Unrestorable: &r.Unrestorable, Harmless: &r.Ignored}
	for _, path := range slices.Sorted(maps.Keys(p.Left)) {
		left := p.Left[path]
		*lists[left.Kind] = append(*lists[left.Kind], Skipped{path, left.Reason})
	}
	for _, note := range p.Notes {
		r.Notices = append(r.Notices, plan.Notice{Level: plan.Note, Text: note})
	}
	return r
}

func (s *Step) reason() string {
	var parts []string
	switch now, want := s.Now, s.Want; {
	case now.Kind == checkpoint.Absent || want.Kind == checkpoint.Absent:
	case now.Kind != want.Kind:
		parts = append(parts, fmt.Sprintf("the %s becomes a %s again", now.Kind, want.Kind))
	case now.Mode != want.Mode:
		parts = append(parts, fmt.Sprintf("mode %03o becomes %03o", now.Mode.Perm(), want.Mode.Perm()))
	}
	if s.Forced != "" {
		parts = append(parts, "forced, although "+s.Forced)
	}
	return strings.Join(parts, "; ")
}
