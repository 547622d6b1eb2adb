// Package replay judges past calls again, from the audit log or from a client's transcripts. It runs and records nothing.
package replay

import (
	"cmp"
	"iter"
	"maps"
	"os"
	"slices"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/locate"
)

// maxProjects bounds the policies that are kept loaded.
const maxProjects = 64

// Doubt says why a call could not be judged as a hook would judge it.
type Doubt string

// The doubts. A call with one of the last two is not judged at all.
const (
	CutText       Doubt = "cut_text"     // The log has cut or redacted it.
	NoContent     Doubt = "no_content"   // A rule tests what the log never stores.
	NoDirectory   Doubt = "no_directory" // Its record is older than that field.
	ProjectGone   Doubt = "project_gone"
	BrokenRules   Doubt = "broken_rules"
	UnknownRecord Doubt = "unknown_record"
)

// Past is a call that was made, or with the doubt UnknownRecord, a record that cannot be read.
type Past struct {
	engine.Call
	ID    string
	Time  time.Time
	Was   rules.Verdict // By the rules of the time. A transcript does not say.
	Doubt Doubt

	omitted bool
}

// Options picks the calls and the rules.
type Options struct {
	Dirs     locate.Dirs
	RulesDir string
	Since    time.Time
	Project  string
}

// Change is a call whose verdict would change, or one in a transcript that would not simply pass. It is redacted as the log is.
type Change struct {
	Time     time.Time     `json:"time"`
	ID       string        `json:"id,omitempty"`
	Client   string        `json:"client,omitempty"`
	Project  string        `json:"project,omitempty"`
	Tool     string        `json:"tool"`
	Call     string        `json:"call"`
	Was      rules.Verdict `json:"was,omitempty"`
	Decision rules.Verdict `json:"decision"`
	RuleID   string        `json:"rule_id,omitempty"`
	Doubt    Doubt         `json:"doubt,omitempty"`
}

// Count is how many calls a rule decided.
type Count struct {
	RuleID   string        `json:"rule_id"`
	Decision rules.Verdict `json:"decision"`
	Calls    int           `json:"calls"`
}

// Summary counts what came of a replay.
type Summary struct {
	Calls        int           `json:"calls"` // Those that were judged.
	Stops        int           `json:"stops"` // Denials and asks.
	StopsIn1000  float64       `json:"stops_in_1000"`
	Changes      int           `json:"changes"`
	Rules        []Count       `json:"rules"`
	Unfaithful   int           `json:"unfaithful"`
	Doubts       map[Doubt]int `json:"doubts"`
	StateIsToday bool          `json:"state_is_today"`
}

// project is what all calls in one project are judged by.
type project struct {
	*engine.Frozen
	gone bool
}

// Run judges each call, and hands on those whose verdict changes as it goes.
func Run(calls iter.Seq2[Past, error], o Options, changed func(Change) error, progress func(calls int)) (Summary, error) {
	summary := Summary{Rules: []Count{}, Doubts: map[Doubt]int{}, StateIsToday: true}
	projects, counts := map[string]project{}, map[Count]int{}
	for past, err := range calls {
		if err != nil {
			return summary, err
		}
		if past.Doubt == UnknownRecord {
			summary.doubt(UnknownRecord)
			continue
		}
		if past.Time.Before(o.Since) || o.Project != "" && past.Project != o.Project {
			continue
		}
		in, known := projects[past.Project]
		if !known {
			if len(projects) == maxProjects {
				clear(projects)
			}
			_, err := os.Stat(past.Project)
			in = project{engine.Freeze(engine.Call{Dirs: o.Dirs, Project: past.Project, RulesDir: o.RulesDir}), past.Project != "" && err != nil}
			projects[past.Project] = in
		}
		past.RulesDir = o.RulesDir
		decision := in.Evaluate(past.Call)
		switch {
		case decision.RuleID == engine.BrokenRulesID:
			summary.doubt(BrokenRules)
			continue
		case in.gone:
			past.Doubt = ProjectGone
		case past.omitted && in.TestsArguments:
			past.Doubt = cmp.Or(past.Doubt, NoContent)
		}
		summary.doubt(past.Doubt)
		verdict := cmp.Or(decision.WouldBe, decision.Verdict)
		if summary.Calls++; verdict.Stricter(rules.Log) {
			summary.Stops++
		}
		if decision.RuleID != "" {
			counts[Count{RuleID: decision.RuleID, Decision: verdict}]++
		}
		if progress(summary.Calls); verdict != cmp.Or(past.Was, rules.Allow) {
			summary.Changes++
			if err := changed(past.change(verdict, decision.RuleID)); err != nil {
				return summary, err
			}
		}
	}
	for _, count := range slices.SortedFunc(maps.Keys(counts), func(a, b Count) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.RuleID, b.RuleID), cmp.Compare(a.Decision, b.Decision))
	}) {
		summary.Rules = append(summary.Rules, Count{count.RuleID, count.Decision, counts[count]})
	}
	summary.StopsIn1000 = float64(summary.Stops*10_000/max(summary.Calls, 1)) / 10
	return summary, nil
}

func (s *Summary) doubt(doubt Doubt) {
	if doubt != "" {
		s.Unfaithful++
		s.Doubts[doubt]++
	}
}

func (p Past) change(verdict rules.Verdict, rule string) Change {
	subject := p.Tool
	for _, key := range []string{"path", "command"} {
		if text, _ := p.Input[key].(string); text != "" && p.Target != rules.Agent { // A subagent's task may repeat the user's prompt.
			subject = text
		}
	}
	return Change{p.Time, p.ID, p.Client, p.Project, audit.Redact(p.Tool), audit.Redact(subject), p.Was, verdict, rule, p.Doubt}
}
