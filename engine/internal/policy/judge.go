package policy

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"ssg/engine/paths"
	"ssg/engine/rules"
)

// maxStopsOfRule bounds what is kept of a line with thousands of actions.
const maxStopsOfRule = 20

// Match is how an action fared at a level. Without a rule it is an allow.
type Match struct {
	Rule   *rules.Rule
	Level  *Level
	Action *rules.Action
}

// Verdict is the rule's.
func (m Match) Verdict() rules.Verdict {
	if m.Rule == nil {
		return rules.Allow
	}
	return m.Rule.Verdict
}

// Interrupts reports whether the match stops the call or asks about it.
func (m Match) Interrupts() bool { return m.Verdict().Stricter(rules.Log) }

func (m Match) alwaysAsks() bool { return m.Verdict() == rules.Ask && m.Rule.AlwaysAsk }

// stricter picks the match that decides. Between equal verdicts it picks the one that is harder to lift.
func stricter(a, b Match) Match {
	var second bool
	switch {
	case a.Verdict() != b.Verdict():
		second = b.Verdict().Stricter(a.Verdict())
	case a.Rule == nil || b.Rule == nil:
		second = b.Rule != nil
	case a.alwaysAsks() != b.alwaysAsks():
		second = b.alwaysAsks()
	case (a.Level.Name == System) != (b.Level.Name == System):
		second = b.Level.Name == System
	default:
		second = b.Rule.Priority > a.Rule.Priority
	}
	if second {
		return b
	}
	return a
}

// Judgement is how the actions of one call fared.
type Judgement struct {
	Final    Match
	Observed Match   // The strictest stop at a level that only observes.
	Stops    []Match // Each action that a rule interrupts, once for each level that does.
	Each     []Match // For each action, what decided it.
	Context  []string

	policy  *Policy
	matcher rules.Matcher
	sent    *rules.Action
	// shortlists holds each level's candidates for the texts of listedFor. The files of one command share those.
	shortlists map[*Level][]*rules.Rule
	listedFor  *rules.Action
}

// Judge decides the actions of a call, of which the first is the call as sent. The error is a rules.Problem.
func (p *Policy) Judge(actions []rules.Action) (*Judgement, error) {
	j := &Judgement{policy: p, sent: &actions[0], Each: make([]Match, len(actions))}
	stops := map[*rules.Rule]int{}
	for i := range actions {
		j.Each[i].Action = &actions[i]
		for _, level := range p.Levels {
			match, err := j.decide(level, &actions[i])
			if err != nil {
				return nil, err
			}
			if match.Interrupts() && level.Config.Observe {
				j.Observed = stricter(j.Observed, match)
				continue
			}
			if j.Each[i] = stricter(j.Each[i], match); match.Interrupts() {
				if stops[match.Rule]++; stops[match.Rule] <= maxStopsOfRule {
					j.Stops = append(j.Stops, match)
				}
			}
		}
		j.Final = stricter(j.Final, j.Each[i])
	}
	return j, nil
}

// decide finds the first rule of a level that decides an action, or a stricter note taken on the way to it.
func (j *Judgement) decide(level *Level, action *rules.Action) (Match, error) {
	noted := Match{Action: action}
	saved := false // A saved exception matched. It lifts the stops after it, but for an APPROVAL always.
	for _, rule := range j.candidates(level, action) {
		if saved && rule.Verdict != rules.Allow && !(Match{Rule: rule}).alwaysAsks() {
			continue
		}
		matches, err := j.matches(rule, action)
		if err != nil {
			return noted, err
		}
		if !matches || isOldCopy(level, rule, action) || j.isOutdatedStop(level, rule, action) {
			continue
		}
		if rule.Context != "" && !level.Config.Observe && !slices.Contains(j.Context, rule.Context) {
			j.Context = append(j.Context, rule.Context)
		}
		match, err := j.lifted(Match{rule, level, action})
		saved = rule.Verdict == rules.Allow && filepath.Base(rule.Position.File) == AllowedFile
		if noted = stricter(noted, match); err != nil || rule.Verdict.Decides() && !saved {
			return noted, err
		}
	}
	return noted, nil
}

