package tomledit

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ssg/resources/jsonedit"
)

const bom = "\xef\xbb\xbf"

type span struct{ start, end int }

// statement is a table's header, or a key with its value.
type statement struct {
	lines    span     // whole lines, with the last one's ending if it has one
	path     []string // from the root
	header   bool
	section  int  // how much of path comes from the header above a key
	value    span // of a key
	comments []span
}

func (s statement) under(table []string) bool {
	return len(s.path) >= len(table) && slices.Equal(s.path[:len(table)], table)
}

func (s statement) above(table []string) bool {
	return len(s.path) < len(table) && slices.Equal(s.path, table[:len(s.path)])
}

// isInline reports whether a key, rather than a header, defines the table or one of its parents.
func (s statement) isInline(table []string) bool {
	return !s.header && (s.above(table) || s.under(table) && s.section < len(table))
}

// source is a parsed file, seen from one table.
type source struct {
	data       []byte
	start      int // past the BOM
	statements []statement
	comments   []string
	values     map[string]any // the table, or nil
}

func parse(data []byte, table []string) (*source, error) {
	if err := jsonedit.CheckText(data); err != nil {
		return nil, err
	}
	s := &source{data: data, start: len(data) - len(bytes.TrimPrefix(data, []byte(bom)))}
	plain := bytes.Clone(data)
	jsonedit.Blank(plain[:s.start])
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(plain)
	var section []string
	for parser.NextExpression() {
		node := parser.Expression()
		comments := commentsOf(node)
		for _, comment := range comments {
			s.comments = append(s.comments, s.text(comment))
		}
		if node.Kind == unstable.Comment {
			continue
		}
		next := s.statement(node, section)
		next.comments = comments
		if next.header {
			section = next.path
		}
		s.statements = append(s.statements, next)
	}
	if fault, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		return nil, jsonedit.ErrorAt(data, int(parser.Range(fault.Highlight).Offset), "%s", fault.Message)
	}
	if err := parser.Error(); err != nil {
		return nil, err
	}
	return s, s.decode(plain, table)
}

func (s *source) statement(node *unstable.Node, section []string) statement {
	st := statement{header: node.Kind != unstable.KeyValue}
	if !st.header {
		st.path, st.section = slices.Clone(section), len(section)
	}
	var key span
	for parts := node.Key(); parts.Next(); {
		st.path = append(st.path, string(parts.Node().Data))
		key = spanOf(parts.Node())
	}
	end := key.end
	if !st.header {
		end = spanOf(node).end
		st.value = span{len(s.data) - len(bytes.TrimLeft(s.data[key.end:], " \t=")), end}
	}
	line, _, ended := bytes.Cut(s.data[end:], []byte("\n"))
	if end += len(line); ended {
		end++
	}
	st.lines = span{s.lineStart(key.start), end}
	return st
}

// decode reads the table. Only what bears on it is decoded: go-toml's search for duplicate keys takes
// quadratic time.
func (s *source) decode(plain []byte, table []string) error {
	for _, st := range s.statements {
		if !st.under(table) && !st.above(table) {
			jsonedit.Blank(plain[st.lines.start:st.lines.end])
		}
	}
	var values map[string]any
	if err := toml.Unmarshal(plain, &values); err != nil {
		if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := fault.Position()
			cause, _, _ := strings.Cut(strings.TrimPrefix(fault.Error(), "toml: "), ": ") // the rest quotes a value
			return &jsonedit.Error{Line: line, Column: column, Cause: errors.New(cause)}
		}
		return err
	}
	for depth, name := range table {
		value, found := values[name]
		if _, isList := value.([]any); isList && len(table) == 1 {
			return nil // For Items.
		}
		if values, _ = value.(map[string]any); found && values == nil {
			first := slices.IndexFunc(s.statements, func(st statement) bool { return slices.Equal(st.path, table[:depth+1]) })
			return s.errorAt(max(first, 0), "%s must be a table", dotted(table[:depth+1]))
		}
	}
	s.values = values
	return nil
}

func (s *source) hasHeader(table []string) bool {
	return slices.ContainsFunc(s.statements, func(st statement) bool { return st.header && slices.Equal(st.path, table) })
}

func (s *source) errorAt(statement int, format string, args ...any) error {
	return jsonedit.ErrorAt(s.data, s.statements[statement].lines.start, format, args...)
}

func (s *source) text(at span) string { return string(s.data[at.start:at.end]) }

func (s *source) lineStart(offset int) int {
	return max(s.start, bytes.LastIndexByte(s.data[:offset], '\n')+1)
}

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

// commentsOf finds the comments in a node, below it and after it.
func commentsOf(node *unstable.Node) []span {
	var comments []span
	for ; node != nil; node = node.Next() {
		if node.Kind == unstable.Comment {
			comments = append(comments, spanOf(node))
		}
		comments = append(comments, commentsOf(node.Child())...)
	}
	return comments
}
