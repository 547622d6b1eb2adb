package undo

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"ssg/internal/checkpoint"
	"ssg/internal/git"
)

// Plan is what an undo would do, and what it would leave.
type Plan struct {
	Project checkpoint.Project
	Calls   []Entry
	Steps   map[string]*Step // By path.
	Left    map[string]Left
	Refs    []Ref
	Notes   []string

	history *History
	request Request
	chains  map[string][]*change // Each path's changes, in the order in which their calls began.
	// donors have content that the store no longer holds, as after a move. By hash.
	donors map[string]string
}

// Step takes a path from what stands there to what the checkpoint saw.
type Step struct {
	Now, Want checkpoint.State
	Forced    string // The conflict that --force overrules.
	Diff      string
}

// Left is a path that the undo does not take back.
type Left struct {
	Kind   LeftKind
	Reason string
}

// LeftKind says how much it matters that a path is left.
type LeftKind int

// The kinds.
const (
	Conflict     LeftKind = iota // It may hold somebody else's work.
	Unrestorable                 // What it held, or what it holds now, is not saved.
	Harmless
)

// Complete reports whether the plan takes back all that matters.
func (p *Plan) Complete() bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(p.Left)), func(l Left) bool { return l.Kind != Harmless })
}

func (p *Plan) leave(path string, kind LeftKind, reason string) {
	delete(p.Steps, path)
	p.Left[path] = Left{kind, reason}
}

func (h *History) plan(ctx context.Context, calls []*Call, request Request) *Plan {
	p := &Plan{
		Project: h.Project, Steps: map[string]*Step{}, Left: map[string]Left{},
		history: h, request: request, chains: map[string][]*change{}, donors: map[string]string{},
	}
	for _, call := range calls {
		p.addCall(ctx, call, calls)
	}
	if problem := h.Project.Problem(); problem != "" {
		p.Notes = append(p.Notes, "The last checkpoint failed or is not complete, so the latest call may be missing here: "+problem+".")
	}
	p.addPartners()
	paths := slices.Sorted(maps.Keys(p.chains))
	disk := h.Project.Look(ctx, paths)
	for _, path := range paths {
		if file := disk[path]; file.Hash != "" {
			p.donors[file.Hash] = path
		}
	}
	writers, inGit := openForWriting(ctx, disk), p.blobsInGit(ctx)
	for _, path := range paths {
		p.decide(path, disk[path], calls, writers[path], inGit)
	}
	if request.Force {
		p.clearDirectories(ctx)
	} else {
		p.keepMoved()
	}
	p.settle()
	return p
}

// longCall is how long a call has to run for the plan to warn of the user's own edits meanwhile.
const longCall = 30 * time.Second

func (p *Plan) addCall(ctx context.Context, call *Call, calls []*Call) {
	h, counts, shared := p.history, false, map[*Call]bool{}
	for _, c := range h.changesOf(ctx, call) {
		path := h.Project.Path(c.Path)
		needed := c.Before.Kind == checkpoint.Dir && c.After.Kind != checkpoint.Dir &&
			slices.ContainsFunc(p.request.Paths, func(below string) bool { return checkpoint.Within(below, path) })
		if (p.request.covers(path) || needed) && (!c.undone || p.request.ID != "") {
			p.chains[path], counts = append(p.chains[path], c), true
			for _, other := range c.shared {
				shared[other] = !c.named && !slices.Contains(calls, other)
			}
		}
	}
	entry := h.entry(ctx, call, p.request)
	if len(p.request.Paths) == 0 {
		p.Refs = append(p.Refs, entry.Refs...)
	}
	if !counts && p.request.ID == "" {
		return
	}
	p.Calls = append(p.Calls, entry)
	if ran := time.Duration(entry.Seconds) * time.Second; ran >= longCall && !call.Undo {
		p.Notes = append(p.Notes, fmt.Sprintf("Call %s ran for %s. What you changed yourself in that time counts as its own, so read the list.", Short(call.ID), ran))
	}
	if call.Ended && h.records[call.end].Partial {
		p.Notes = append(p.Notes, fmt.Sprintf("There was no time to walk all of the project after call %s, so it may have changed more.", Short(call.ID)))
	}
	for _, other := range h.Calls {
		if shared[other] {
			p.Notes = append(p.Notes, fmt.Sprintf("Call %s ran at the same time as %s, and may have made some of these changes.", Short(other.ID), Short(call.ID)))
		}
	}
}

