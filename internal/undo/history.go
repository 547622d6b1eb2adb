// Package undo reads from the checkpoints what each call changed, and plans how to take that back. It only reads;
// package restore carries a plan out.
package undo

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"ssg/internal/checkpoint"
)

// History is a project's calls that have a checkpoint, in the order in which they began.
type History struct {
	Project checkpoint.Project
	Calls   []*Call
	// Unwalked says that a call without a second hook may have changed the tree since its last walk.
	Unwalked bool

	records []checkpoint.Record
}

// Call is a tool call, or an undo.
type Call struct {
	checkpoint.Record      // The one before it.
	Ended             bool // Its second hook ran.

	begin, end int // The records between which it ran.
	changes    map[checkpoint.Name]*change
	moves      []checkpoint.Move
	undoes     []checkpoint.Taken
	passed     bool // An undo of all of it was carried out, perhaps with conflicts.
	sifted     bool // What only followed HEAD is out of changes.
	dirty      bool // A file that differs between the two HEADs had changes of its own.
}

// change is what one call did to one path.
type change struct {
	checkpoint.Change
	call   *Call
	named  bool
	doubt  string  // Why it may be somebody else's.
	shared []*Call // Calls that ran at the same time, and may as well have made it.
	undone bool
}

// Load reads a project's history.
func Load(ctx context.Context, project checkpoint.Project) (*History, error) {
	records, err := project.Records()
	if err != nil {
		return nil, err
	}
	h := &History{Project: project}
	for _, record := range records {
		h.add(record)
	}
	for _, record := range slices.Backward(records) {
		if record.Tree {
			h.Unwalked = record.Event == checkpoint.Before && !record.Undo
			break
		}
	}
	for _, record := range project.Peek(ctx, h.Unwalked) {
		h.add(record)
	}
	hashes := h.hashesByStamp()
	for _, call := range h.Calls {
		h.findChanges(call, hashes)
	}
	h.separate()
	h.markUndone()
	return h, nil
}

func (h *History) add(record checkpoint.Record) {
	at := len(h.records)
	h.records = append(h.records, record)
	if record.Pending {
		record.Tree, record.Partial = true, true
	}
	var call *Call
	for _, earlier := range slices.Backward(h.Calls[max(0, len(h.Calls)-1000):]) {
		if earlier.ID == record.ID && !earlier.Ended {
			call = earlier
			break
		}
	}
	switch {
	case record.Event == checkpoint.Before && call == nil:
		h.Calls = append(h.Calls, &Call{Record: record, begin: at})
	case record.Event == checkpoint.Before: // A second try, or another scope's hook.
		*call = Call{Record: record, begin: at}
	case call == nil:
	case record.Event == checkpoint.After:
		call.Ended, call.end, call.undoes = true, at, record.Undoes
	case call.end == 0:
		call.end = at
	}
}

// hashesByStamp knows the content of files that one checkpoint had no time for, and a later one had.
func (h *History) hashesByStamp() map[uint64]checkpoint.State {
	hashes := map[uint64]checkpoint.State{}
	for _, record := range h.records {
		for _, found := range record.Changes() {
			if file := found.Before; file.Hash != "" && !file.Racy {
				hashes[file.Stamp] = file
			}
		}
	}
	return hashes
}

func (h *History) findChanges(call *Call, hashes map[uint64]checkpoint.State) {
	call.changes = map[checkpoint.Name]*change{}
	var own []checkpoint.Change
	if call.end != 0 {
		own = h.records[call.end].Changed
	}
	if call.Tree && !call.Undo {
		h.findInTree(call)
	}
	for _, found := range own {
		call.changes[found.Path] = &change{Change: found, call: call, named: true}
	}
	for path, c := range call.changes {
		if known, ok := hashes[c.After.Stamp]; ok && c.After.Kind == checkpoint.File && c.After.Hash == "" {
			c.After = known
		}
		if c.Before.Same(c.After) {
			delete(call.changes, path)
		}
	}
	if !call.Ended {
		call.doubtNewContent()
	}
}

const neverEnded = "the call did not name it and never ended, so it may be your own work"

// doubtNewContent is for a call that never ended. In a directory that it named, it may have deleted, moved or changed
// modes, but new content there may be the user's.
func (c *Call) doubtNewContent() {
	known := map[string]bool{}
	for _, change := range c.changes {
		known[change.Before.Hash] = change.Before.Hash != ""
	}
	for path, change := range c.changes {
		if change.named && isLeaf(change.After) && !known[change.After.Hash] && !slices.Contains(c.Named, path) {
			change.named, change.doubt = false, neverEnded
		}
	}
}

