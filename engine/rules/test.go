package rules

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

type field uint8

const (
	commandField field = iota
	pathField
	contentField
	toolField
	programField
	argsField
	effectField
	placeField
	clientField
	mcpServerField
	mcpToolField
	originField
	operationField
	projectField
	cwdField
	firstLookField // And all up to inputField.
	inputField     = field(len(fieldNames) - 1)
)

var fieldNames = [...]string{
	"command", "path", "content", "tool", "program", "args", "effect", "place", "client", "mcp.server", "mcp.tool",
	"origin", "operation", "project", "cwd", GuardField, LossField, ExistsField, GitField, AreaField, BranchField, RemoteBranchField, "input.",
}

func fieldNamed(name string) (f field, key string, known bool) {
	for i, candidate := range fieldNames[:inputField] {
		if len(name) == len(candidate) && sameWord(name, candidate) {
			return field(i), "", true
		}
	}
	if prefix := fieldNames[inputField]; len(name) > len(prefix) && strings.EqualFold(name[:len(prefix)], prefix) {
		return inputField, name[len(prefix):], true
	}
	return commandField, "", false
}

type operator uint8

const (
	glob operator = iota
	contains
	lineRegex
	regex
	lineContains
	equals
	startsWith
	endsWith
	wholeWord
)

var operatorNames = [...]string{
	"GLOB", "CONTAINS", "LINE_REGEX", "REGEX", "LINE_CONTAINS", "EQUALS", "STARTS_WITH", "ENDS_WITH", "WORD",
}

// test is one comparison of a field with a value.
type test struct {
	at       Position
	field    field
	operator operator
	negated  bool
	key      string // Of input.KEY.
	value    string

	// Made when first reached: one to match with regard to case, one without.
	patterns [2]atomic.Pointer[pattern]
	checked  atomic.Bool // Its glob is sound.
}

func (t *test) String() string {
	not := ""
	if t.negated {
		not = "NOT "
	}
	return fieldNames[t.field] + t.key + " " + not + operatorNames[t.operator] + " " + Quote(t.value)
}

// looks reports whether the test costs a look at the disk or git.
func (t *test) looks() bool { return t.field >= firstLookField && t.field < inputField }

// isPlain reports whether the test passes only for texts that hold its value as it stands.
func (t *test) isPlain() bool {
	return !t.negated && t.operator != glob && t.operator != regex && t.operator != lineRegex
}

func (t *test) readsContent() bool {
	return t.field == contentField || t.field == inputField && (t.key == "content" || t.key == "new_string")
}

// finds applies the operator to one text, without regard to NOT.
func (t *test) finds(subject *subject, foldCase bool) (bool, error) {
	text, value := subject.text, t.value
	if foldCase {
		text, value = strings.ToLower(text), strings.ToLower(value)
	}
	switch t.operator {
	case regex, lineRegex:
		found, err := t.pattern(foldCase).finds(subject, t.operator == lineRegex)
		return found, t.locate(err)
	case glob:
		if !t.checked.Load() {
			if err := checkGlob(value); err != nil {
				return false, t.locate(err)
			}
			t.checked.Store(true)
		}
		return matchGlob(value, text, t.field == pathField || t.field == inputField), nil
	case lineContains:
		return strings.Contains(text, value) && anyLine(text, func(line string) bool { return strings.Contains(line, value) }), nil
	case equals:
		return text == value, nil
	case startsWith:
		return strings.HasPrefix(text, value), nil
	case endsWith:
		return strings.HasSuffix(text, value), nil
	case wholeWord:
		return containsWord(text, value), nil
	default:
		return strings.Contains(text, value), nil
	}
}

func (t *test) locate(err error) error {
	if err == nil {
		return nil
	}
	return Errorf(t.at, "%v", err)
}

func (t *test) pattern(foldCase bool) *pattern {
	slot, flags := &t.patterns[0], ""
	if foldCase {
		slot, flags = &t.patterns[1], "(?i)"
	}
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, newPattern(flags+t.value))
	}
	return slot.Load()
}

// anyLine tries each line that is not a // comment.
func anyLine(text string, found func(line string) bool) bool {
	for line := range strings.SplitSeq(text, "\n") {
		if !strings.HasPrefix(strings.TrimLeft(line, " \t"), "//") && found(strings.TrimSuffix(line, "\r")) {
			return true
		}
	}
	return false
}

func containsWord(text, literal string) bool {
	for from := 0; literal != ""; {
		index := strings.Index(text[from:], literal)
		if index < 0 {
			break
		}
		start := from + index
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(literal):])
		if !isWordRune(before) && !isWordRune(after) {
			return true
		}
		from = start + 1
	}
	return false
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// rewrite is a REWRITE directive.
type rewrite struct {
	at          Position
	pattern     *pattern
	replacement string
}

// Rewrite applies the rule's REWRITE to a command line. Without one, the line comes back as it is.
func (r *Rule) Rewrite(line string) (string, error) {
	if r.rewrite == nil {
		return line, nil
	}
	rewritten, err := r.rewrite.pattern.replace(line, r.rewrite.replacement)
	if err != nil {
		return "", Errorf(r.rewrite.at, "%v", err)
	}
	return rewritten, nil
}