// addPartners brings in the other half of a SQLite database, if the calls left it alone and it was written since.
// One half as it was and the other as it is would be a damaged database.
func (p *Plan) addPartners() {
	h := p.history
	for _, path := range slices.Sorted(maps.Keys(p.chains)) {
		partner, call := checkpoint.Partner(path), p.chains[path][0].call
		info, err := os.Lstat(partner)
		if p.chains[partner] != nil || err != nil || !info.Mode().IsRegular() || info.ModTime().Before(h.ended(call)) {
			continue
		}
		var was checkpoint.State
		if len(partner) < len(path) {
			was = checkpoint.State{Kind: checkpoint.Unknown, Why: checkpoint.Changing}
		}
		for _, record := range slices.Backward(h.records[call.begin+1:]) {
			for _, found := range record.Changes() {
				if found.Path == h.Project.Name(partner) {
					was = found.Before
				}
			}
		}
		p.chains[partner] = []*change{{Change: checkpoint.Change{Path: h.Project.Name(partner), Before: was, After: was}, call: call, named: true}}
	}
}

func (p *Plan) decide(path string, now checkpoint.State, calls []*Call, writer string, inGit map[string]bool) {
	chain := p.chains[path]
	first, want := chain[0], chain[0].Before
	remade := want.Kind == checkpoint.Dir && now.Kind == checkpoint.Dir && chain[len(chain)-1].After.Kind != checkpoint.Dir
	if now.Same(want) || remade && want.Why == "" {
		return
	}
	kind := Unrestorable
	if !slices.ContainsFunc(chain, (*change).matters) {
		kind = Harmless
	}
	conflict := conflictIn(chain, now, calls)
	if conflict == "" && writer != "" {
		conflict = writer + " holds it open for writing"
	}
	switch lacks, unsaved := p.lacks(want, now, inGit), cannotSave(now); {
	case lacks != "":
		p.leave(path, kind, lacks)
	case kind == Harmless && first.After.Why != "":
		p.leave(path, kind, "it is not saved, because "+first.After.Why.Text())
	case conflict != "" && !p.request.Force:
		p.leave(path, Conflict, conflict)
	case unsaved != "":
		p.leave(path, kind, unsaved)
	default:
		p.Steps[path] = &Step{Now: now, Want: want, Forced: conflict}
	}
}

// conflictIn says why taking a path's changes back could take somebody else's work too.
func conflictIn(chain []*change, now checkpoint.State, calls []*Call) string {
	for _, c := range slices.Backward(chain) {
		if c.doubt != "" {
			return c.doubt
		}
		for _, other := range c.shared {
			if !c.named && !slices.Contains(calls, other) && other.Conversation != c.call.Conversation && other.Conversation != "" && c.call.Conversation != "" {
				return "another conversation's call, " + Short(other.ID) + ", ran at the same time and may have changed it"
			}
		}
	}
	reason, state := "it has changed again since", now
	for _, span := range slices.Backward(spans(chain)) {
		if !state.Same(span.After) && !state.Same(span.Before) {
			return reason
		}
		reason, state = "something else changed it between the calls", span.Before
	}
	return ""
}

// spans joins the changes of calls that ran at the same time, since those have no order.
func spans(chain []*change) (joined []checkpoint.Change) {
	end := 0
	for _, c := range chain {
		if len(joined) == 0 || c.call.begin >= end {
			joined = append(joined, c.Change)
		} else if c.call.end > end {
			joined[len(joined)-1].After = c.After
		}
		end = max(end, c.call.end)
	}
	return joined
}

// checkedSize is up to where a plan reads a saved file to see that it is intact. A larger one shows when it is restored.
const checkedSize = 8 << 20

