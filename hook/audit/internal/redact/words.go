package redact

import (
	"slices"
	"strconv"
	"strings"
)

// wordBreaks end a word of a command line.
const wordBreaks = " \t\r\n;|&<>()"

// value finds a word, or the inside of one that is a single quoted string. It is empty where a word holds no secret.
func (s *scanner) value(start int) span {
	word, parts := s.word(start)
	text := s.text[word.start:word.end]
	literal := strings.HasPrefix(text, "'") || strings.HasPrefix(text, "$'")
	if parts == 1 {
		if inside, _, quoted := s.quoted(start); quoted {
			word = inside
		}
	}
	if literal && (parts == 1 || !strings.Contains(text, "$(")) {
		return word
	}
	return s.unlessExpanded(word)
}

// word finds a word of bare and quoted parts, as in ab"cd". It goes by the text and not by shell syntax, because
// the word may stand in a script, a query or JSON that is quoted itself.
func (s *scanner) word(start int) (word span, parts int) {
	end, afterQuote := start, false
	for end < len(s.text) && strings.IndexByte(wordBreaks, s.text[end]) < 0 {
		rest := s.text[end:]
		if afterQuote && (strings.IndexByte(",}]", rest[0]) >= 0 || strings.HasPrefix(rest, `\n`)) {
			break
		}
		inside, after, quoted := s.quoted(end)
		if !quoted {
			if afterQuote || end == start {
				parts++
			}
			if rest[0] == '\\' {
				end++
			}
			end, afterQuote = min(end+1, len(s.text)), false
			continue
		}
		quote := s.text[end:inside.start]
		if closes := strings.Count(s.text[:start], quote)%2 == 1 || after == inside.end; closes && end > start {
			// The quote that stands around the word. The word ends with it, unless more is joined on.
			if s.endsWord(inside.start) {
				break
			}
			if after == inside.end || !s.endsWord(after) { // Else an apostrophe has upset the count.
				after = inside.start
			}
		}
		end, afterQuote, parts = after, true, parts+1
	}
	return span{start, end}, parts
}

func (s *scanner) endsWord(at int) bool {
	rest := strings.TrimLeft(s.text[at:], `\"'`)
	return rest == "" || strings.IndexByte(wordBreaks+",}]", rest[0]) >= 0
}

// quoted reads the string that opens at start. One that is never closed runs to the end.
func (s *scanner) quoted(start int) (inside span, after int, found bool) {
	if strings.HasPrefix(s.text[start:], "$'") {
		start++ // A string with escapes, and no expansion.
	}
	for _, quote := range []string{`\"`, `"`, `'`} {
		if !strings.HasPrefix(s.text[start:], quote) {
			continue
		}
		inside = span{start + len(quote), start + len(quote)}
		for inside.end < len(s.text) && !strings.HasPrefix(s.text[inside.end:], quote) {
			if quote == `"` && s.text[inside.end] == '\\' {
				inside.end++
			}
			inside.end = min(inside.end+1, len(s.text))
		}
		return inside, min(inside.end+len(quote), len(s.text)), true
	}
	return span{}, start, false
}

// arguments lists the words up to the end of a command, without redirections, and says where they end.
func (s *scanner) arguments(from int) (words []span, end int) {
	for {
		from = s.nextWord(from)
		target := s.skip(s.skip(from, "012"), "<>&")
		redirects := strings.ContainsAny(s.text[from:target], "<>")
		if redirects {
			from = s.nextWord(target)
		}
		word, _ := s.word(from)
		if word.end == from {
			return words, from
		}
		if !redirects {
			words = append(words, word)
		}
		if from = word.end; from < len(s.text) && isQuote(s.text[from]) {
			return words, from // The end of a quoted script.
		}
	}
}

