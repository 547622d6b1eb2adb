package resources

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"ssg/internal/client"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/site"
)

// Users link configs to one another: .cursor/mcp.json to .mcp.json, or one .claude directory into several projects.
// Two parts then mean the same entry, and must neither fight over it nor take it from each other.

// slot is one role, such as the hook, in the file that a path leads to. It is zero for a part without a file.
type slot struct {
	realPath string
	role     site.Role
}

func slotOf(view *reconcile.View, part site.Part) slot {
	if path := part.File(); path != "" {
		return slot{view.Resolve(path), part.Role}
	}
	return slot{}
}

// oneForEachSlot leaves one part for each slot that is wanted, here or by another install. A second hook in one
// slot is an error.
func (m Machine) oneForEachSlot(view *reconcile.View, parts []site.Part, others map[string][]string) ([]site.Part, error) {
	holders := map[slot]int{}
	for i, part := range slices.Backward(parts) {
		if !part.Unwanted {
			holders[slotOf(view, part)] = i
		}
	}
	elsewhere := sync.OnceValue(func() map[slot]string { return m.slotsOfOthers(view, others) })
	var kept []site.Part
	var failures reconcile.Failures
	for i, part := range parts {
		at := slotOf(view, part)
		switch holder, held := holders[at]; {
		case at == slot{} || held && i == holder:
		case held && part.Role == site.Hook && !part.Unwanted:
			failures.Add(fmt.Errorf("%s and %s lead to the same file, but need different hooks; make them separate files", parts[holder].File(), part.File()))
		case held: // Any client can use the holder's entry.
			continue
		case len(view.Record(at.realPath).Entries)+len(view.Record(at.realPath).Written) > 0 && elsewhere()[at] != "":
			view.Notify(plan.Note, "ssg's part of "+at.realPath+" stays, because "+elsewhere()[at]+" uses that file too", "")
			continue
		}
		kept = append(kept, part)
	}
	return kept, failures.Err()
}

// slotsOfOthers says which of those installs wants each slot.
func (m Machine) slotsOfOthers(view *reconcile.View, installs map[string][]string) map[slot]string {
	slots := map[slot]string{}
	for _, root := range slices.Sorted(maps.Keys(installs)) {
		other, _ := readSite(view, m.siteAt(root)) // It declares what can be read.
		for _, at := range append(slotsOf(view, other.Site, other.Config.Clients...),
			slotOf(view, other.StarterPart()), slotOf(view, other.DeclarationPart(kind.Declaration{}))) {
			slots[at] = root
		}
	}
	return slots
}

// slotsOf lists where those clients have their own entries at a site.
func slotsOf(view *reconcile.View, s site.Site, names ...string) []slot {
	var slots []slot
	s.Config.Clients = names
	for _, c := range s.Clients() {
		for _, p := range s.Parts(c) {
			if at := slotOf(view, p); at != (slot{}) && !p.Unwanted && !p.Shared {
				slots = append(slots, at)
			}
		}
	}
	return slots
}

// borrowsUsersFiles reports whether a project reaches a client's user config through a link.
func borrowsUsersFiles(view *reconcile.View, s site.Site, name string) bool {
	ofUser := slotsOf(view, site.Site{Machine: s.Machine, Root: s.Dirs.Home}, name)
	row, _ := client.Named(name)
	return s.IsProject() && (row.HasOneHook() || slices.ContainsFunc(slotsOf(view, s, name), func(at slot) bool { return slices.Contains(ofUser, at) }))
}
