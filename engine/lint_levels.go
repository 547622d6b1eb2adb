package engine

import (
	"maps"
	"path/filepath"
	"slices"

	"ssg/engine/internal/policy"
	"ssg/engine/rules"
	"ssg/internal/locate"
	"ssg/internal/spelling"
)

// maxSamples bounds the calls with which lint tries a level's exceptions, since each meets every rule.
const maxSamples = 200

// amongRules finds what shows only among several rules.
func amongRules(p *policy.Policy, level *policy.Level) (problems rules.Problems) {
	inForce := map[string]policy.Match{}
	for _, other := range append([]*policy.Level{level}, p.Levels...) {
		for _, rule := range other.Rules {
			if _, known := inForce[rule.ID]; !known {
				inForce[rule.ID] = policy.Match{Rule: rule, Level: other}
			}
		}
	}
	first := map[string]*rules.Rule{}
	for f, rule := range level.Written() {
		switch namesake, exists := inForce[rule.ID]; {
		case f.Name == BuiltIn:
		case !rule.Enabled && exists && namesake.Rule.Position.File != rule.Position.File && (f.Name != policy.StarterFile || namesake.Level.Name == SelfProtection):
			problems = append(problems, rules.Warnf(rule.Position, `enabled false switches off only this rule, not the %s at %s; set "rules": {%q: "off"} in %s`,
				rule.ID, namesake.Rule.Position, rule.ID, configOf(p, namesake.Level)))
		case !rule.Enabled:
		case first[rule.ID] == nil:
			first[rule.ID] = rule
		default:
			problems = append(problems, rules.Warnf(rule.Position, "duplicate id %s, also at %s", rule.ID, first[rule.ID].Position))
		}
	}
	for i, earlier := range rules.Shadowers(level.Rules) {
		if rule := level.Rules[i]; earlier != nil && rule.Position.File != BuiltIn {
			problems = append(problems, rules.Warnf(rule.Position, "rule %s is unreachable: %s at %s comes first and decides all that it matches",
				rule.ID, earlier.ID, earlier.Position))
		}
	}
	return problems
}

// configOf names the file whose rules setting applies to a level.
func configOf(p *policy.Policy, level *policy.Level) string {
	if level.Name == SelfProtection {
		level = p.Level(UserLevel)
	}
	return filepath.Join(level.Dir, locate.ConfigFileName)
}

// idleExceptions finds the ALLOW rules that let through nothing which would otherwise be stopped.
func idleExceptions(p *policy.Policy, level *policy.Level) (problems rules.Problems) {
	p = p.Enforced()
	level = p.Level(level.Name)
	stops := func(rule *rules.Rule) bool { return rule.Verdict.Stricter(rules.Log) }
	firstStop, lastStop := slices.IndexFunc(level.Rules, stops), -1
	for i, rule := range level.Rules {
		if stops(rule) {
			lastStop = i
		}
	}
	samples := maxSamples
	for i, rule := range level.Rules {
		if rule.Verdict != rules.Allow || filepath.Base(rule.Position.File) == AllowedFile {
			continue
		}
		why := overruledSample(p, rule, &samples)
		if why == "" && i > lastStop && firstStop >= 0 && rule.Priority <= level.Rules[firstStop].Priority {
			problems = append(problems, rules.Warnf(rule.Position,
				"rule %s makes no exception: every rule that stops a call comes first; give it a priority above %d", rule.ID, level.Rules[firstStop].Priority))
		} else if why != "" {
			problems = append(problems, rules.Warnf(rule.Position, "rule %s makes no exception for %s", rule.ID, why))
		}
	}
	return problems
}

// overruledSample names a call that an ALLOW is about and does not let through, and says why.
func overruledSample(p *policy.Policy, allow *rules.Rule, budget *int) (found string) {
	for _, sample := range allow.Samples() {
		if *budget--; *budget < 0 {
			break
		}
		for _, call := range exampleCalls(allow.Target, sample) {
			list, err := actionsOf(p, call, exampleMachine)
			if err != nil {
				continue
			}
			j, err := p.Judge(list.actions)
			if err != nil { // The broken pattern is reported apart.
				continue
			}
			for rule, why := range j.Overruled(j.Final) {
				if rule == allow && found == "" {
					found = rules.Quote(sample) + ": " + why
				}
			}
		}
	}
	return found
}

// idleSettings finds settings that cannot be read, and entries of the rules setting that name no rule of the level.
func idleSettings(p *policy.Policy, level *policy.Level) (problems rules.Problems) {
	at := top(configOf(p, level))
	for _, fault := range level.ConfigFaults {
		at := rules.Position{File: at.File, Line: max(fault.Line, 1), Column: 1}
		switch fault.Key {
		case "rules":
			problems = append(problems, rules.Errorf(at, "%s", fault.Message))
		case "":
			problems = append(problems, rules.Warnf(at, "no setting of this file counts: %s", fault.Message))
		default:
			problems = append(problems, rules.Warnf(at, "%s", fault.Message))
		}
	}
	if level.Dir == "" || len(level.Config.Rules) == 0 || len(p.Levels) == 1 {
		return problems
	}
	owners := map[string]*policy.Level{}
	for _, other := range append(slices.Clone(p.Levels), level) {
		for _, rule := range other.Written() {
			if owners[rule.ID] == nil || other == level {
				owners[rule.ID] = other
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(level.Config.Rules)) {
		inStarter := slices.ContainsFunc(policy.Starter().Rules, func(rule rules.Rule) bool { return rule.ID == id })
		switch owner := owners[id]; {
		case owner == level, owner != nil && configOf(p, owner) == at.File, owner == nil && inStarter && level.Name == UserLevel:
		case owner != nil:
			problems = append(problems, rules.Warnf(at, `"rules" changes nothing here about %s, a rule of the %s level; set it in %s`, id, owner.Name, configOf(p, owner)))
		default:
			nearest, _ := spelling.Nearest(id, slices.Sorted(maps.Keys(owners)))
			problems = append(problems, rules.Errorf(at, `"rules" names %q, but no rule has that id; the nearest is %s`, id, nearest))
		}
	}
	return problems
}
