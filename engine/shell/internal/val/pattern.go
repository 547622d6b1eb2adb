package val

import (
	"regexp"
	"strings"
	"sync"
)

// Pattern is what a search looks for.
type Pattern struct {
	Texts                                    []string
	Fixed, Basic, NoCase, Word, Line, Invert bool
}

// Finder returns a function that gives what the pattern matches in a line. It compiles on first use. A pattern that
// is not known, or that Go cannot read, finds nothing.
func (p Pattern) Finder() func(line string) (match string, found bool) {
	compiled := sync.OnceValue(p.compile)
	return func(line string) (string, bool) {
		if compiled() == nil {
			return "", false
		}
		matches := compiled().FindAllString(line, -1)
		return strings.Join(matches, ""), (matches != nil) != p.Invert
	}
}

func (p Pattern) compile() *regexp.Regexp {
	text := strings.Join(p.Texts, "\n")
	switch {
	case p.Texts == nil || !IsKnown(text) || len(text) > MaxPath:
		return nil
	case p.Fixed:
		text = regexp.QuoteMeta(text)
	case p.Basic: // These are operators only after a backslash.
		pairs := []string{`\\`, `\\`, `\<`, `\b`, `\>`, `\b`}
		for _, operator := range strings.Split("|(){}+?", "") {
			pairs = append(pairs, `\`+operator, operator, operator, `\`+operator)
		}
		text = strings.NewReplacer(pairs...).Replace(text)
	}
	text = "(?:" + strings.ReplaceAll(text, "\n", "|") + ")"
	if p.Line {
		text = "^" + text + "$"
	} else if p.Word {
		text = `\b` + text + `\b`
	}
	if p.NoCase {
		text = "(?i)" + text
	}
	compiled, _ := regexp.Compile(text)
	return compiled
}
