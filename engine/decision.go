package engine

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"ssg/engine/internal/loss"
	"ssg/engine/internal/policy"
	"ssg/engine/rules"
)

// decision puts the judgement of a call's actions into words.
func (l *actionList) decision(j *policy.Judgement) Decision {
	decision := Decision{Verdict: rules.Allow}
	switch {
	case j.Observed.Interrupts() && !j.Final.Interrupts():
		decision = l.decidedBy(j.Observed).observed()
	case j.Final.Rule != nil:
		decision = l.decidedBy(j.Final)
	}
	decision.Context, decision.Changes = j.Context, l.changes()
	for _, stop := range j.Stops {
		decision.Deciding = append(decision.Deciding, stepOf(stop))
	}
	if l.call.Explain {
		for _, match := range j.Each {
			decision.Steps = append(decision.Steps, l.explained(j, match))
		}
	}
	return decision
}

func (l *actionList) decidedBy(m policy.Match) Decision {
	rule := m.Rule
	decision := Decision{
		Verdict: rule.Verdict, RuleID: rule.ID, Source: sourceOf(rule), Level: m.Level.Name, Pack: m.Level.PackOf(rule.Position.File),
		Reason:  cmp.Or(rule.Message, rule.Prompt, "The rule "+rule.ID+" matches this call."),
		Matched: cmp.Or(pathOf(m.Action), m.Action.Command),
	}
	if lost := l.lostTo(m); lost != "" {
		decision.Reason += " What would go: " + lost + "."
	}
	decision.Reason += l.keyNames(m)
	if chain := l.chainOf(m.Action); chain != "" {
		decision.Reason += " It comes from: " + chain
	}
	switch rule.Verdict {
	case rules.Ask:
		decision.Prompt, decision.AlwaysAsk = rule.Prompt, rule.AlwaysAsk
	case rules.Force:
		decision.Substitute = rule.Substitute
	}
	return decision
}

// lostTo says what the command of a stopped action would lose, for a rule that looked.
func (l *actionList) lostTo(m policy.Match) string {
	if !m.Interrupts() || !loses(m.Action) || !m.Rule.Tests(rules.LossField) || l.on.assumed != nil {
		return ""
	}
	var all loss.Loss
	counted := map[string]bool{}
	for i := range l.actions {
		if a := &l.actions[i]; a.Command == m.Action.Command && a.Effect == m.Action.Effect && !counted[pathOf(a)] && !strings.ContainsAny(pathOf(a), "*?") {
			all, counted[pathOf(a)] = all.And(l.lossOf(i, func(grade loss.Grade) bool { return grade == loss.Final })), true
		}
	}
	return all.String()
}

// observed turns a stop into the note of one.
func (d Decision) observed() Decision {
	d.WouldBe, d.Verdict, d.Prompt, d.AlwaysAsk, d.Substitute = d.Verdict, rules.Shadow, "", false, ""
	return d
}

func stepOf(m policy.Match) Step {
	a := m.Action
	step := Step{Target: a.Target, Command: a.Command, Path: pathOf(a), Effect: a.Effect, Place: a.Place, Verdict: m.Verdict()}
	if m.Rule != nil {
		step.RuleID, step.Source, step.Level = m.Rule.ID, sourceOf(m.Rule), m.Level.Name
		step.Priority, step.AlwaysAsk = m.Rule.Priority, m.Verdict() == rules.Ask && m.Rule.AlwaysAsk
	}
	return step
}

func (l *actionList) explained(j *policy.Judgement, m policy.Match) Step {
	step := stepOf(m)
	if m.Rule != nil {
		step.Tests = j.Tests(m)
	}
	step.Facts = map[string]string{"operation": m.Action.Operation}
	for _, field := range []string{rules.GuardField, rules.LossField, rules.ExistsField, rules.GitField, rules.AreaField, rules.RemoteBranchField} {
		step.Facts[field] = m.Action.Look(field, func(value string) bool { return value == loss.None.String() })
	}
	if m.Action == &l.actions[0] {
		step.Facts[rules.BranchField] = m.Action.Look(rules.BranchField, nil)
	}
	step.Facts["origin"], step.Facts["chain"] = m.Action.SettledOrigin(), l.chainOf(m.Action)
	maps.DeleteFunc(step.Facts, func(_, value string) bool { return value == "" })
	for allow, why := range j.Overruled(m) {
		step.Overruled = append(step.Overruled, fmt.Sprintf("ALLOW %s (%s) matches, but %s", allow.ID, allow.Position, why))
	}
	return step
}

func pathOf(action *rules.Action) string {
	if len(action.Paths) == 0 {
		return ""
	}
	return action.Paths[0]
}

func sourceOf(rule *rules.Rule) string {
	if rule.Position.File == BuiltIn {
		return ""
	}
	return rule.Position.File
}
