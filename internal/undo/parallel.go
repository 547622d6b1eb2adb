package undo

import "slices"

// separate shares out what calls that ran at the same time both saw.
func (h *History) separate() {
	var running []*Call
	for _, call := range h.Calls {
		running = slices.DeleteFunc(running, func(other *Call) bool { return other.end <= call.begin })
		for _, other := range running {
			if call.end <= other.begin {
				continue
			}
			mine, theirs := call.authorRank(), other.authorRank()
			for path, a := range call.changes {
				if b := other.changes[path]; b != nil {
					shareOut(a, b, mine-theirs)
				}
			}
		}
		running = append(running, call)
	}
}

// authorRank ranks a call as the author of changes that nobody named: one that named nothing comes before one that has
// done what it named. Last come one that never ended, and ssg run, which spans the calls of its agent.
func (c *Call) authorRank() int {
	if !c.Ended || c.Client == "run" {
		return 0
	}
	for _, change := range c.changes {
		if change.named {
			return 1
		}
	}
	return 2
}

func shareOut(a, b *change, lead int) {
	switch {
	case a.named && !b.named, !a.named && !b.named && lead > 0:
		b.yield(a)
	case b.named && !a.named, !a.named && !b.named && lead < 0:
		a.yield(b)
	case !a.named || a.Before.Same(b.Before) && a.After.Same(b.After):
		a.shared, b.shared = append(a.shared, b.call), append(b.shared, a.call)
	}
}

// yield takes another call's part out of a change.
func (c *change) yield(other *change) {
	switch {
	case c.Before.Same(other.Before):
		c.Before = other.After
	case c.After.Same(other.After):
		c.After = other.Before
	default:
		c.doubt = "call " + Short(other.call.ID) + " changed it while this one ran"
	}
	if c.Before.Same(c.After) {
		delete(c.call.changes, c.Path)
	}
}
