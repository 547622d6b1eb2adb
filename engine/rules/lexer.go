package rules

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	word
	quoted
	unclosed // A string that runs to the end of the file.
	symbol   // Any other single character.
)

type token struct {
	kind         tokenKind
	text         string // Of a string: its value.
	line, column int
	startsLine   bool
	touchesQuote bool // It follows a string with no space between them.
}

// is compares a token with a keyword, in any case, or with a symbol.
func (t *token) is(keyword string) bool {
	return len(t.text) == len(keyword) && t.kind != quoted && sameWord(t.text, keyword)
}

func (t *token) String() string {
	switch t.kind {
	case endOfFile:
		return "the end of the file"
	case quoted, unclosed:
		return "a string"
	default:
		if strings.ContainsAny(t.text, curlyQuotes) {
			return "the curly quote " + t.text
		}
		const longest = 40
		return strconv.Quote(t.text[:min(len(t.text), longest)])
	}
}

// lexer splits a rule file into tokens. Columns count bytes, as Go's own tools do.
type lexer struct {
	source    string
	offset    int
	line      int
	lineStart int
	token     token
}

func (l *lexer) next() {
	previousLine, previousEnd, afterString := l.line, l.offset, l.token.kind == quoted
	l.skipBlanks()
	l.token = token{
		line: l.line, column: l.offset - l.lineStart + 1,
		startsLine: l.line != previousLine, touchesQuote: afterString && l.offset == previousEnd,
	}
	rest := l.source[l.offset:]
	switch {
	case rest == "":
		l.token.kind = endOfFile
	case rest[0] == '"':
		l.scanString(rest)
	default:
		size := 0
		for size < len(rest) && isNameByte(rest[size]) {
			size++
		}
		l.token.kind = word
		if size == 0 {
			_, size = utf8.DecodeRuneInString(rest)
			l.token.kind = symbol
		}
		l.token.text = rest[:size]
		l.offset += size
	}
}

func (l *lexer) skipBlanks() {
	for l.offset < len(l.source) {
		switch c := l.source[l.offset]; {
		case c == ' ' || c == '\t' || c == '\r' && strings.HasPrefix(l.source[l.offset:], "\r\n"):
			l.offset++
		case c == '\n' || c == '\r':
			l.offset++
			l.line, l.lineStart = l.line+1, l.offset
		case c == '#' || c == '/' && strings.HasPrefix(l.source[l.offset:], "//"):
			for l.offset < len(l.source) && l.source[l.offset] != '\n' && l.source[l.offset] != '\r' {
				l.offset++
			}
		case c < utf8.RuneSelf:
			return
		default:
			// Rules pasted from a web page bring no-break and zero-width spaces, and joined files a byte order mark.
			r, size := utf8.DecodeRuneInString(l.source[l.offset:])
			if !isInvisible(r) {
				return
			}
			l.offset += size
		}
	}
}

func (l *lexer) scanString(rest string) {
	end := closingQuote(rest)
	if end < 0 {
		l.token.kind, l.offset = unclosed, len(l.source)
		return
	}
	text := rest[1:end]
	breaks := strings.Count(text, "\n")
	if breaks > 0 {
		l.line, l.lineStart = l.line+breaks, l.offset+strings.LastIndexByte(rest[:end], '\n')+1
	}
	if breaks > 0 || strings.Contains(text, `\`) {
		text = unescape(text)
	}
	l.token.kind, l.token.text = quoted, text
	l.offset += end + 1
}

// closingQuote finds the first quote after the opening one that does not follow an odd number of backslashes.
func closingQuote(text string) int {
	for end := 1; ; end++ {
		next := strings.IndexByte(text[end:], '"')
		if next < 0 {
			return -1
		}
		end += next
		if backslashes := end - len(strings.TrimRight(text[:end], `\`)); backslashes%2 == 0 {
			return end
		}
	}
}

// unescape undoes \\ and \" and reads CRLF as LF. Every other backslash stays, so patterns need no doubling.
func unescape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for i := 0; i < len(text); i++ {
		if i+1 < len(text) && (text[i] == '\\' && isEscaped(text[i+1]) || text[i] == '\r' && text[i+1] == '\n') {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// resumeAfter goes back to a token and moves to the next line that opens a rule. It looks at lines, not at
// tokens, because after a stray quote every string is inside out.
func (l *lexer) resumeAfter(mark lexer) {
	*l = mark
	for {
		skipped, rest, found := strings.Cut(l.source[l.offset:], "\n")
		if !found {
			l.offset = len(l.source)
			break
		}
		l.offset += len(skipped) + 1
		l.line, l.lineStart = l.line+1, l.offset
		line, _, _ := strings.Cut(rest, "\n")
		header, _, opens := strings.Cut(line, "{")
		if words := strings.Fields(header); opens && len(words) == 2 && strings.EqualFold(words[0], "rule") {
			break
		}
	}
	l.next()
}

// sameWord ignores case. Most words differ in their first letter, which spares the call.
func sameWord(text, keyword string) bool {
	return text == keyword || text[0]|0x20 == keyword[0]|0x20 && strings.EqualFold(text, keyword)
}

func isEscaped(c byte) bool { return c == '\\' || c == '"' }

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.'
}
