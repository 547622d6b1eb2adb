package rules

import (
	"slices"
	"strings"
)

// literals is a choice of texts of which every match of a pattern holds at least one.
type literals []literal

type literal struct {
	text   string
	folded bool // To be looked for in the folded text.
}

func (choice literals) shortest() int {
	if len(choice) == 0 {
		return 0
	}
	return len(slices.MinFunc(choice, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// longest picks the choice that is least likely to be met by chance, or nil if there is none.
func longest(needs []literals) literals {
	if len(needs) == 0 {
		return nil
	}
	return slices.MaxFunc(needs, func(a, b literals) int { return a.shortest() - b.shortest() })
}

// literals lists what every text holds that the test finds.
func (t *test) literals() []literals {
	switch t.operator {
	case glob:
		return globLiterals(t.value)
	case regex, lineRegex:
		return t.pattern(false).needs
	default:
		return []literals{{{text: t.value}}}
	}
}

// subject is a text under test, with the folded copy that many patterns share.
type subject struct {
	text   string
	folded string
}

func (s *subject) holds(needs []literals) bool {
	for _, choice := range needs {
		if !slices.ContainsFunc(choice, s.contains) {
			return false
		}
	}
	return true
}

func (s *subject) contains(l literal) bool {
	if !l.folded {
		return strings.Contains(s.text, l.text)
	}
	if s.folded == "" {
		s.folded = fold(s.text)
	}
	return strings.Contains(s.folded, l.text)
}

// fold maps every character that (?i) equates with an ASCII letter to that letter in lower case. ToLower
// covers the Kelvin sign but not the long s.
func fold(text string) string { return strings.ReplaceAll(strings.ToLower(text), "\u017f", "s") }
