package rules

import (
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
)

// backtrackLimit bounds a pattern with a backreference. The others take linear time and need no limit.
const backtrackLimit = 2 * time.Second

// pattern is a regular expression that is compiled only when a text holds the literals that every match needs.
type pattern struct {
	source string
	needs  []literals

	compiled     sync.Once
	linear       interface{ MatchString(string) bool } // RE2, or else the automaton for lookaround.
	backtracking *regexp2.Regexp                       // Set only where neither will do.
	err          error
}

func newPattern(source string) *pattern {
	return &pattern{source: source, needs: requiredLiterals(source)}
}

func (p *pattern) compile() error {
	p.compiled.Do(func() {
		if plain, err := regexp.Compile(p.source); err == nil {
			p.linear = plain
		} else if looking := compileLookaround(p.source); looking != nil {
			p.linear = looking
		} else {
			p.backtracking, p.err = compileBacktracking(p.source)
		}
	})
	return p.err
}

func compileBacktracking(source string) (*regexp2.Regexp, error) {
	compiled, err := regexp2.Compile(source, regexp2.ECMAScript)
	if err != nil {
		return nil, fmt.Errorf("the pattern does not compile: %w", err)
	}
	compiled.MatchTimeout = backtrackLimit
	return compiled, nil
}

func (p *pattern) finds(text *subject, byLine bool) (bool, error) {
	if !text.holds(p.needs) {
		return false, nil
	}
	switch err := p.compile(); {
	case err != nil:
		return false, err
	case p.backtracking != nil:
		return p.backtrack(text.text, byLine)
	case byLine:
		return anyLine(text.text, func(line string) bool {
			return (&subject{text: line}).holds(p.needs) && p.linear.MatchString(line)
		}), nil
	default:
		return p.linear.MatchString(text.text), nil
	}
}

func (p *pattern) backtrack(text string, byLine bool) (bool, error) {
	deadline, late := time.Now().Add(backtrackLimit), false
	search := func(text string) bool {
		found, err := p.backtracking.MatchString(text)
		late = err != nil || !found && time.Now().After(deadline)
		return found || late
	}
	found := byLine && anyLine(text, search) || !byLine && search(text)
	if late {
		return false, timedOut()
	}
	return found, nil
}

func (p *pattern) replace(text, replacement string) (string, error) {
	if err := p.compile(); err != nil {
		return "", err
	}
	if plain, ok := p.linear.(*regexp.Regexp); ok {
		return plain.ReplaceAllString(text, replacement), nil
	}
	backtracking, err := compileBacktracking(p.source) // The automaton does not know where a match or a group lies.
	if err != nil {
		return "", err
	}
	replaced, err := backtracking.Replace(text, replacement, -1, -1)
	if err != nil {
		return "", timedOut()
	}
	return replaced, nil
}

// timedOut stands in for regexp2's own error, which quotes the whole text and so might quote a secret.
func timedOut() error {
	return fmt.Errorf("the pattern gave no answer within %s; write it without backreferences or lookaround", backtrackLimit)
}
