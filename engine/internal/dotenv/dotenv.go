// Package dotenv reads files of KEY=value lines.
package dotenv

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/internal/disk"
)

const (
	maxBytes = 64 << 10
	maxName  = 64

	minSecret = 7 // The shortest word of a comment that is taken for a secret.
)

// Entry is one key. Its value is as written, with any quotes.
type Entry struct{ Key, Value string }

// Read returns a file's entries. Names are shown to the model, so it returns none for a file in which a piece of a
// value could be taken for a name.
func Read(files disk.Disk, name string) (entries []Entry) {
	data, err := files.ReadFile(name, maxBytes)
	if err != nil {
		return nil
	}
	text := strings.ReplaceAll(string(bytes.TrimPrefix(data, []byte("\uFEFF"))), "\r\n", "\n")
	for {
		if text = strings.TrimLeft(text, " \t\n"); text == "" {
			return entries
		}
		if text[0] == '#' {
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		key, rest, found := strings.Cut(strings.TrimPrefix(text, "export "), "=")
		key = strings.Trim(key, " \t")
		end := valueEnd(rest)
		if !found || end < 0 || len(key) > maxName || !syntax.ValidName(key) {
			return nil
		}
		value := strings.TrimSpace(rest[:end])
		if isPadding := strings.Trim(value, "=") == "" && !strings.Contains(key, "_"); !isPadding { // As ends a line of base64.
			entries = append(entries, Entry{key, value})
		}
		text = rest[end:]
	}
}

// PlainLines returns the lines of a file in which no secret stands before a line's first "=": each value has one line,
// and no comment has a word that could be one. A file that does not exist has none.
func PlainLines(files disk.Disk, name string) (lines []string, ok bool) {
	data, err := files.ReadFile(name, maxBytes)
	if err != nil {
		return nil, errors.Is(err, fs.ErrNotExist)
	}
	entries := Read(files, name)
	if entries == nil || slices.ContainsFunc(entries, func(entry Entry) bool { return strings.Contains(entry.Value, "\n") }) {
		return nil, false
	}
	lines = strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	return lines, !slices.ContainsFunc(lines, func(line string) bool {
		start, _, _ := strings.Cut(line, "=")
		return strings.Contains(start, "#") && slices.ContainsFunc(strings.Fields(start), func(word string) bool {
			return len(word) >= minSecret && strings.ContainsAny(word, "0123456789")
		})
	})
}

// valueEnd returns where a value ends, which may be lines further on, or -1 if that is in doubt.
func valueEnd(text string) int {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case quote == '\'' && strings.HasPrefix(text[i:], `\'`), quote == 0 && (strings.HasPrefix(text[i:], `"""`) || strings.HasPrefix(text[i:], "'''")):
			return -1 // Loaders differ on these.
		case char == '\\':
			i++
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '"' || char == '\'' || char == '`':
			quote = char
		case char == '\n', char == '#' && i > 0 && (text[i-1] == ' ' || text[i-1] == '\t'):
			return i
		}
	}
	if quote != 0 {
		return -1
	}
	return len(text)
}
