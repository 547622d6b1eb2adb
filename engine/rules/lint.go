package rules

import (
	"errors"
	"slices"
	"strings"
)

// Vocabulary lists the values that the analysis gives to fields.
type Vocabulary struct {
	Effects, Places []string
	Others          map[string][]string // By the name of their field.
}

// Check parses a file and compiles its patterns. It returns the rules without errors, and every problem that
// shows in one rule alone.
func Check(file string, source []byte, known Vocabulary) ([]Rule, Problems) {
	parsed, problems := parse(file, source)
	var sound []Rule
	for i := range parsed {
		rule := &parsed[i]
		faults := rule.brokenPatterns()
		problems = append(problems, faults...)
		if !rule.faulty && len(faults) == 0 {
			sound = append(sound, *rule)
			problems = append(problems, slices.Concat(rule.ignored, rule.idleDirectives(), rule.idleTests(known), rule.slips())...)
		}
	}
	return sound, problems
}

func (r *Rule) brokenPatterns() Problems {
	var problems Problems
	note := func(err error) {
		if problem, ok := errors.AsType[Problem](err); ok {
			problems = append(problems, problem)
		}
	}
	for t := range r.condition.tests() {
		_, err := t.finds(&subject{}, false)
		note(err)
	}
	_, err := r.Rewrite("")
	note(err)
	return problems
}

func (r *Rule) idleDirectives() Problems {
	var problems Problems
	warnIf := func(applies bool, message string) {
		if applies {
			problems = append(problems, Warnf(r.Position, "rule %s: %s", r.ID, message))
		}
	}
	warnIf(r.Prompt != "" && r.Verdict != Ask, "PROMPT does nothing without ASK")
	warnIf(r.AlwaysAsk && r.Verdict != Ask, "APPROVAL does nothing without ASK")
	warnIf(r.Substitute != "" && r.Verdict != Force, "SUBSTITUTE does nothing without FORCE")
	warnIf(r.rewrite != nil && r.Verdict != Force, "REWRITE does nothing without FORCE")
	warnIf(r.Verdict == Force && r.Substitute == "" && r.rewrite == nil, "FORCE without SUBSTITUTE or REWRITE only denies")
	return problems
}

// idleTests finds tests that come out the same for every action.
func (r *Rule) idleTests(known Vocabulary) Problems {
	var problems Problems
	for t := range r.condition.tests() {
		values := map[field][]string{effectField: known.Effects, placeField: known.Places}[t.field]
		if values == nil {
			values = known.Others[fieldNames[t.field]]
		}
		switch slip := t.valueSlip(); {
		case slip != "":
			problems = append(problems, Warnf(t.at, "%s", slip))
		case len(values) > 0 && t.value != "" && !slices.ContainsFunc(values, t.findsText):
			problems = append(problems, Warnf(t.at, "no %s fits %s; there are %s",
				fieldNames[t.field], Quote(t.value), strings.Join(values, ", ")))
		case t.field == contentField && r.Target != Any && !Write.Covers(r.Target):
			problems = append(problems, Warnf(t.at, "only write and edit actions have content, and this rule is about %s", r.Target))
		}
	}
	return problems
}

func (t *test) findsText(text string) bool {
	found, _ := t.finds(&subject{text: text}, false) // A broken pattern finds nothing, and is reported apart.
	return found
}

// slips finds an OR between two tests of one field, next to an AND that was probably meant to bind them both.
func (r *Rule) slips() Problems {
	if r.condition == nil || r.condition.junction != anyOf {
		return nil
	}
	operands := r.condition.operands
	for i := 1; i < len(operands); i++ {
		left, right := operands[i-1], operands[i]
		if left.junction == single && right.isBareAnd() && left.sameField(right.operands[0]) {
			return Problems{Warnf(left.test.at,
				"AND binds tighter than OR, so this reads A OR (B AND C); write (A OR B) AND C, or add those parentheses")}
		}
		if right.junction == single && left.isBareAnd() && right.sameField(left.operands[len(left.operands)-1]) &&
			!right.sameField(left.operands[0]) && left.operands[0].junction == single {
			return Problems{Warnf(right.test.at,
				"AND binds tighter than OR, so this reads (A AND B) OR C; write A AND (B OR C), or add those parentheses")}
		}
	}
	return nil
}

func (c *condition) isBareAnd() bool { return c.junction == allOf && !c.bracketed }

func (c *condition) sameField(other *condition) bool {
	return other.junction == single && c.test.field == other.test.field && c.test.key == other.test.key
}

// Shadows reports whether r, when tried first, decides every action that later would match.
// It may miss a case, but it is never wrong.
func (r *Rule) Shadows(later *Rule) bool {
	// A later ALLOW may name a whole line, and so cover inner actions that the first one does not.
	if !r.Verdict.Decides() || !r.Target.Covers(later.Target) || r.Verdict == Allow && later.Verdict == Allow {
		return false
	}
	budget := 10_000 // Nested groups could otherwise take exponential time.
	return r.condition == nil || later.condition != nil && later.condition.implies(r.condition, &budget)
}

func (c *condition) implies(other *condition, budget *int) bool {
	if *budget--; *budget < 0 {
		return false
	}
	fails := func(a, b *condition) bool { return !a.implies(b, budget) }
	switch {
	case c.junction == anyOf:
		return !slices.ContainsFunc(c.operands, func(part *condition) bool { return fails(part, other) })
	case other.junction == allOf:
		return !slices.ContainsFunc(other.operands, func(part *condition) bool { return fails(c, part) })
	case c.junction == single && other.junction == single:
		return c.sameField(other) && c.test.implies(other.test)
	default:
		return slices.ContainsFunc(other.operands, func(part *condition) bool { return !fails(c, part) }) ||
			slices.ContainsFunc(c.operands, func(part *condition) bool { return !fails(part, other) })
	}
}

func (t *test) implies(other *test) bool {
	switch {
	case t.operator == other.operator && t.value == other.value:
		return t.negated == other.negated
	case !t.isPlain() || other.negated:
		return false
	case t.operator == equals, other.operator == contains,
		t.operator == other.operator && (t.operator == startsWith || t.operator == endsWith):
		return other.findsText(t.value)
	default:
		return false
	}
}
