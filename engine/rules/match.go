package rules

import (
	"slices"
	"strings"

	"ssg/internal/jsonline"
)

// Matcher matches rules against the actions of one call. Those share long texts, such as the command line, so it
// remembers what it found in them: a line of a thousand commands is not searched a thousand times.
// The zero value is ready. It is not safe for concurrent use, and an action must not change while it is in use.
type Matcher struct {
	subjects [slots]subject
	found    map[finding]result
	inputs   map[string]string
	args     []string // What subjects[argsField] was joined from.
	globs    map[string]bool
	globbed  *Action // Whose path globs is about.
}

// A slot holds the latest text of a field, or the whole command line.
const (
	lineSlot = inputField + 1
	slots    = lineSlot + 1
)

// longText is the length from which remembering a result is cheaper than finding it again.
const longText = 256

type finding struct {
	test *test
	slot field
}

type result struct {
	text  string
	found bool
}

// Matches reports whether a rule is about an action and its condition holds. It ignores Enabled.
// The error is a Problem: a pattern that does not compile or that timed out.
func (m *Matcher) Matches(r *Rule, a *Action) (bool, error) {
	// A file action also answers to the execution rules of the command that causes it.
	if !r.Target.Covers(a.Target) && (r.Target != Execution || !a.Inner || a.Command == "") {
		return false, nil
	}
	matches, err := m.seesAndHolds(r, a)
	if a.Settle == nil || err != nil {
		return matches, err
	}
	// Git is asked only if the two origins that a script may have give different answers.
	a.Origin = OriginProjectScript
	ifCommitted, err := m.seesAndHolds(r, a)
	if a.Origin = OriginScript; ifCommitted != matches && a.SettledOrigin() == OriginProjectScript {
		matches = ifCommitted
	}
	return matches, err
}

func (m *Matcher) seesAndHolds(r *Rule, a *Action) (bool, error) {
	if !r.sees(a) {
		return false, nil
	}
	return m.holds(r.condition, a, nil)
}

// sees keeps a rule from what it was not written for, so that a DENY on rm -rf does not stop the project's own build.
// An exception holds everywhere.
func (r *Rule) sees(a *Action) bool {
	byValue := a.Origin == OriginProjectScript || a.Origin == OriginExec
	byField := a.Origin == OriginScript && (a.Place == "unknown" || a.Effect == "source")
	return !byValue && !byField || r.Verdict == Allow || r.condition.has(func(t *test) bool {
		return t.field == originField && (byField || !t.negated && strings.Contains(t.value, a.Origin))
	})
}

// NamesPath reports whether a rule matches an action by a test that its path passes, and not only by other tests.
func (m *Matcher) NamesPath(r *Rule, a *Action) bool {
	matches, _ := m.Matches(r, a)
	return matches && slices.ContainsFunc(m.witnesses(r, a), func(t *test) bool { return t.field == pathField && !t.negated })
}

// Reasons lists the tests that make a rule's condition hold for an action.
func (m *Matcher) Reasons(r *Rule, a *Action) []string {
	var texts []string
	for _, t := range m.witnesses(r, a) {
		texts = append(texts, t.String())
	}
	return texts
}

// NamesLine reports whether a rule matches the call as sent because it tests command EQUALS the whole line.
// Only such an ALLOW covers every action on the line.
func (m *Matcher) NamesLine(r *Rule, sent *Action) bool {
	return r.condition != nil && r.Target.Covers(sent.Target) && sent.Command != "" && m.namesLine(r.condition, sent)
}

func (m *Matcher) namesLine(c *condition, sent *Action) bool {
	if c.junction == single {
		t := c.test
		return t.field == commandField && t.operator == equals && !t.negated && t.value == sent.Command
	}
	if !slices.ContainsFunc(c.operands, func(operand *condition) bool { return m.namesLine(operand, sent) }) {
		return false
	}
	holds, err := m.holds(c, sent, nil)
	return holds && err == nil
}

func (m *Matcher) witnesses(r *Rule, a *Action) []*test {
	var tests []*test
	if holds, err := m.holds(r.condition, a, &tests); !holds || err != nil {
		return nil
	}
	return tests
}

func (m *Matcher) holds(c *condition, a *Action, witnesses *[]*test) (bool, error) {
	if c == nil {
		return true, nil
	}
	if c.junction == single {
		passes, err := m.passes(c.test, a)
		if passes && witnesses != nil {
			*witnesses = append(*witnesses, c.test)
		}
		return passes, err
	}
	before := 0
	if witnesses != nil {
		before = len(*witnesses)
	}
	for _, looking := range [...]bool{false, true} { // A look is taken only where the other tests leave it to decide.
		for _, operand := range c.operands {
			if operand.looks != looking {
				continue
			}
			holds, err := m.holds(operand, a, witnesses)
			if !holds && witnesses != nil {
				*witnesses = (*witnesses)[:before]
			}
			if err != nil || holds == (c.junction == anyOf) {
				return holds, err
			}
		}
	}
	return c.junction == allOf, nil
}

