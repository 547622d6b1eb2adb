package rules

import (
	"index/suffixarray"
	"slices"
)

// Shadowers takes rules in the order in which they are tried. For each it returns the first earlier one that Shadows
// it, or nil. It compares only rules that share a test or a literal, and so takes linear time.
func Shadowers(ordered []*Rule) []*Rule {
	// Only thousands of nearly equal rules make a list longer, and Shadows may miss a case anyway.
	const mostMisses = 500
	text, shadowers := newRuleText(ordered), make([]*Rule, len(ordered))
	for i, earlier := range ordered {
		if !earlier.Verdict.Decides() {
			continue
		}
		for _, places := range text.suspects(earlier.condition) {
			next, _ := slices.BinarySearch(places, i+1)
			for misses := 0; next < len(places) && misses < mostMisses; next++ {
				if j := places[next]; shadowers[j] == nil && earlier.Shadows(ordered[j]) {
					shadowers[j] = earlier
				} else {
					misses++
				}
			}
		}
	}
	return shadowers
}

// ruleText finds rules by their tests, and by any part of the texts that they look for.
type ruleText struct {
	index  *suffixarray.Index
	owners []int32          // For each byte of the index, the place of its rule in the order.
	byTest map[string][]int // Under "", every rule.
	byText map[string][]int // What the index has answered so far.
}

func newRuleText(ordered []*Rule) *ruleText {
	x := &ruleText{byTest: map[string][]int{}}
	var text []byte
	for place, rule := range ordered {
		x.byTest[""] = append(x.byTest[""], place)
		for t := range rule.condition.tests() {
			if x.byTest[t.identity()] = append(x.byTest[t.identity()], place); t.isPlain() {
				text = append(text, fold(t.value)...)
			}
		}
		for len(x.owners) < len(text) {
			x.owners = append(x.owners, int32(place))
		}
	}
	x.index, x.byText = suffixarray.New(text), map[string][]int{"": x.byTest[""]}
	return x
}

func (t *test) identity() string {
	return fieldNames[t.field] + t.key + " " + operatorNames[t.operator] + " " + t.value
}

// holders lists, in order, the places of the rules that hold a text.
func (x *ruleText) holders(text string) []int {
	places, known := x.byText[text]
	if !known {
		places = x.index.Lookup([]byte(fold(text)), -1)
		for i, offset := range places {
			places[i] = int(x.owners[offset])
		}
		slices.Sort(places)
		x.byText[text] = places
	}
	return places
}

// suspects gives lists that between them hold each rule whose condition implies c.
func (x *ruleText) suspects(c *condition) [][]int {
	if c == nil {
		return [][]int{x.byTest[""]}
	}
	var choices [][][]int
	for _, operand := range c.operands {
		choices = append(choices, x.suspects(operand))
	}
	switch {
	case c.junction == anyOf:
		return slices.Concat(choices...)
	case c.junction == allOf:
		return fewest(choices)
	case c.test.negated:
		return [][]int{x.byTest[c.test.identity()]}
	}
	// A test is implied by its like, and by one whose value it finds.
	choices = append(choices, x.suspects(nil))
	for _, choice := range c.test.literals() {
		var lists [][]int
		for _, l := range choice {
			lists = append(lists, x.holders(l.text))
		}
		choices = append(choices, lists)
	}
	return append(fewest(choices), x.byTest[c.test.identity()])
}

func fewest(choices [][][]int) [][]int {
	size := func(lists [][]int) (sum int) {
		for _, places := range lists {
			sum += len(places)
		}
		return sum
	}
	return slices.MinFunc(choices, func(a, b [][]int) int { return size(a) - size(b) })
}
