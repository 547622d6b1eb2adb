package rules

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
)

// RE2 refuses lookaround, and a backtracking engine tries (?=.*a) anew from every position. Here each lookaround is
// a search of its own, which one pass over the text answers for all positions, so the whole takes linear time.

// A lookaround is handed to RE2's parser as a group with one of these names.
const (
	ahead     = "ssg_ahead"
	notAhead  = "ssg_not_ahead"
	behind    = "ssg_behind"
	notBehind = "ssg_not_behind"
	dot       = "ssg_dot"
)

var lookarounds = [...]struct{ opening, name string }{{"(?=", ahead}, {"(?!", notAhead}, {"(?<=", behind}, {"(?<!", notBehind}}

// Such patterns are JavaScript's, where \s is wider than in RE2.
const (
	spaces    = `\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`
	notSpaces = `\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}\x{2030}-\x{205E}` +
		`\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`
)

// compileLookaround returns nil for a pattern that needs backtracking, or is broken.
func compileLookaround(source string) *automaton {
	spelt, ok := forRE2(source)
	if !ok {
		return nil
	}
	tree, err := syntax.Parse(spelt, syntax.Perl)
	if err != nil {
		return nil
	}
	return newAutomaton(tree, false)
}

// forRE2 respells a pattern. It fails on a backreference.
func forRE2(source string) (string, bool) {
	var out strings.Builder
	inClass := false
	class := func(members string) string {
		if inClass {
			return members
		}
		return "[" + members + "]"
	}
	for source != "" {
		size, spelt := 1, source[:1]
		switch c := source[0]; {
		case c == '\\' && len(source) > 1:
			size, spelt = 2, source[:2]
			switch escaped := source[1]; {
			case '1' <= escaped && escaped <= '9', escaped == 'Q':
				return "", false
			case escaped == 's':
				spelt = class(spaces)
			case escaped == 'S':
				spelt = class(notSpaces)
			case escaped == 'u' && len(source) >= 6:
				if _, err := strconv.ParseUint(source[2:6], 16, 16); err == nil {
					size, spelt = 6, `\x{`+source[2:6]+`}`
				}
			}
		case inClass:
			inClass = c != ']'
			if c == '[' { // It opens no [:name:].
				spelt = `\[`
			}
		case strings.HasPrefix(source, "[^]"):
			size, spelt = 3, "(?s:.)"
		case strings.HasPrefix(source, "[]"):
			return "", false
		case c == '[':
			inClass = true
		case c == '.':
			spelt = "(?P<" + dot + ">.)"
		case c == '(':
			for _, kind := range lookarounds {
				if strings.HasPrefix(source, kind.opening) {
					size, spelt = len(kind.opening), "(?P<"+kind.name+">"
				}
			}
		}
		out.WriteString(spelt)
		source = source[size:]
	}
	return out.String(), true
}

// adapt prepares a tree for the automaton's direction. Each lookaround becomes an empty group that is numbered by
// its place in a.looks, and no other group stays.
func (a *automaton) adapt(tree *syntax.Regexp) *syntax.Regexp {
	if tree.Op == syntax.OpCapture {
		switch inner := tree.Sub[0]; tree.Name {
		case ahead, notAhead, behind, notBehind:
			// Where a match can start is found by reading from its end.
			search := newAutomaton(inner, tree.Name == ahead || tree.Name == notAhead)
			a.looks = append(a.looks, look{search, tree.Name == notAhead || tree.Name == notBehind})
			return &syntax.Regexp{Op: syntax.OpCapture, Cap: len(a.looks) - 1, Sub: []*syntax.Regexp{{Op: syntax.OpEmptyMatch}}}
		case dot:
			if inner.Op == syntax.OpAnyCharNotNL { // JavaScript's dot stops at a carriage return too.
				return &syntax.Regexp{Op: syntax.OpCharClass, Rune: []rune{0, '\n' - 1, '\n' + 1, '\r' - 1, '\r' + 1, '\U0010FFFF'}}
			}
		}
		return a.adapt(tree.Sub[0])
	}
	for i, part := range tree.Sub {
		tree.Sub[i] = a.adapt(part)
	}
	if a.backward && tree.Op == syntax.OpConcat {
		slices.Reverse(tree.Sub)
	}
	if a.backward && tree.Op == syntax.OpLiteral {
		tree.Rune = slices.Clone(tree.Rune) // The parser lets literals share their storage.
		slices.Reverse(tree.Rune)
	}
	return tree
}