// findInTree adds what the walks found while a call ran. Without a second hook, that is up to the next walk.
func (h *History) findInTree(call *Call) {
	named := map[checkpoint.Name]bool{}
	for _, name := range call.Named {
		named[name] = true
		named["."] = named["."] || checkpoint.Within(h.Project.Root, h.Project.Path(name))
	}
	// If the checkpoint could not update the manifest, the next walk finds again what had changed before the call.
	earlier := map[checkpoint.Name]checkpoint.State{}
	for _, found := range call.Found {
		earlier[found.Path] = found.After
	}
	late := false // Whether another call began before that walk.
	for at := call.begin + 1; at < len(h.records) && (!call.Ended || at <= call.end); at++ {
		record := h.records[at]
		for _, found := range record.Found {
			if c := call.changes[found.Path]; c != nil {
				c.After = found.After
				continue
			}
			if state, ok := earlier[found.Path]; ok && !state.Same(found.Before) {
				found.Before = state
			}
			c := &change{Change: found, call: call, named: isBelow(found.Path, named) && (call.Ended || !late)}
			switch {
			case call.Partial:
				c.doubt = "the checkpoint before the call was not complete, so it may have changed earlier"
			case !call.Ended && !c.named:
				c.doubt = neverEnded
			}
			call.changes[found.Path] = c
		}
		call.addMoves(record.Moves)
		if !call.Ended && record.Tree {
			call.end = at
			break
		}
		late = late || record.Event == checkpoint.Before
	}
}

// isBelow reports whether a path of the tree is one of the named ones, or lies below one.
func isBelow(name checkpoint.Name, named map[checkpoint.Name]bool) bool {
	for ; !named[name]; name = checkpoint.Name(path.Dir(string(name))) {
		if name == "." || name == "/" {
			return false
		}
	}
	return true
}

func (c *Call) addMoves(moves []checkpoint.Move) {
	for _, move := range moves {
		if i := slices.IndexFunc(c.moves, func(m checkpoint.Move) bool { return m.Repo == move.Repo && m.Ref == move.Ref }); i >= 0 {
			c.moves[i].New, c.moves[i].Committed = move.New, c.moves[i].Committed && move.Committed
		} else {
			c.moves = append(c.moves, move)
		}
	}
	c.moves = slices.DeleteFunc(c.moves, func(m checkpoint.Move) bool { return m.Old == m.New })
}

// markUndone goes from the latest undo back, since an undo that was itself undone no longer counts.
func (h *History) markUndone() {
	byID := map[string]*Call{}
	for _, call := range h.Calls {
		byID[call.ID] = call
	}
	for _, undo := range slices.Backward(h.Calls) {
		for _, taken := range undo.undoes {
			call := byID[taken.ID]
			if call == nil {
				continue
			}
			call.passed = call.passed || taken.Whole && !undo.passed
			for _, path := range taken.Paths {
				c, redo := call.changes[path], undo.changes[path]
				if c == nil || redo != nil && redo.undone || redo == nil && undo.passed {
					continue
				}
				c.undone = true
				for _, other := range c.shared {
					if same := other.changes[path]; same != nil && same.Before.Same(c.Before) {
						same.undone = true
					}
				}
			}
		}
	}
}

// ended is when a call's changes were noted.
func (h *History) ended(call *Call) time.Time { return h.records[max(call.end, call.begin)].Time }

// Short is as much of an id as people are shown.
func Short(id string) string { return id[:min(len(id), 8)] }

// matters tells a change that a user would miss from one that nobody would.
func (c *change) matters() bool {
	before, after := c.Before, c.After
	switch {
	case before.Kind == checkpoint.Special && after.Kind != checkpoint.File, before.Kind == checkpoint.Absent && after.Kind == checkpoint.Special:
		return false
	case before.Why == checkpoint.Rebuildable:
		return false
	case before.Kind == checkpoint.Absent:
		return after.Why != checkpoint.Rebuildable && after.Why != checkpoint.GitDir && after.Why != checkpoint.Excluded
	}
	return before.Why != checkpoint.Excluded || c.named || after.Kind == checkpoint.Absent
}

// changesOf lists a call's changes by path.
func (h *History) changesOf(ctx context.Context, call *Call) []*change {
	h.dropFollowers(ctx, call)
	return slices.SortedFunc(maps.Values(call.changes), func(a, b *change) int { return strings.Compare(string(a.Path), string(b.Path)) })
}
