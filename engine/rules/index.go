package rules

import "slices"

// Index narrows a long list of rules to those that an action's command and content give a chance. Most rules look for
// some literal text, and visiting thousands only to find it missing costs more than the rest of a call.
type Index struct {
	rules []*Rule
	// A rule has a chance if one of its clues is all there. Rule i owns clues[ends[i-1]:ends[i]].
	clues []clue
	ends  []int32
}

// clue is hashes of three-letter runs of one literal. The zero clue is always there.
type clue [6]uint16

// NewIndex takes about as long as parsing the rules did, so it pays only for rules that serve many calls.
func NewIndex(rules []*Rule) *Index {
	index := &Index{rules: rules}
	for _, rule := range rules {
		clues := []clue{{}}
		if rule.Verdict != Allow && rule.condition != nil { // An ALLOW may match by the whole line.
			if needed, _ := rule.condition.needs(); needed != nil {
				clues = clues[:0]
				for _, l := range needed {
					clues = append(clues, clueOf(l.text))
				}
			}
		}
		index.clues = append(index.clues, clues...)
		index.ends = append(index.ends, int32(len(index.clues)))
	}
	return index
}

// Candidates lists, in order, the rules that may match the action or fail on it.
func (x *Index) Candidates(a *Action) []*Rule {
	var seen [1 << 16 / 64]uint64
	seen[0] = 1
	for _, text := range []string{fold(a.Command), fold(a.Content)} {
		for i := 0; i+3 <= len(text); i++ {
			run := runAt(text, i)
			seen[run/64] |= 1 << (run % 64)
		}
	}
	var candidates []*Rule
	start := int32(0)
	for i, end := range x.ends {
		for _, c := range x.clues[start:end] {
			if !slices.ContainsFunc(c[:], func(run uint16) bool { return seen[run/64]&(1<<(run%64)) == 0 }) {
				candidates = append(candidates, x.rules[i])
				break
			}
		}
		start = end
	}
	return candidates
}

func runAt(text string, i int) uint16 {
	return uint16((uint32(text[i])<<16 | uint32(text[i+1])<<8 | uint32(text[i+2])) * 2654435761 >> 16)
}

// clueOf samples a literal from end to end. Only its ASCII runs are sure to show in a folded text.
func clueOf(literal string) clue {
	var runs []uint16
	for i := 0; i+3 <= len(literal); i++ {
		if literal[i]|literal[i+1]|literal[i+2] < 0x80 {
			runs = append(runs, runAt(fold(literal[i:i+3]), 0))
		}
	}
	var c clue
	for i := 0; i < len(c) && len(runs) > 0; i++ {
		c[i] = runs[i*(len(runs)-1)/(len(c)-1)]
	}
	return c
}

// needs lists texts of which the command or the content must hold one, or else the condition is false without an
// error. It is nil where there is no such list. Safe means that the condition never gives an error.
func (c *condition) needs() (texts literals, safe bool) {
	if c.junction == single {
		return c.test.needs()
	}
	safe = true
	complete := true
	for _, operand := range c.operands {
		own, ownSafe := operand.needs()
		switch {
		case c.junction == anyOf:
			texts, complete = append(texts, own...), complete && own != nil
		case safe && own.shortest() > texts.shortest(): // An earlier operand's error must still be reached.
			texts = own
		}
		safe = safe && ownSafe
	}
	if !complete {
		return nil, safe
	}
	return texts, safe
}

func (t *test) needs() (texts literals, safe bool) {
	if t.operator == glob {
		return nil, checkGlob(t.value) == nil
	}
	texts = longest(t.literals())
	safe = texts != nil // A pattern with literals is sure to be RE2.
	if t.negated || t.field != commandField && t.field != contentField {
		return nil, safe
	}
	return texts, safe
}