// lacks says why a state cannot be given back.
func (p *Plan) lacks(want, now checkpoint.State, inGit map[string]bool) string {
	switch {
	case want.Kind == checkpoint.Special:
		return "it was a pipe, a socket or a device"
	case want.Kind == checkpoint.Absent, want.Kind == checkpoint.Link:
		return ""
	case want.Kind == checkpoint.Dir && (want.Why == "" || now.Kind == checkpoint.Dir && want.Why != checkpoint.GitDir):
		return ""
	case want.Kind == checkpoint.File && (inGit[want.Blob] || p.Project.Verify(want, want.Size <= checkedSize)):
		return ""
	case want.Kind == checkpoint.File && p.Project.Holds(want):
		return "its saved copy is damaged"
	case want.Kind == checkpoint.File && p.donors[want.Hash] != "":
		return ""
	case want.Why != "" || want.Kind == checkpoint.Unknown:
		return "it was not saved, because " + want.Why.Text()
	case want.Blob != "":
		return "it was left to git, which no longer holds " + want.Blob
	}
	return "its saved copy has been evicted, to stay under undo_max_mib"
}

// cannotSave says why what stands at a path may not be replaced or removed.
func cannotSave(now checkpoint.State) string {
	switch {
	case now.Kind == checkpoint.Special:
		return "a pipe, a socket or a device stands there"
	case now.Kind == checkpoint.Unknown || now.Kind == checkpoint.File && now.Why != "":
		return "what stands there now cannot be saved first, because " + now.Why.Text()
	}
	return ""
}

func (p *Plan) blobsInGit(ctx context.Context) map[string]bool {
	var wanted, out strings.Builder
	for _, chain := range p.chains {
		if id := chain[0].Before.Blob; id != "" {
			wanted.WriteString(id + "\n")
		}
	}
	found := map[string]bool{}
	if repo, ok := git.At(p.Project.Root); ok && wanted.Len() > 0 {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		_ = repo.Stream(ctx, strings.NewReader(wanted.String()), &out, "cat-file", "--batch-check") // Then none is found.
		for line := range strings.Lines(out.String()) {
			if id, _, isBlob := strings.Cut(line, " blob "); isBlob {
				found[id] = true
			}
		}
	}
	return found
}

// ToSave lists the paths that have to be saved before the plan is carried out, and the states that must stay in the store.
func (p *Plan) ToSave() (paths []string, states []checkpoint.State) {
	for path, step := range p.Steps {
		paths, states = append(paths, path), append(states, step.Now, step.Want)
		if donor := p.donors[step.Want.Hash]; donor != "" && !p.Project.Holds(step.Want) {
			paths = append(paths, donor)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), states
}

// Confirm leaves out the steps whose path is no longer as the plan saw it, or could not be saved.
func (p *Plan) Confirm(ctx context.Context, saved map[string]checkpoint.State) {
	writers := openForWriting(ctx, saved)
	for path, step := range p.Steps {
		switch now := saved[path]; {
		case !now.Same(step.Now):
			p.leave(path, Conflict, "it has changed since the plan was made")
		case writers[path] != "" && !p.request.Force:
			p.leave(path, Conflict, writers[path]+" holds it open for writing")
		case now.Kind == checkpoint.File && !p.Project.Verify(now, true):
			p.leave(path, Unrestorable, "what stands there now could not be saved first, because "+now.Why.Text())
		case step.Want.Kind == checkpoint.File && step.Want.Blob == "" && !p.Project.Holds(step.Want):
			p.leave(path, Unrestorable, "its saved copy is gone")
		}
	}
	p.settle()
}

// Taken says which changes of which calls are taken back once the plan is carried out.
func (p *Plan) Taken() []checkpoint.Taken {
	paths := map[string][]checkpoint.Name{}
	for _, path := range slices.Sorted(maps.Keys(p.chains)) {
		if left, ok := p.Left[path]; !ok || left.Kind == Harmless && p.chains[path][0].After.Kind != checkpoint.Dir {
			for _, c := range p.chains[path] {
				paths[c.call.ID] = append(paths[c.call.ID], c.Path)
			}
		}
	}
	var taken []checkpoint.Taken
	for _, call := range p.Calls {
		taken = append(taken, checkpoint.Taken{ID: call.ID, Paths: paths[call.ID], Whole: len(p.request.Paths) == 0})
	}
	return taken
}
