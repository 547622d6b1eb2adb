package inline

import (
	"strings"

	"ssg/engine/shell/internal/val"
)

// Language holds the little that tells the inline scripting languages apart.
type Language int

const (
	Python Language = iota
	JavaScript
	Perl // Also Ruby and PHP.
	Awk
)

type tokenKind int

const (
	symbolToken tokenKind = iota
	nameToken
	stringToken
	commandToken // Backticks that run a command.
)

type token struct {
	kind   tokenKind
	text   string
	hole   string // In a string, what opens an embedded expression, such as "${".
	indent int    // On a new line, the blanks that start the next one.
	loop   int    // On an opening bracket, where the "for" of its comprehension stands.
}

// is reports whether a token is one of some names or symbols.
func (t token) is(texts string) bool { return t.kind <= nameToken && val.Among(t.text, texts) }

// nesting is 1 for an opening bracket and -1 for a closing one.
func (t token) nesting() int {
	switch {
	case t.kind == symbolToken && val.Among(t.text, "( [ {"):
		return 1
	case t.kind == symbolToken && val.Among(t.text, ") ] }"):
		return -1
	}
	return 0
}

// lex splits a script into names, strings and symbols, and drops its comments.
func lex(code string, language Language) []token {
	var tokens []token
	var open []int
	for code != "" {
		next, rest := nextToken(code, language, tokens)
		code = rest
		switch {
		case next.kind == symbolToken && next.text == "":
			continue
		case next.nesting() > 0:
			open = append(open, len(tokens))
		case next.nesting() < 0 && len(open) > 0:
			open = open[:len(open)-1]
		case language == Python && next.kind == nameToken && next.text == "for" && len(open) > 0:
			tokens[open[len(open)-1]].loop = len(tokens)
		}
		tokens = append(tokens, next)
	}
	return tokens
}

func nextToken(code string, language Language, before []token) (token, string) {
	isJS := language == JavaScript
	switch char := code[0]; {
	case char == ' ' || char == '\t' || char == '\r' || char == '\\':
		return token{}, code[1:]
	case isJS && strings.HasPrefix(code, "//"), !isJS && char == '#':
		comment, _, _ := strings.Cut(code, "\n")
		return token{}, code[len(comment):]
	case char == '\n':
		rest := strings.TrimLeft(code[1:], " \t")
		return token{text: "\n", indent: len(code) - 1 - len(rest)}, rest
	case isJS && strings.HasPrefix(code, "/*"):
		_, rest, _ := strings.Cut(code[2:], "*/")
		return token{}, rest
	case char == '/' && language != Python && (len(before) == 0 || startsOperand(before[len(before)-1])):
		_, rest := val.Quoted(code, "/", false) // A regular expression.
		return token{kind: stringToken, text: val.Unknown}, rest
	case char == '"' || char == '\'' || char == '`':
		return stringLiteral(code, "", language)
	case strings.HasPrefix(code, "::"), strings.HasPrefix(code, "->"), strings.HasPrefix(code, "?."):
		return token{text: "::"}, code[2:]
	case strings.HasPrefix(code, "=="), strings.HasPrefix(code, "=>"):
		return token{text: code[:2]}, code[2:]
	case language == Perl && len(code) > 2 && val.Among(code[:2], "%x qx %w qw %q qq") && val.Among(code[2:3], "( { ["):
		text, rest := delimited(code[2:])
		if code[1] == 'x' {
			return token{kind: commandToken, text: text, hole: "#{"}, rest
		}
		return token{kind: stringToken, text: text}, rest
	}
	end := strings.IndexFunc(code, func(r rune) bool { return !val.IsNameChar(r) })
	switch {
	case end < 0:
		end = len(code)
	case end == 0:
		return token{text: code[:1]}, code[1:]
	case language == Perl && val.Among(code[:end], "q m qr s tr y") && strings.IndexByte("/|#!{(", code[end]) >= 0 &&
		(len(before) == 0 || before[len(before)-1].text != "."):
		return perlQuote(code[:end], code[end:])
	case language == Python && (code[end] == '"' || code[end] == '\'') && val.Among(strings.ToLower(code[:end]), "r b f u rb br rf fr"):
		return stringLiteral(code[end:], strings.ToLower(code[:end]), language)
	}
	return token{kind: nameToken, text: code[:end]}, code[end:]
}

func startsOperand(previous token) bool {
	return previous.kind == symbolToken && val.Among(previous.text, "( [ , = => ~ ! { ; : ? & | \n") ||
		previous.kind == nameToken && val.Among(previous.text, "if unless while and or not return split grep")
}

// perlQuote reads q{...}, or a pattern such as m{...} or s/old/new/, whose text is no code.
func perlQuote(operator, code string) (token, string) {
	text, rest := delimited(code)
	if operator == "q" {
		return token{kind: stringToken, text: text}, rest
	}
	if val.Among(operator, "s tr y") && rest != "" {
		if closerOf(code[:1]) == code[:1] { // One mark ends the pattern and starts the replacement.
			rest = code[len(code)-len(rest)-1:]
		}
		_, rest = delimited(rest)
	}
	return token{kind: stringToken, text: val.Unknown}, rest
}

// delimited returns the text between the character that code starts with and its closer.
func delimited(code string) (text, rest string) { return val.Quoted(code, closerOf(code[:1]), true) }

func closerOf(opener string) string {
	if at := strings.Index("([{", opener); at >= 0 {
		return ")]}"[at : at+1]
	}
	return opener
}

func stringLiteral(code, prefix string, language Language) (token, string) {
	mark := code[:1]
	if triple := strings.Repeat(mark, 3); language == Python && strings.HasPrefix(code, triple) {
		mark = triple
	}
	text, rest := val.Quoted(code, mark, len(mark) > 1 || mark == "`" || language == Perl)
	if !strings.Contains(prefix, "r") {
		text = val.DecodeEscapes(text)
	}
	literal := token{kind: stringToken, text: text}
	switch {
	case strings.Contains(prefix, "f"):
		literal.hole = "{"
	case language == JavaScript && mark == "`":
		literal.hole = "${"
	case language == Perl && mark != "'":
		if literal.hole = "#{"; mark == "`" {
			literal.kind = commandToken
		}
	}
	return literal, rest
}

// Evaluates reports whether a script calls its language's own eval, as opposed to a method of that name.
func Evaluates(code string, language Language) bool {
	tokens := lex(code, language)
	for i, t := range tokens {
		if t.kind == nameToken && val.Among(t.text, "eval exec") && (i == 0 || tokens[i-1].text != ".") {
			return true
		}
	}
	return false
}
