package rules

import (
	"iter"
	"slices"
	"strings"
)

type junction uint8

const (
	single junction = iota
	allOf
	anyOf
)

// condition is a test, or operands joined by AND or OR. NOT is pushed down to the tests as they are parsed, so
// an undecided test can count as false wherever it stands.
type condition struct {
	junction  junction
	bracketed bool
	looks     bool // A test in it costs a look at the disk or git.
	operands  []*condition
	test      *test
}

func join(how junction, left, right *condition) *condition {
	switch {
	case left == nil:
		return right
	case left.junction == how && !left.bracketed:
		left.operands, left.looks = append(left.operands, right), left.looks || right.looks
		return left
	default:
		return &condition{junction: how, looks: left.looks || right.looks, operands: []*condition{left, right}}
	}
}

func (c *condition) negate() {
	switch c.junction {
	case single:
		c.test.negated = !c.test.negated
	case allOf:
		c.junction = anyOf
	case anyOf:
		c.junction = allOf
	}
	for _, operand := range c.operands {
		operand.negate()
	}
}

func (c *condition) tests() iter.Seq[*test] {
	return func(yield func(*test) bool) { c.has(func(t *test) bool { return !yield(t) }) }
}

// has reports whether one of the tests fits. A nil condition has none.
func (c *condition) has(fits func(*test) bool) bool {
	if c == nil {
		return false
	}
	if c.junction == single {
		return fits(c.test)
	}
	return slices.ContainsFunc(c.operands, func(operand *condition) bool { return operand.has(fits) })
}

func (c *condition) String() string {
	if c.junction == single {
		return c.test.String()
	}
	parts := make([]string, len(c.operands))
	for i, operand := range c.operands {
		parts[i] = operand.String()
		if c.junction == allOf && operand.junction == anyOf {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	if c.junction == allOf {
		return strings.Join(parts, " AND ")
	}
	return strings.Join(parts, " OR ")
}

// continued reads one operand and joins it to the last alternative of c, since AND binds tighter than OR.
func (p *parser) continued(c *condition) *condition { return extend(c, p.operand(0)) }

func extend(c, operand *condition) *condition {
	if c == nil || c.junction != anyOf || c.bracketed {
		return join(allOf, c, operand)
	}
	last := &c.operands[len(c.operands)-1]
	*last, c.looks = join(allOf, *last, operand), c.looks || operand.looks
	return c
}

func (p *parser) startsTest() bool {
	_, _, known := fieldNamed(p.token.text)
	return p.token.is("NOT") || p.token.is("(") || p.token.kind == word && known
}

const maxNesting = 64

func (p *parser) operand(depth int) *condition {
	negated := p.accept("NOT")
	var c *condition
	if depth < maxNesting && p.accept("(") {
		c = p.group(depth + 1)
	} else {
		t := p.test()
		c = &condition{test: t, looks: t.looks()}
	}
	if negated {
		c.negate()
	}
	return c
}

func (p *parser) group(depth int) *condition {
	c := p.operand(depth)
	for !p.lost && !p.accept(")") {
		switch {
		case p.accept("OR"):
			c = join(anyOf, c, p.operand(depth))
		case p.accept("AND"), p.startsTest():
			c = extend(c, p.operand(depth))
		default:
			p.expected(`AND, OR or ")"`)
		}
	}
	c.bracketed = true
	return c
}

func (p *parser) test() *test {
	t := &test{at: p.here(), operator: contains}
	if p.token.is("(") {
		p.complain(t.at, "parentheses nest more than %d deep", maxNesting)
		p.lost = true
	}
	name := p.take(word, "a field such as command or path")
	var known bool
	if t.field, t.key, known = fieldNamed(name); !known {
		p.complain(t.at, "%q is not a field; use one of %s, or upgrade ssg if a newer one knows it", name, strings.Join(fieldNames[:], ", ")+"KEY")
	}
	t.negated = p.accept("NOT")
	if p.accept("MATCHES") {
		t.operator = regex
	} else if name := p.choice("an operator", operatorNames[:]...); name != "" {
		t.operator = operator(slices.Index(operatorNames[:], name))
	}
	t.value = p.text()
	return t
}
