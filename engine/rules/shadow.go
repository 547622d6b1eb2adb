package rules

import "slices"

// Shadowers takes rules in the order in which they are tried. For each it returns the first earlier one that Shadows
// it, or nil. It compares only rules that share a test or a literal, and so takes linear time.
func Shadowers(ordered []*Rule) []*Rule {
	// Only thousands of nearly equal rules make a list longer, and Shadows may miss a case anyway.
	const mostTried = 500
	index := newShadowIndex(ordered)
	shadowers := make([]*Rule, len(ordered))
	for i, later := range ordered {
		first := i
		index.candidates(later, func(list []int) {
			for _, j := range list[:min(len(list), mostTried)] {
				if j >= first {
					break
				}
				if ordered[j].Shadows(later) {
					first, shadowers[i] = j, ordered[j]
				}
			}
		})
		if later.Verdict.Decides() {
			index.add(i, later)
		}
	}
	return shadowers
}

// shadowIndex lists rules, by their place in the order, under what a rule must have to be shadowed by them.
type shadowIndex struct {
	testCount    map[testKey]int
	literalCount map[string]int

	unconditional map[Target][]int
	byTest        map[testKey][]int
	byLiteral     map[literalKey]*trie
}

type testKey struct {
	field      field
	operator   operator
	negated    bool
	key, value string
}

type literalKey struct {
	field     field
	key       string
	forEquals bool // Only an EQUALS can imply the test without being the same.
}

func (t *test) identity() testKey { return testKey{t.field, t.operator, t.negated, t.key, t.value} }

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

func newShadowIndex(list []*Rule) *shadowIndex {
	x := &shadowIndex{map[testKey]int{}, map[string]int{}, map[Target][]int{}, map[testKey][]int{}, map[literalKey]*trie{}}
	for _, rule := range list {
		for t := range rule.condition.tests() {
			x.testCount[t.identity()]++
			for _, l := range slices.Concat(t.literals()...) {
				x.literalCount[l.text]++
			}
		}
	}
	return x
}

func (x *shadowIndex) add(place int, rule *Rule) {
	if rule.condition == nil {
		x.unconditional[rule.Target] = append(x.unconditional[rule.Target], place)
		return
	}
	tests, _ := x.rarestTests(rule.condition)
	for _, t := range tests {
		x.byTest[t.identity()] = append(x.byTest[t.identity()], place)
		if t.negated {
			continue
		}
		key := literalKey{t.field, t.key, t.operator != contains && t.operator != startsWith && t.operator != endsWith}
		if x.byLiteral[key] == nil {
			x.byLiteral[key] = &trie{}
		}
		for _, l := range x.rarestLiterals(t) {
			x.byLiteral[key].add(fold(l.text), place)
		}
	}
}

// rarestTests picks tests of which a condition that implies c must imply one.
func (x *shadowIndex) rarestTests(c *condition) (tests []*test, count int) {
	if c.junction == single {
		return []*test{c.test}, x.testCount[c.test.identity()]
	}
	for i, operand := range c.operands {
		switch own, ownCount := x.rarestTests(operand); {
		case c.junction == anyOf:
			tests, count = append(tests, own...), count+ownCount
		case i == 0 || ownCount < count:
			tests, count = own, ownCount
		}
	}
	return tests, count
}

func (x *shadowIndex) rarestLiterals(t *test) literals {
	needs := t.literals()
	if len(needs) == 0 {
		return literals{{}} // Every text holds the empty one.
	}
	count := func(choice literals) (sum int) {
		for _, l := range choice {
			sum += x.literalCount[l.text]
		}
		return sum
	}
	return slices.MinFunc(needs, func(a, b literals) int { return count(a) - count(b) })
}

func (x *shadowIndex) candidates(later *Rule, try func(places []int)) {
	for _, places := range x.unconditional {
		try(places)
	}
	for t := range later.condition.tests() {
		try(x.byTest[t.identity()])
		if t.negated || t.operator == glob || t.operator == regex || t.operator == lineRegex {
			continue
		}
		x.byLiteral[literalKey{t.field, t.key, false}].within(fold(t.value), try)
		if t.operator == equals {
			x.byLiteral[literalKey{t.field, t.key, true}].within(fold(t.value), try)
		}
	}
}

// trie finds which of many texts stand within another.
type trie struct {
	places   []int // Of the texts that end here.
	bytes    []byte
	branches []*trie
}

func (t *trie) branch(b byte) *trie {
	if i := slices.Index(t.bytes, b); i >= 0 {
		return t.branches[i]
	}
	return nil
}

func (t *trie) add(text string, place int) {
	const deepest = 256 // A text's start is enough to find it by.
	for _, b := range []byte(text[:min(len(text), deepest)]) {
		if t.branch(b) == nil {
			t.bytes, t.branches = append(t.bytes, b), append(t.branches, &trie{})
		}
		t = t.branch(b)
	}
	t.places = append(t.places, place)
}

func (t *trie) within(text string, found func(places []int)) {
	if t == nil {
		return
	}
	found(t.places)
	for start := range len(text) {
		for node, i := t, start; i < len(text); i++ {
			if node = node.branch(text[i]); node == nil {
				break
			}
			found(node.places)
		}
	}
}
