package audit

import (
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"ssg/internal/jsonline"
)

// Line is the record as one line of JSON, with its line end.
func (r Record) Line() []byte { return append(encode(r), '\n') }

// encode also escapes the invisible characters that JSON would let through, so that the log is safe to print.
func encode(value any) []byte {
	var safe []byte
	for _, r := range jsonline.Text(value) {
		if unicode.IsGraphic(r) {
			safe = utf8.AppendRune(safe, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	return safe
}

// escaped is text as it stands between a line's quotes.
func escaped(text string) []byte {
	quoted := encode(text)
	return quoted[1 : len(quoted)-1]
}

func member(key, value string) []byte { return fmt.Appendf(nil, `"%s":%s`, key, encode(value)) }
