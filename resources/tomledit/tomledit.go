// Package tomledit changes one table in somebody else's TOML file. Every byte outside the table stays as
// it is, no comment is lost, and adding a table and then removing it gives back the file.
package tomledit

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"ssg/resources/jsonedit"
)

// Get decodes a table. Integers are int64.
func Get(data []byte, table []string) (map[string]any, bool, error) {
	s, err := parse(data, table)
	if err != nil {
		return nil, false, err
	}
	return s.values, s.values != nil, nil
}

// SetTable gives the named keys their values, and adds the table at the end of the file if need be.
// The table's other keys stay. An equal value changes nothing.
func SetTable(data []byte, table []string, fields []jsonedit.Field) ([]byte, error) {
	s, err := parse(data, table)
	if err == nil && s.values == nil {
		s, err = s.addHeader(table)
	}
	for i := 0; err == nil && i < len(fields); i++ {
		s, err = s.set(table, fields[i])
	}
	return dataOf(s, err)
}

func dataOf(s *source, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return s.data, nil
}

// RemoveTable takes out a table and its sub-tables, if it is there. A file that SetTable made comes back
// empty: only the caller knows whether it existed before.
func RemoveTable(data []byte, table []string) ([]byte, error) {
	s, err := parse(data, table)
	if err != nil {
		return nil, err
	}
	if s.values == nil {
		return data, nil
	}
	if err := s.refuseInline(table, func(st statement) bool { return st.above(table) }); err != nil {
		return nil, err
	}
	return dataOf(s.edited(table, s.without(table)))
}

// refuseInline fails where a key, rather than a header, defines the table or one of its parents.
func (s *source) refuseInline(table []string, matters func(statement) bool) error {
	i := slices.IndexFunc(s.statements, func(st statement) bool { return !st.header && matters(st) })
	if i < 0 {
		return nil
	}
	path := s.statements[i].path
	path = path[:min(len(path), len(table))]
	return s.errorAt(i, "%s is written inline or with dotted keys, which cannot be edited safely; give it a [%[1]s] header", dotted(path))
}

func (s *source) addHeader(table []string) (*source, error) {
	if err := s.refuseInline(table, func(st statement) bool { return st.isInline(table) }); err != nil {
		return nil, err
	}
	eol, header := jsonedit.LineEnding(s.data), "["+dotted(table)+"]"
	if len(s.data) == s.start {
		return s.edited(table, slices.Concat(s.data, []byte(header+eol)))
	}
	return s.edited(table, s.withLine(len(s.data), eol+header))
}

// withLine inserts a line at the start of another, or at the end of the file, whose ending it keeps.
func (s *source) withLine(offset int, line string) []byte {
	eol := jsonedit.LineEnding(s.data)
	if s.data[offset-1] == '\n' {
		line += eol
	} else {
		line = eol + line
	}
	return slices.Concat(s.data[:offset], []byte(line), s.data[offset:])
}

func (s *source) set(table []string, field jsonedit.Field) (*source, error) {
	text, err := render(field.Value)
	if err != nil {
		return nil, err
	}
	var wanted struct{ Value any }
	if err := toml.Unmarshal([]byte("Value = "+text), &wanted); err != nil {
		return nil, err
	}
	if reflect.DeepEqual(s.values[field.Name], wanted.Value) {
		return s, nil
	}
	if !s.hasHeader(table) {
		if s, err = s.addHeader(table); err != nil {
			return nil, err
		}
	}
	key := append(slices.Clip(table), field.Name)
	for _, st := range s.statements {
		if !st.header && slices.Equal(st.path, key) {
			return s.edited(table, s.withValue(st, text))
		}
	}
	// The key may stand as a sub-table, as a client writes it.
	if s, err = s.edited(table, s.without(key)); err != nil {
		return nil, err
	}
	var last statement
	for _, st := range s.statements {
		if st.under(table) && (st.section == len(table) || len(st.path) == len(table)) {
			last = st
		}
	}
	return s.edited(table, s.withLine(last.lines.end, dotted(key[len(table):])+" = "+text))
}

// withValue replaces a key's value. Comments from inside it move above the key.
func (s *source) withValue(st statement, text string) []byte {
	inside := slices.DeleteFunc(slices.Clone(st.comments), func(comment span) bool { return comment.start >= st.value.end })
	return slices.Concat(s.data[:st.lines.start], s.asLines(inside), s.data[st.lines.start:st.value.start], []byte(text), s.data[st.value.end:])
}

func (s *source) asLines(comments []span) []byte {
	var lines []byte
	for _, comment := range comments {
		lines = append(lines, s.text(comment)+jsonedit.LineEnding(s.data)...)
	}
	return lines
}

func (s *source) without(path []string) []byte {
	return s.dropping(slices.DeleteFunc(slices.Clone(s.statements), func(st statement) bool { return !st.under(path) }))
}

// dropping leaves out statements, each with the empty line above it, but not their comments.
func (s *source) dropping(statements []statement) []byte {
	data, done := []byte{}, 0
	for _, st := range statements {
		start := st.lines.start
		if start > max(done, s.start) {
			if above := s.lineStart(start - 1); len(trimLineEnding(s.data[above:start])) == 0 {
				start = above
			}
		}
		data = append(append(data, s.data[done:start]...), s.asLines(st.comments)...)
		done = st.lines.end
	}
	if done == len(s.data) && !bytes.HasSuffix(s.data, []byte("\n")) {
		return trimLineEnding(data)
	}
	return append(data, s.data[done:]...)
}

func trimLineEnding(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
}

// edited parses the result of an edit, and proves that the other statements and every comment survived it.
func (s *source) edited(table []string, data []byte) (*source, error) {
	next, err := parse(data, table)
	if err != nil || !slices.Equal(s.foreign(table), next.foreign(table)) {
		return nil, errors.New("the edit would have changed more than its own table, so it was not made; please report this")
	}
	return next, nil
}

func (s *source) foreign(table []string) []string {
	texts := slices.Clone(s.comments)
	for _, st := range s.statements {
		if !st.under(table) {
			texts = append(texts, dotted(st.path), strings.TrimRight(s.text(st.lines), "\r\n"))
		}
	}
	return texts
}