// unlessExpanded spares $TOKEN and $(command): they hold no secret, and the log must show what ran.
func (s *scanner) unlessExpanded(value span) span {
	text := strings.TrimLeft(s.text[value.start:value.end], `"`)
	for _, scheme := range []string{"Bearer ", "Basic ", "token "} {
		text = strings.TrimPrefix(text, scheme)
	}
	if strings.HasPrefix(text, "$") || strings.HasPrefix(text, "`") || strings.Contains(text, "$(") {
		return span{}
	}
	return value
}

// isCode reports whether what is assigned to the name at start is a program's expression, as in max(a, key=len).
// In a program, a secret would stand in quotes.
func (s *scanner) isCode(start, value int) bool {
	end := wordEnd(s.text, value)
	name := s.text[value:end]
	if slices.Contains([]string{"None", "True", "False", "lambda", "null", "undefined"}, name) {
		return true
	}
	variable := s.text[start:wordEnd(s.text, start)]
	if s.inProgram && variable == "key" && name != "" && len(name) < minTokenLength && strings.IndexByte("?&", s.text[max(start-1, 0)]) < 0 {
		return true
	}
	if name == "" || isDigit(name[0]) || strings.Contains(name, "-") || isToken(name) {
		return false
	}
	if s.inCall(start) {
		return end == len(s.text) || strings.IndexByte(",)([ \n", s.text[end]) >= 0
	}
	indexed := end < len(s.text) && (s.text[end] == '(' || s.text[end] == '[')
	return s.inProgram && indexed && variable != strings.ToUpper(variable)
}

// inCall reports whether an argument of a function starts here, outside any string within its parentheses.
func (s *scanner) inCall(at int) bool {
	before := strings.TrimRight(s.text[:at], " \t\r\n")
	if !strings.HasSuffix(before, "(") && !strings.HasSuffix(before, ",") {
		return false
	}
	for i, depth := len(before)-1, 0; i > 0; i-- {
		switch before[i] {
		case ')':
			depth++
		case '(':
			if depth--; depth < 0 {
				return wordEnd(before, i-1) == i && strings.Count(before[i:], `"`)%2 == 0 && strings.Count(before[i:], `'`)%2 == 0
			}
		}
	}
	return false
}

// unescape reads \n, \x3d, %3D and their like. Offsets has, for each byte and the end, where it stood in text.
func unescape(text string) (plain string, offsets []int) {
	out := make([]byte, 0, len(text))
	for at := 0; at < len(text); {
		char, size := escapeAt(text[at:])
		out, offsets = append(out, char), append(offsets, at)
		at += size
	}
	return string(out), append(offsets, len(text))
}

func escapeAt(text string) (char byte, size int) {
	if text[0] != '\\' && text[0] != '%' && text[0] != '`' {
		return text[0], 1
	}
	for _, opening := range []string{`\e[`, `\033[`, `\x1b[`} { // A colour.
		if codes, found := strings.CutPrefix(text, opening); found {
			if rest, closed := strings.CutPrefix(strings.TrimLeft(codes, "0123456789;"), "m"); closed {
				return ' ', len(text) - len(rest)
			}
		}
	}
	for _, form := range []struct {
		prefix       string
		digits, base int
	}{{"%25", 2, 16}, {"%", 2, 16}, {`\x`, 2, 16}, {`\u`, 4, 16}, {`\`, 3, 8}} {
		if size = len(form.prefix) + form.digits; strings.HasPrefix(text, form.prefix) && len(text) >= size {
			if code, err := strconv.ParseUint(text[len(form.prefix):size], form.base, 7); err == nil {
				return byte(code), size //nolint:gosec // It has seven bits.
			}
		}
	}
	if len(text) > 1 && text[0] != '%' {
		if i := strings.IndexByte("nrt0", text[1]); i >= 0 {
			return "\n\r\t\n"[i], 2
		}
	}
	if strings.HasPrefix(text, `\/`) { // As some writers of JSON spell a URL.
		return '/', 2
	}
	return text[0], 1
}
