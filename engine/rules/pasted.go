package rules

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const curlyQuotes = "‘’‚“”„"

// valueSlip says why a value does not match what its writer had in mind, or nothing.
func (t *test) valueSlip() string {
	value, isPattern := t.value, t.operator == regex || t.operator == lineRegex
	isText := t.field == contentField || t.field == inputField && t.key != "command"
	isLine := t.field == commandField || t.field == argsField || t.field == inputField
	// Without a letter, the value is more likely a search for the odd character itself.
	hasLetter := strings.ContainsFunc(value, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) })
	first, _ := utf8.DecodeRuneInString(value)
	last, _ := utf8.DecodeLastRuneInString(value)
	fromStart := t.operator == equals || t.operator == glob || t.operator == startsWith
	toEnd := t.operator == equals || t.operator == glob || t.operator == endsWith
	switch invisible := firstInvisible(value); {
	case filepath.Base(t.at.File) == "approvals.rules": // These quote a call just as an agent sent it.
		return ""
	case !utf8.ValidString(value):
		return "this value is not UTF-8, so it will not match as it reads; save the file as UTF-8"
	case strings.ContainsFunc(value, isLooseAccent):
		return "this value has an accent as a character of its own, so it does not match the usual spelling; type it anew"
	case invisible != 0 && (hasLetter || !isText && !isPattern && utf8.RuneCountInString(value) > 1):
		return fmt.Sprintf(`this value has %s (%U), so it will not match as it reads; type it anew, or write \x{%X} in a REGEX if you mean it`,
			nameOfInvisible(invisible), invisible, invisible)
	case hasLetter && !isText && t.field != pathField && strings.ContainsAny(value, curlyQuotes),
		t.field == pathField && !isPattern && hasLetter && strings.ContainsAny(string(first)+string(last), curlyQuotes):
		return `this value has a curly quote, which matches no straight one; type ' or \"`
	case hasLetter && !isText && t.field != pathField && strings.ContainsAny(value, "‐‑–—−"):
		return "this value has a typographic dash, which matches no hyphen; type - or --"
	case t.field != contentField && (fromStart && unicode.IsSpace(first) || toEnd && unicode.IsSpace(last)),
		!isText && !isLine && !isPattern && t.field != pathField && value != strings.TrimSpace(value),
		t.field == pathField && !isPattern && strings.ContainsAny(value, "/.") && value != strings.TrimSpace(value):
		return "this value starts or ends with a space or line break, which must then match too; take it out"
	case t.operator == glob && (strings.HasPrefix(value, "!") || strings.Contains(value, "!(")):
		return "! in a glob is a plain character; write NOT GLOB"
	case t.operator == glob && hasSpacedAlternative(bracesForBars(value)) && t.field == pathField:
		return "a space around an alternative of a glob must match too; take it out"
	case t.field == pathField && !isPattern && !strings.Contains(value, "://"):
		return t.pathSlip()
	case t.field == pathField && isPattern && (strings.HasPrefix(value, `^\./`) || strings.HasPrefix(value, "^./")):
		return dotSlash
	case t.field == programField && !isPattern && t.operator != glob && strings.Contains(value, "/"):
		return "program is a base name, without its directory; take that out, or test command"
	}
	return ""
}

const dotSlash = "a path starts with ./ only where the call happens to spell it so; take that out"

// pathSlip finds what no cleaned path holds.
func (t *test) pathSlip() string {
	value, isGlob := t.value, t.operator == glob
	switch {
	case strings.Contains(value, `\`) && (!isGlob || hasSeparatingBackslash(value)):
		return "paths are compared with forward slashes, also on Windows; write / between directories"
	case strings.HasPrefix(value, "$HOME"), strings.HasPrefix(value, "${"), strings.HasPrefix(value, "$PWD"), strings.HasPrefix(value, "%USERPROFILE%"):
		return "variables in a value are not expanded; write ~ for the home, and a path in the project from its root"
	case strings.Contains(strings.TrimPrefix(value, "/"), "//"), strings.Contains(value, "/./"):
		return "paths are compared without // and /./; write one slash"
	case isGlob && value != "/" && (strings.HasSuffix(value, "/") && !namesDirectory(value)):
		return "paths are compared without a last slash; end the glob in /** for all that a directory holds"
	case isGlob && (strings.Contains(value, "{./") || strings.Contains(value, ",./") || endsInSlash(value)):
		return "a leading ./ and a last / count only around a whole glob, not in its alternatives; write NAME/**"
	case isGlob:
		return ""
	case strings.HasPrefix(value, "./"):
		return dotSlash
	case (t.operator == equals || t.operator == endsWith) && value != "/" && strings.HasSuffix(value, "/"):
		return "paths are compared without a last slash; take it out, or use GLOB for all that the directory holds"
	case strings.Contains(value, "**"), strings.Contains(value, "*."), strings.HasSuffix(value, "*") && value != "*" && value != "/*":
		return "* is a plain character for " + operatorNames[t.operator] + "; use GLOB"
	}
	return ""
}

// hasSeparatingBackslash tells src\main and src\* from an escape such as \[id\].
func hasSeparatingBackslash(glob string) bool {
	return slices.ContainsFunc(strings.Split(glob, `\`)[1:], func(rest string) bool {
		next, _ := utf8.DecodeRuneInString(rest)
		return isWordRune(next) || (next == '*' || next == '.') && !strings.Contains(glob, "/")
	})
}

func hasSpacedAlternative(glob string) bool {
	_, rest, _ := strings.Cut(glob, "{")
	inside := rest[:max(0, strings.LastIndexByte(rest, '}'))]
	return strings.Contains(inside, ", ") || strings.Contains(inside, " ,") || inside != strings.TrimSpace(inside)
}

// firstInvisible finds what a web page or a chat puts in place of a space, or between letters. The joiners of
// emoji and of other scripts stand next to no ASCII.
func firstInvisible(value string) rune {
	for i, r := range value {
		end := i + utf8.RuneLen(r)
		if r >= utf8.RuneSelf && isInvisible(r) && (i > 0 && value[i-1] < utf8.RuneSelf || end < len(value) && value[end] < utf8.RuneSelf) {
			return r
		}
	}
	return 0
}

func isInvisible(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func nameOfInvisible(r rune) string {
	switch {
	case r == '\u00A0' || r == '\u202F' || r == '\u2007':
		return "a no-break space"
	case unicode.IsSpace(r):
		return "an unusual space"
	default:
		return "an invisible character"
	}
}

// isLooseAccent finds the decomposed form, which comes from copying a file name on macOS.
func isLooseAccent(r rune) bool { return r >= 0x300 && r <= 0x36f }

// endsInSlash reports whether an alternative ends the whole glob with a slash. In "{a/,b}*" none does.
func endsInSlash(glob string) bool {
	var last []bool // For each open group, from the end: whether nothing follows it.
	for i := len(glob) - 1; i >= 0; i-- {
		atEnd := i == len(glob)-1 || len(last) > 0 && last[len(last)-1] && (glob[i+1] == ',' || glob[i+1] == '}')
		switch {
		case glob[i] == '/' && atEnd && len(last) > 0 && i > 0 && glob[i-1] != '{' && glob[i-1] != ',': // Alone, it is the root.
			return true
		case glob[i] == '}':
			last = append(last, atEnd)
		case glob[i] == '{' && len(last) > 0:
			last = last[:len(last)-1]
		}
	}
	return false
}
