package rules

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// requiredLiterals lists what a text must hold for a pattern to have any chance. It may list too little, never too
// much. It knows only the everyday part of RE2's syntax, with lookaround, and lists nothing for a pattern that goes
// beyond it. So a pattern that it lists anything for is sure to compile, and to take linear time. It is many times
// faster than regexp/syntax.
func requiredLiterals(source string) []literals {
	const mostBytes = 2000 // Far below RE2's limit on size, whatever the repeat counts.
	if len(source) > mostBytes || !utf8.ValidString(source) {
		return nil
	}
	s := scanner{rest: source}
	for strings.HasPrefix(s.rest, "(?") {
		flags, rest, closed := strings.Cut(s.rest[len("(?"):], ")")
		if !closed || flags == "" || strings.Trim(flags, "ims") != "" {
			break
		}
		s.rest, s.folded = rest, s.folded || strings.Contains(flags, "i")
	}
	if needs := s.alternation(0); !s.unsure && s.rest == "" {
		return needs
	}
	return nil
}

type scanner struct {
	rest   string
	folded bool
	unsure bool
}

// noChar stands for an atom that is not one fixed ASCII character.
const noChar byte = utf8.RuneSelf

func (s *scanner) accept(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

// next takes one character. At the end it gives up.
func (s *scanner) next() byte {
	r, size := utf8.DecodeRuneInString(s.rest)
	s.rest, s.unsure = s.rest[size:], s.unsure || size == 0
	return byte(min(r, rune(noChar))) //nolint:gosec // It is at most 0x80.
}

func (s *scanner) alternation(depth int) []literals {
	branches := [][]literals{s.sequence(depth)}
	for !s.unsure && s.accept("|") {
		branches = append(branches, s.sequence(depth))
	}
	if len(branches) == 1 {
		return branches[0]
	}
	var choice literals
	for _, needs := range branches {
		if len(needs) == 0 {
			return nil
		}
		choice = append(choice, longest(needs)...)
	}
	return []literals{choice}
}

func (s *scanner) sequence(depth int) (needs []literals) {
	run := make([]byte, 0, 32)
	endRun := func() {
		if text := string(run); text != "" {
			if s.folded {
				text = fold(text)
			}
			needs, run = append(needs, literals{{text, s.folded}}), run[:0]
		}
	}
	for !s.unsure && s.rest != "" && s.rest[0] != '|' && s.rest[0] != ')' {
		start := s.rest
		char, inner := s.atom(depth)
		optional, repeated := s.quantifier(start[:len(start)-len(s.rest)])
		if char != noChar && !optional {
			run = append(run, char)
		}
		if char == noChar || optional || repeated {
			endRun()
		}
		if !optional {
			needs = append(needs, inner...)
		}
	}
	endRun()
	return needs
}

func (s *scanner) atom(depth int) (char byte, inner []literals) {
	const deepest = 20
	switch char = s.next(); char {
	case '\\':
		return s.escape("dDsSwWbBAz"), nil
	case '(':
		negated := s.accept("?!") || s.accept("?<!")
		_ = negated || s.accept("?:") || s.accept("?=") || s.accept("?<=")
		s.unsure = s.unsure || depth == deepest
		if inner = s.alternation(depth + 1); negated {
			inner = nil
		}
		s.unsure = !s.accept(")") || s.unsure
	case '[':
		s.class()
	case '*', '+', '?', '{':
		s.unsure = true
	case '.', '^', '$':
	default:
		return char, nil
	}
	return noChar, inner
}

// escape reads what follows a backslash, where the letters of classes stand for no single character.
func (s *scanner) escape(classes string) byte {
	char := s.next()
	if i := strings.IndexByte("nrt", char); i >= 0 {
		return "\n\r\t"[i]
	}
	if strings.IndexByte(classes, char) >= 0 {
		return noChar
	}
	s.unsure = s.unsure || char == noChar || isWordRune(rune(char))
	return char
}

func (s *scanner) class() {
	member := func() byte {
		char := s.next()
		s.unsure = s.unsure || char == noChar || char == ']' || char == '[' && strings.HasPrefix(s.rest, ":")
		if char == '\\' {
			return s.escape("dDsSwW")
		}
		return char
	}
	s.accept("^")
	for closed := false; !closed && !s.unsure; closed = s.accept("]") {
		if low := member(); low != noChar && !strings.HasPrefix(s.rest, "-]") && s.accept("-") {
			high := member()
			s.unsure = s.unsure || high == noChar || high < low
		}
	}
}

func (s *scanner) quantifier(atom string) (optional, repeated bool) {
	switch {
	case s.accept("*"), s.accept("?"):
		optional = true
	case s.accept("+"):
	case s.accept("{"):
		counts, rest, closed := strings.Cut(s.rest, "}")
		from, to, _ := strings.Cut(counts, ",")
		least := s.count(from)
		falling := to != "" && s.count(to) < least
		// RE2 also bounds the product of nested counts.
		s.unsure = s.unsure || !closed || falling || atom[0] == '(' && strings.Contains(atom, "{")
		s.rest, optional = rest, least == 0
	default:
		return false, false
	}
	s.accept("?")
	return optional, true
}

func (s *scanner) count(digits string) int {
	const most = 1000
	count, _ := strconv.Atoi(digits) // Whatever is no plain number does not spell back the same.
	s.unsure = s.unsure || count < 0 || count > most || strconv.Itoa(count) != digits
	return count
}
