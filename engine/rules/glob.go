package rules

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

func checkGlob(glob string) error {
	if glob = bracesForBars(glob); !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("the glob %s has an unmatched bracket or brace, or ends in a backslash", Quote(glob))
	}
	return nil
}

// matchGlob matches a whole text or, for a file's name and a glob without a slash, its base name. The glob must be checked.
func matchGlob(glob, text string, isFile bool) bool {
	switch glob = bracesForBars(glob); {
	case text == "": // A missing path is no file, so not even * matches it.
		return glob == ""
	case !isFile:
		return matchWhole(glob, text)
	case !strings.Contains(glob, "/"): // Only a class, such as [^a], could stand for a slash.
		return matchWhole(glob, path.Base(text)) || strings.Contains(glob, "[") && matchWhole(glob, text)
	}
	return (strings.HasPrefix(glob, "./") || strings.HasSuffix(glob, "/")) && matchWhole(asMeant(glob, text), text) || matchWhole(glob, text)
}

func matchWhole(glob, text string) bool {
	return mayMatch(glob, text) && doublestar.MatchUnvalidated(glob, text)
}

// asMeant spells ./secret/* and prod/ so that they match a cleaned path.
func asMeant(glob, text string) string {
	glob, fromRoot := strings.CutPrefix(glob, "./")
	// Else ./** would leave the project, and prod/ would cover all of a project that lies under /srv/prod.
	inProject := !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "~") && !strings.Contains(text, ":/") &&
		!strings.Contains("/"+text+"/", "/../")
	switch {
	case fromRoot && !inProject:
		return ""
	case !namesDirectory(glob):
		return glob
	case inProject && !fromRoot && strings.Count(glob, "/") == 1: // Like a base name, it counts at any depth.
		return "**/" + glob + "**"
	default:
		return glob + "**"
	}
}

// namesDirectory holds for prod/, but not for a URL, nor for / or ~/, which would come to cover everything.
func namesDirectory(glob string) bool {
	return strings.HasSuffix(glob, "/") && strings.Trim(glob, "/~.*") != "" && !strings.Contains(glob, "://")
}

// globLiterals lists the plain parts of a glob that stand before and after its classes and alternatives.
func globLiterals(glob string) (needs []literals) {
	if start := strings.IndexAny(glob, "@([{\\\uFFFD"); start >= 0 {
		end := strings.LastIndexAny(glob, ")]}")
		if end < start || strings.ContainsAny(glob[end:], "\\\uFFFD") {
			end = len(glob) - 1
		}
		glob = glob[:start] + "*" + glob[end+1:]
	}
	for part := range strings.FieldsFuncSeq(glob, func(r rune) bool { return r == '*' || r == '?' || r == '/' }) {
		if part != "." {
			needs = append(needs, literals{{text: part}})
		}
	}
	return needs
}

// mayMatch is a quick look at the literal parts of a glob. Most globs fail on most paths, and doublestar would
// find that out once for every directory and alternative.
func mayMatch(glob, text string) bool {
	return strings.Contains(glob, `\`) || strings.Contains(glob, "[") || strings.Contains(glob, "\uFFFD") || holdsLiterals(glob, text)
}

func holdsLiterals(glob, text string) bool {
	for glob != "" {
		end := 0 // Not strings.IndexAny, which sets its table up anew for each of these short parts.
		for end < len(glob) && glob[end] != '*' && glob[end] != '?' && glob[end] != '/' && glob[end] != '{' {
			end++
		}
		switch {
		case end == len(glob):
			return strings.Contains(text, glob)
		case end > 0 && !strings.Contains(text, glob[:end]):
			return false
		case glob[end] != '{':
			glob = glob[end+1:]
		default:
			var possible bool
			if possible, glob = mayMatchAlternatives(glob[end+1:], text); !possible {
				return false
			}
		}
	}
	return true
}

// mayMatchAlternatives takes what follows an opening brace, and returns what follows the closing one.
func mayMatchAlternatives(glob, text string) (possible bool, rest string) {
	depth, start := 0, 0
	for i := range len(glob) {
		switch c := glob[i]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case depth == 0 && (c == ',' || c == '}'):
			possible, start = possible || holdsLiterals(glob[start:i], text), i+1
			if c == '}' {
				return possible, glob[i+1:]
			}
		}
	}
	return true, ""
}

// bracesForBars spells (a|b) and @(a|b) as {a,b}. Parentheses without a bar stay, as in app/(auth)/page.tsx.
func bracesForBars(glob string) string {
	if !strings.Contains(glob, "|") {
		return glob
	}
	type group struct {
		start int
		bars  []int
	}
	var open []group
	out := make([]byte, 0, len(glob))
	for i := 0; i < len(glob); i++ {
		out = append(out, glob[i])
		switch last := len(open) - 1; {
		case glob[i] == '\\' && i+1 < len(glob):
			i++
			out = append(out, glob[i])
		case strings.HasPrefix(glob[i:], "@(") && alternates(glob[i:]):
			out = out[:len(out)-1]
		case glob[i] == '(':
			open = append(open, group{start: len(out) - 1})
		case glob[i] == '|' && last >= 0:
			open[last].bars = append(open[last].bars, len(out)-1)
		case glob[i] == ')' && last >= 0:
			for _, bar := range open[last].bars {
				out[open[last].start], out[bar], out[len(out)-1] = '{', ',', '}'
			}
			open = open[:last]
		}
	}
	return string(out)
}

func alternates(group string) bool {
	inside, _, closed := strings.Cut(group, ")")
	return closed && strings.Contains(inside, "|")
}
