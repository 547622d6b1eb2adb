// Package val works on values: text of which some parts cannot be known.
package val

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A value is text in which private-use characters stand for the parts that cannot be known. Being plain text, it
// keeps those marks through any number of quotes, pipes and inner shells.
const (
	Unknown    = "\uE000" // Anything, even nothing.
	Downloaded = "\uE001" // Anything, from the network.
	SomeName   = "\uE002" // A file name that is not empty and has no slash.
	Marks      = Unknown + Downloaded + SomeName

	markPrefix = "\xEE\x80" // What all marks start with in UTF-8.
	FieldBreak = "\x00"     // Where a word splits into several arguments.
)

func IsKnown(value string) bool { return !strings.Contains(value, markPrefix) }

func StartsUnknown(value string) bool {
	return strings.HasPrefix(value, Unknown) || strings.HasPrefix(value, Downloaded)
}

// Shown replaces the marks for people and rules.
func Shown(value string) string {
	if IsKnown(value) {
		return value
	}
	value = strings.ReplaceAll(KeepSecrets(value, nil), Unknown, "${?}")
	value = strings.ReplaceAll(value, Downloaded, "${download}")
	return strings.ReplaceAll(value, SomeName, "${name}")
}

// Derived is the unknown result of processing a value. What is made from a download or a secret is still one.
func Derived(value string) string {
	if strings.Contains(value, Downloaded) {
		return Downloaded + SecretsOf(value)
	}
	return cmp.Or(SecretsOf(value), Unknown)
}

// Among reports whether word is in a list of words with spaces between them.
func Among(word, list string) bool {
	for at := 0; word != ""; at++ {
		next := strings.Index(list[at:], word)
		if next < 0 {
			break
		}
		at += next
		end := at + len(word)
		if (at == 0 || list[at-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}

// ContainsAny reports whether a text holds one of some parts, which have spaces between them.
func ContainsAny(text, parts string) bool {
	return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(text, part) })
}

// First returns the first value, or unknown if there is none.
func First(values []string) string {
	if len(values) == 0 {
		return Unknown
	}
	return values[0]
}

// Each changes every value. Nil stands for one that is unknown.
func Each(values []string, change func(string) string) []string {
	if values == nil {
		return []string{Unknown}
	}
	changed := make([]string, len(values))
	for i, value := range values {
		changed[i] = change(value)
	}
	return changed
}

// After returns what follows the first n values.
func After(values []string, n int) []string { return values[min(n, len(values)):] }

// Lines returns the lines of a text that are not empty, or one unknown line.
func Lines(text string) []string {
	found := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(found) == 0 {
		return []string{Unknown}
	}
	return found
}

// MaxPath is the longest path that any system opens.
const MaxPath = 4096

// TakesAll recognises *, .*, *.*, .[!.]* and their kin.
func TakesAll(element string) bool {
	return strings.Contains(element, "*") && (strings.Trim(element, "*?.[]!^") == "" || Among(element, "[a-z]* [a-zA-Z]* [A-Za-z]*"))
}

// UntrackedFile stands for every file that git does not track yet. Deleting those is git clean by other means.
const UntrackedFile = SomeName + ":untracked"

func Matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return matched
}

func IsAddress(name string) bool {
	return strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://")
}

// Wildcards are the characters that make a name a glob.
const Wildcards = "*?["

// Braces spells out the {a,b} of a glob. Past a bound, a star stands for the rest.
func Braces(glob string) (globs []string) {
	const most = 256
	for queue := []string{glob}; len(queue) > 0; queue = queue[1:] {
		glob = queue[0]
		end := strings.IndexByte(glob, '}')
		start := strings.LastIndexByte(glob[:end+1], '{')
		switch {
		case start < 0 || len(glob) > MaxPath:
			globs = append(globs, glob)
		case len(queue) > most:
			globs = append(globs, glob[:strings.IndexByte(glob, '{')]+"*"+glob[strings.LastIndexByte(glob, '}')+1:])
		default:
			for choice := range strings.SplitSeq(glob[start+1:end], ",") {
				if next := glob[:start] + choice + glob[end+1:]; !slices.Contains(queue, next) {
					queue = append(queue, next)
				}
			}
		}
	}
	return globs
}

// Either joins two outcomes, of which each may be unsure, with "or" or else with "and".
func Either(or, left, leftSure, right, rightSure bool) (holds, sure bool) {
	if leftSure && left == or || rightSure && right == or {
		return or, true
	}
	return !or, leftSure && rightSure
}