// passes applies one test. A test that cannot be decided fails, with or without NOT.
func (m *Matcher) passes(t *test, a *Action) (bool, error) {
	if t.readsContent() && (a.Knowledge == UnknownContent || a.Knowledge == ContentFragment && t.negated) {
		return false, nil
	}
	found, err := m.finds(t, a)
	return err == nil && found != t.negated, err
}

func (m *Matcher) finds(t *test, a *Action) (bool, error) {
	switch {
	case t.field == pathField && len(a.Paths) > 0:
		if t.operator == glob {
			return m.findsGlob(t, a)
		}
		return m.findsPath(t, a)
	case t.looks() && a.Look != nil:
		return m.search(t, t.field, a.Look(fieldNames[t.field], t.findsText))
	// Were input.command the whole line on an inner action, an ALLOW of one command would carry the others.
	case a.Inner && (t.field == commandField || t.field == inputField && t.key == "command"):
		found, err := m.search(t, commandField, a.Command)
		if found || err != nil || !t.negated {
			return found, err
		}
		return m.search(t, lineSlot, a.Line)
	default:
		return m.search(t, t.field, m.text(t, a))
	}
}

func (m *Matcher) findsPath(t *test, a *Action) (bool, error) {
	for _, spelling := range a.Paths {
		if found, err := t.finds(m.subject(pathField, spelling), a.FoldCase); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

// findsGlob matches each glob once an action, since a large rule set repeats a few, such as **/*.py, many times.
func (m *Matcher) findsGlob(t *test, a *Action) (bool, error) {
	if m.globs == nil {
		m.globs = map[string]bool{}
	}
	if m.globbed != a {
		m.globbed = a
		clear(m.globs)
	}
	if found, known := m.globs[t.value]; known {
		return found, nil
	}
	found, err := m.findsPath(t, a)
	if err == nil {
		m.globs[t.value] = found
	}
	return found, err
}

func (m *Matcher) search(t *test, slot field, text string) (bool, error) {
	if len(text) < longText {
		return t.finds(m.subject(slot, text), false)
	}
	if known, ok := m.found[finding{t, slot}]; ok && known.text == text {
		return known.found, nil
	}
	found, err := t.finds(m.subject(slot, text), false)
	if err != nil {
		return false, err
	}
	if m.found == nil {
		m.found = map[finding]result{}
	}
	m.found[finding{t, slot}] = result{text, found}
	return found, nil
}

func (m *Matcher) subject(slot field, text string) *subject {
	s := &m.subjects[slot]
	if s.text != text {
		s.folded = ""
	}
	s.text = text
	return s
}

func (m *Matcher) text(t *test, a *Action) string {
	switch t.field {
	case commandField:
		return a.Command
	case contentField:
		return a.Content
	case toolField:
		return a.Tool
	case programField:
		return a.Program
	case argsField:
		return m.joined(a.Args)
	case effectField:
		return a.Effect
	case placeField:
		return a.Place
	case clientField:
		return a.Client
	case mcpServerField:
		return a.MCPServer
	case mcpToolField:
		return a.MCPTool
	case originField:
		return a.Origin
	case operationField:
		return a.Operation
	case projectField:
		return a.Project
	case cwdField:
		return a.Cwd
	case inputField:
		return m.input(a.Input, t.key)
	default:
		return ""
	}
}

func (m *Matcher) joined(args []string) string {
	if len(args) == 0 {
		return ""
	}
	if len(args) != len(m.args) || &args[0] != &m.args[0] {
		m.args, m.subjects[argsField] = args, subject{text: strings.Join(args, " ")}
	}
	return m.subjects[argsField].text
}

// input gives an argument of the tool as text: a string as it is, anything else as JSON.
func (m *Matcher) input(input map[string]any, key string) string {
	value, present := lookUp(input, key)
	if text, isText := value.(string); isText || !present {
		return text
	}
	if _, known := m.inputs[key]; !known {
		if m.inputs == nil {
			m.inputs = map[string]string{}
		}
		m.inputs[key] = jsonline.Text(value)
	}
	return m.inputs[key]
}

// lookUp finds a key as written, else follows its dots into nested objects.
func lookUp(object map[string]any, key string) (any, bool) {
	if value, present := object[key]; present {
		return value, true
	}
	outer, inner, _ := strings.Cut(key, ".")
	if nested, ok := object[outer].(map[string]any); ok {
		return lookUp(nested, inner)
	}
	return nil, false
}
