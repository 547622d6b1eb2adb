package val

import (
	"encoding/base64"
	"strconv"
	"strings"
)

// DecodeEscapes reads the C escapes of $'...', printf and most languages' strings.
func DecodeEscapes(text string) string {
	var plain strings.Builder
	for {
		before, escape, found := strings.Cut(text, `\`)
		plain.WriteString(before)
		if !found || escape == "" {
			return plain.String()
		}
		char, _, rest, err := strconv.UnquoteChar(text[len(before):], 0)
		switch {
		case err == nil && char != 0:
			plain.WriteRune(char)
			text = rest
		case escape[0] == '0':
			plain.WriteByte('\n') // NUL separates names, as a new line does.
			text = escape[1:]
		case escape[0] == '"' || escape[0] == '\'':
			plain.WriteByte(escape[0])
			text = escape[1:]
		default:
			plain.WriteByte('\\')
			text = escape
		}
	}
}

func FromBase64(text string) string {
	plain, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "="))
	return string(plain)
}

func IsNameChar(r rune) bool {
	return r == '_' || r == '$' || r > 0x7f || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z'
}

// Quoted returns the text between the mark that code starts with and the next one.
func Quoted(code, mark string, spansLines bool) (text, rest string) {
	code = code[len(mark):]
	for i := 0; i < len(code); i++ {
		switch {
		case code[i] == '\\':
			i++
		case strings.HasPrefix(code[i:], mark):
			return code[:i], code[i+len(mark):]
		case code[i] == '\n' && !spansLines:
			return code[:i], code[i:]
		}
	}
	return code, ""
}

// QuoteAll joins arguments into a command line that gives them back.
func QuoteAll(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = Quote(arg)
	}
	return strings.Join(quoted, " ")
}

// Quote differs from syntax.Quote in that it leaves marks and globs readable.
func Quote(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\r\n'\"\\$`;&|<>(){}#~") {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}

// Plain takes the byte order mark and the carriage returns out of a file's text.
func Plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}
