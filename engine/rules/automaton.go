package rules

import (
	"regexp/syntax"
	"unicode/utf8"

	backtracking "github.com/dlclark/regexp2/syntax"
)

// automaton follows every way through a pattern at once, one character at a time.
type automaton struct {
	program  *syntax.Prog
	backward bool
	looks    []look
}

// look is a lookaround: it holds where its search reaches the end of a match.
type look struct {
	search  *automaton
	negated bool
}

func newAutomaton(tree *syntax.Regexp, backward bool) *automaton {
	a := &automaton{backward: backward}
	a.program, _ = syntax.Compile(a.adapt(tree).Simplify()) // It has no way to fail.
	return a
}

// MatchString reports whether the pattern is found anywhere in text.
func (a *automaton) MatchString(text string) (found bool) {
	a.search(text, func(int) bool {
		found = true
		return false
	})
	return found
}

// search reports each offset at which it has read a whole match, for as long as more returns true.
func (a *automaton) search(text string, more func(offset int) bool) {
	p := pass{automaton: a, text: text, visited: make([]int, len(a.program.Inst)), answers: make([][]bool, len(a.looks))}
	if a.backward {
		p.offset = len(text)
	}
	var reading []*syntax.Inst
	for {
		p.follow(uint32(a.program.Start)) //nolint:gosec // An index into the program.
		char, step := p.next()
		if p.matched && !more(p.offset) || step == 0 {
			return
		}
		reading, p.waiting = p.waiting, reading[:0]
		p.offset, p.matched = p.offset+step, false
		for _, state := range reading {
			if state.MatchRune(char) {
				p.follow(state.Out)
			}
		}
	}
}

// pass is one search of one text.
type pass struct {
	*automaton
	text    string
	offset  int
	matched bool
	waiting []*syntax.Inst // The states that want the next character.
	visited []int          // For each state, one more than the offset at which it was last reached.
	answers [][]bool       // For each lookaround that was reached, what its search found at each offset.
}

func (p *pass) next() (char rune, step int) {
	if p.backward {
		char, size := utf8.DecodeLastRuneInString(p.text[:p.offset])
		return char, -size
	}
	return utf8.DecodeRuneInString(p.text[p.offset:])
}

// follow goes from a state as far as it can without reading a character.
func (p *pass) follow(index uint32) {
	for p.visited[index] != p.offset+1 {
		p.visited[index] = p.offset + 1
		state := &p.program.Inst[index]
		switch state.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			p.follow(state.Arg)
		case syntax.InstNop:
		case syntax.InstCapture: // A group has two of these, numbered 2n and 2n+1.
			if !p.holds(state.Arg / 2) {
				return
			}
		case syntax.InstEmptyWidth:
			if state.Arg&^uint32(p.context()) != 0 {
				return
			}
		case syntax.InstMatch:
			p.matched = true
			return
		case syntax.InstFail:
			return
		default:
			p.waiting = append(p.waiting, state)
			return
		}
		index = state.Out
	}
}

func (p *pass) holds(look uint32) bool {
	if p.answers[look] == nil {
		found := make([]bool, len(p.text)+1)
		p.looks[look].search.search(p.text, func(offset int) bool {
			found[offset] = true
			return true
		})
		p.answers[look] = found
	}
	return p.answers[look][p.offset] != p.looks[look].negated
}

// context lists the assertions, such as ^ and \b, that hold here. Words are those of the backtracking engine.
func (p *pass) context() syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if p.offset > 0 {
		before, _ = utf8.DecodeLastRuneInString(p.text[:p.offset])
	}
	if p.offset < len(p.text) {
		after, _ = utf8.DecodeRuneInString(p.text[p.offset:])
	}
	return syntax.EmptyOpContext(asASCII(before), asASCII(after))
}

func asASCII(char rune) rune {
	if char >= utf8.RuneSelf && backtracking.IsECMAWordChar(char) {
		return 'a'
	}
	return char
}
