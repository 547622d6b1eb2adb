package checkpoint

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"
)

// worth orders what the store holds: the least goes first. An object has the highest worth of all its uses.
type worth int

const (
	garbage    worth = iota
	superseded       // An earlier version of a file.
	live             // A copy of a file that is still there. Without it, the project's next checkpoint is a first one.
	lastCopy         // Of a deleted file.
	inUse            // By an undo, or by a call that is running.
)

// running is how long a call without a second hook counts as still running.
const running = time.Hour

type use struct {
	worth worth
	time  time.Time
}

func (u use) compare(other use) int {
	return cmp.Or(cmp.Compare(u.worth, other.worth), u.time.Compare(other.time))
}

type object struct {
	name string
	size int64
	use
	deletedIn []string // The projects in which it is a last copy.
	manifests []string // Those whose manifest counts on it.
}

// inventory is every object with its worth. It is made under the exclusive lock.
type inventory map[string]*object

func (inv inventory) noteUse(file State, u use) *object {
	o := inv[file.Hash]
	if o == nil {
		return &object{}
	}
	if u.compare(o.use) > 0 {
		o.use = u
	}
	return o
}

func (s Store) inventory(current string) (inventory, error) {
	entries, err := os.ReadDir(s.path("objects"))
	if err != nil {
		return nil, err
	}
	pins := map[string]bool{}
	if info, err := os.Stat(s.path("pins")); err == nil && time.Since(info.ModTime()) < s.MaxAge {
		data, err := os.ReadFile(s.path("pins"))
		if err != nil {
			return nil, err
		}
		for pin := range strings.FieldsSeq(string(data)) {
			pins[pin] = true
		}
	}
	inv := inventory{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		o := &object{name: entry.Name(), size: onDisk(info.Size())}
		if kind, _, _ := strings.Cut(o.name, "-"); (kind == "part" || kind == "sum") && time.Since(info.ModTime()) < 24*time.Hour {
			o.use = use{superseded, info.ModTime()}
		} else if pins[o.name[:min(len(o.name), pinLength)]] {
			o.worth = inUse
		}
		inv[o.name] = o
	}
	for _, project := range s.Projects() {
		if err := inv.addProject(project, project.dir == current); err != nil {
			return nil, err
		}
	}
	return inv, nil
}

func (inv inventory) addProject(p Project, current bool) error {
	records, err := p.Records()
	if err != nil {
		return err
	}
	type deletion struct {
		file State
		time time.Time
	}
	deleted := map[Name]deletion{}
	open := map[string]*Record{}
	var latest *Record
	unwalked := false // Whether a call that may change anything has begun since the last walk.
	for i, record := range records {
		changes := record.Changed
		watched := unwalked // What changed while no call ran is the user's own doing, and no undo needs it.
		for _, call := range open {
			watched = watched || (call.Tree || call.Pending) && record.Time.Sub(call.Time) < 24*time.Hour
		}
		if watched {
			changes = slices.Concat(changes, record.Found)
		}
		for _, change := range changes {
			inv.noteUse(change.Before, use{superseded, record.Time})
			if change.Before.Kind == File && change.After.Kind != File {
				deleted[change.Path] = deletion{change.Before, record.Time}
			}
		}
		unwalked = unwalked && !record.Tree
		switch record.Event {
		case Before:
			latest, open[record.ID], unwalked = &records[i], &records[i], unwalked || record.Tree
		case After:
			delete(open, record.ID)
		}
	}
	for _, gone := range deleted {
		o := inv.noteUse(gone.file, use{lastCopy, gone.time})
		o.deletedIn = append(o.deletedIn, p.dir)
	}
	tree := use{worth: live}
	for _, call := range open {
		held := use{superseded, call.Time}
		if call == latest { // Nobody has looked at what it did.
			if held.worth = lastCopy; time.Since(call.Time) < running {
				held.worth = inUse
			}
		}
		for _, file := range call.Files {
			inv.noteUse(file.State, held)
		}
		if call.Tree && (unwalked || time.Since(call.Time) < running) {
			tree.worth = max(tree.worth, lastCopy, held.worth)
		}
	}
	if latest != nil {
		tree.time = latest.Time
	}
	if current {
		tree.worth = inUse
	}
	for _, file := range p.Tree() {
		if file.Why == "" && file.Blob == "" {
			if o := inv.noteUse(file, tree); !slices.Contains(o.manifests, p.dir) {
				o.manifests = append(o.manifests, p.dir)
			}
		}
	}
	return nil
}
