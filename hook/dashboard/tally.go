package dashboard

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
)

const (
	day      = 24 * time.Hour
	tallyFor = 30 * day
	// slotLength divides every time zone's offset, so that slots add up to local hours and days.
	slotLength = 15 * time.Minute
)

// tally counts the last 30 days as they are recorded, so that no page has to read them all.
type tally struct {
	mutex   sync.Mutex
	slots   map[slotKey]*slot
	talks   map[string]conversation // By id.
	loaded  bool
	failure error
}

type slotKey struct {
	project string
	start   int64 // Unix time.
}

type slot struct {
	counts
	rules          map[ruleKey]int
	clients, tools map[string]bool
}

// ruleKey tells rules apart. Two files may use one id.
type ruleKey struct{ ID, Source string }

func ruleOf(record audit.Record) ruleKey {
	return ruleKey{record.RuleID, cmp.Or(record.Source, engine.BuiltIn)}
}

// The kinds of call. Totals and the lists that they link to both go by these.
const (
	allowed  = "allowed"
	asked    = "asked"
	blocked  = "blocked"
	observed = "observed" // It ran, but a level that only observes would have stopped it or asked.
	anyCall  = "any"
)

// kindOf is empty for a record that is no call.
func kindOf(record audit.Record) string {
	switch {
	case record.Door == audit.AllowDoor:
		return ""
	case record.Decision.Stops():
		return blocked
	case record.Decision == rules.Ask:
		return asked
	case record.WouldBe != "":
		return observed
	}
	return allowed
}

// counts is a number of calls, by kind.
type counts struct{ Allowed, Asked, Blocked, Observed int }

func countOf(record audit.Record) counts {
	return map[string]counts{allowed: {Allowed: 1}, asked: {Asked: 1}, blocked: {Blocked: 1}, observed: {Observed: 1}}[kindOf(record)]
}

// Total is the number of calls.
func (c counts) Total() int { return c.Allowed + c.Asked + c.Blocked + c.Observed }

func (c *counts) add(other counts) {
	c.Allowed += other.Allowed
	c.Asked += other.Asked
	c.Blocked += other.Blocked
	c.Observed += other.Observed
}

func (s *server) followLog(ctx context.Context) {
	err := s.countLog(ctx)
	s.tally.settle(err)
	s.changes.announce(auditTopic)
}

func (s *server) countLog(ctx context.Context) error {
	view, err := s.log.Open()
	if err != nil {
		return err
	}
	defer view.Close()
	for record, err := range view.Scan(audit.Filter{Since: time.Now().Add(-tallyFor)}) {
		if err != nil || ctx.Err() != nil {
			return err
		}
		s.tally.add(record)
	}
	s.tally.settle(nil)
	s.changes.announce(auditTopic)
	for record, err := range view.Follow(ctx) {
		if err != nil {
			return err
		}
		if record.Decision != "" {
			s.tally.add(record)
		}
		s.changes.announce(auditTopic)
	}
	return nil
}

func (t *tally) settle(failure error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.loaded, t.failure = true, failure
}

func (t *tally) add(record audit.Record) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.slots == nil {
		t.slots, t.talks = map[slotKey]*slot{}, map[string]conversation{}
	}
	if record.Conversation != "" {
		t.talks[record.Conversation] = t.talks[record.Conversation].with(record)
	}
	key := slotKey{record.Project, record.Time.Truncate(slotLength).Unix()}
	s := t.slots[key]
	if s == nil {
		if t.loaded {
			oldest := time.Now().Add(-tallyFor).Unix()
			maps.DeleteFunc(t.slots, func(key slotKey, _ *slot) bool { return key.start < oldest })
			maps.DeleteFunc(t.talks, func(_ string, c conversation) bool { return c.Last.Unix() < oldest })
		}
		s = &slot{rules: map[ruleKey]int{}, clients: map[string]bool{}, tools: map[string]bool{}}
		t.slots[key] = s
	}
	s.add(countOf(record))
	if record.RuleID != "" {
		s.rules[ruleOf(record)]++
	}
	s.clients[record.Client], s.tools[record.Tool] = true, true
}

// summary is the tally of one project, or of all.
type summary struct {
	counts
	Periods        []counts
	Hits           map[ruleKey]int
	Clients, Tools []string
	Loading        bool
	Failure        error
}

// sum counts from the first of starts on, and each period that one of them starts.
func (t *tally) sum(project string, starts ...time.Time) summary {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	sum := summary{Periods: make([]counts, len(starts)), Hits: map[ruleKey]int{}, Loading: !t.loaded, Failure: t.failure}
	clients, tools := map[string]bool{}, map[string]bool{}
	for key, s := range t.slots {
		period, exact := slices.BinarySearchFunc(starts, time.Unix(key.start, 0), time.Time.Compare)
		if !exact {
			period--
		}
		if period < 0 || project != "" && key.project != project {
			continue
		}
		sum.add(s.counts)
		sum.Periods[period].add(s.counts)
		for id, hits := range s.rules {
			sum.Hits[id] += hits
		}
		maps.Copy(clients, s.clients)
		maps.Copy(tools, s.tools)
	}
	sum.Clients, sum.Tools = sorted(slices.Collect(maps.Keys(clients))), sorted(slices.Collect(maps.Keys(tools)))
	return sum
}

// projects lists those that have calls, and the given ones.
func (t *tally) projects(projects ...string) []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for key := range t.slots {
		projects = append(projects, key.project)
	}
	return sorted(projects)
}

// sorted puts names in order, each once, without the empty one.
func sorted(names []string) []string {
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}