// lifted returns the saved approval that answers an ask, or the exception to self-protection, or else the match.
func (j *Judgement) lifted(m Match) (Match, error) {
	level := m.Level
	if level.Name == SelfProtection {
		for _, other := range j.policy.Levels {
			for _, rule := range other.Rules {
				if rule.Priority <= m.Rule.Priority {
					break
				}
				if exception := (Match{rule, other, m.Action}); rule.Verdict == rules.Allow && j.refusal(exception) == "" {
					return exception, nil
				}
			}
		}
		level = j.policy.Level(User)
	}
	if m.Verdict() == rules.Ask && !m.Rule.AlwaysAsk {
		for _, approval := range level.Approvals {
			if matches, err := j.matches(approval, m.Action); matches || err != nil {
				return Match{approval, level, m.Action}, err
			}
		}
	}
	return m, nil
}

// refusal says why an ALLOW makes no exception to self-protection. It is empty for one that does.
func (j *Judgement) refusal(allow Match) string {
	switch {
	case !j.matcher.NamesLine(allow.Rule, j.sent) && !j.matcher.NamesPath(allow.Rule, allow.Action):
		return "self-protection yields only to an ALLOW that tests path, or that names the whole line with command EQUALS"
	case allow.Level.Name == Project && allow.Action.Place != paths.Project:
		return "a project can make exceptions to self-protection only for its own files"
	}
	return ""
}

func (j *Judgement) candidates(level *Level, action *rules.Action) []*rules.Rule {
	if level.index == nil {
		return level.Rules
	}
	if j.listedFor == nil || j.listedFor.Command != action.Command || j.listedFor.Content != action.Content {
		j.listedFor, j.shortlists = action, map[*Level][]*rules.Rule{}
	}
	if _, listed := j.shortlists[level]; !listed {
		j.shortlists[level] = level.index.Candidates(action)
	}
	return j.shortlists[level]
}

func (j *Judgement) matches(rule *rules.Rule, action *rules.Action) (bool, error) {
	if rule.Verdict == rules.Allow && j.matcher.NamesLine(rule, j.sent) {
		return true, nil
	}
	return j.matcher.Matches(rule, action)
}

// Tests lists the tests that made a rule match.
func (j *Judgement) Tests(m Match) []string {
	if tests := j.matcher.Reasons(m.Rule, m.Action); tests != nil {
		return tests
	}
	return j.matcher.Reasons(m.Rule, j.sent) // An ALLOW of the whole line.
}

// Overruled yields each ALLOW that matches the action of a stop, with the reason why it did not count.
func (j *Judgement) Overruled(stop Match) iter.Seq2[*rules.Rule, string] {
	return func(yield func(*rules.Rule, string) bool) {
		for _, level := range j.policy.Levels {
			for _, rule := range slices.Concat(level.Rules, level.Approvals) {
				if rule.Verdict != rules.Allow || !stop.Interrupts() {
					continue
				}
				if matches, _ := j.matches(rule, stop.Action); matches && !yield(rule, j.whyOverruled(Match{rule, level, stop.Action}, stop)) {
					return
				}
			}
		}
	}
}

func (j *Judgement) whyOverruled(allow, stop Match) string {
	switch {
	case stop.Level.Name == SelfProtection && j.refusal(allow) != "":
		return j.refusal(allow)
	case stop.Level.Name != SelfProtection && stop.Level != allow.Level:
		return fmt.Sprintf("%s is a rule of the %s level, and only that level can make an exception to it", stop.Rule.ID, stop.Level.Name)
	case slices.Contains(allow.Level.Approvals, allow.Rule):
		return fmt.Sprintf("a saved approval only answers an ask without APPROVAL always, and %s is none", stop.Rule.ID)
	}
	return fmt.Sprintf("%s comes first; give the ALLOW a priority above %d", stop.Rule.ID, stop.Rule.Priority)
}
