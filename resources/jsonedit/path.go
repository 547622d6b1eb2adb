package jsonedit

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// Path leads from the root to a value: a string is an object's key, an int an array's index.
type Path []any

// String spells the path as in hooks.PreToolUse[0].
func (p Path) String() string {
	if len(p) == 0 {
		return "the top level"
	}
	var out strings.Builder
	for _, step := range p {
		if key, ok := step.(string); ok {
			out.WriteString("." + key)
		} else {
			fmt.Fprintf(&out, "[%v]", step)
		}
	}
	return strings.TrimPrefix(out.String(), ".")
}

// pointer is the path's JSON pointer. A path with an index has none here: it names another value
// as soon as the user reorders the array.
func (p Path) pointer() (pointer string, ok bool) {
	for _, step := range p {
		key, ok := step.(string)
		if !ok {
			return "", false
		}
		pointer += "/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")
	}
	return pointer, true
}

// item is a member of an object or an element of an array.
type item struct {
	span  // from the name, where there is one, to the end of the value
	name  string
	value span
}

// items locates what a container holds. Only containers on a path are parsed, and each without what is nested
// in it: hujson's tree can take a hundred times the size of its text.
func (s *source) items(container span) []item {
	list, done := s.outlines[container]
	if done {
		return list
	}
	text := bytes.Clone(s.strict[container.start:container.end])
	for i, depth, opener := 0, 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '{', '[':
			if depth++; depth == 2 {
				opener = i
			}
		case '}', ']':
			if depth--; depth == 1 {
				Blank(text[opener+1 : i])
			}
		}
	}
	outline, _ := hujson.Parse(text) // parse has found the whole file valid
	at := func(v hujson.Value) span { return span{container.start + v.StartOffset, container.start + v.EndOffset} }
	switch outline := outline.Value.(type) {
	case *hujson.Object:
		for _, member := range outline.Members {
			value := at(member.Value)
			list = append(list, item{span{at(member.Name).start, value.end}, unquote(member.Name.Value.(hujson.Literal)), value})
		}
	case *hujson.Array:
		for _, element := range outline.Elements {
			list = append(list, item{span: at(element), value: at(element)})
		}
	}
	s.outlines[container] = list
	return list
}

// unquote spares the usual name a decoder.
func unquote(name hujson.Literal) string {
	if bytes.ContainsRune(name, '\\') {
		return name.String()
	}
	return string(name[1 : len(name)-1])
}

// kind is a value's first byte.
func (s *source) kind(value span) byte { return s.data[value.start] }

// trail is the part of a path that exists. values[0] is the root, and values[i+1] is item
// indexes[i] of values[i].
type trail struct {
	values  []span
	indexes []int
}

func (t trail) depth() int { return len(t.indexes) }

func (t trail) last() span { return t.values[t.depth()] }

func (t trail) upTo(depth int) trail { return trail{t.values[:depth+1], t.indexes[:depth]} }

// follow walks a path as far as it exists.
func (s *source) follow(path Path) (trail, error) {
	t := trail{append(make([]span, 0, 1+len(path)), s.root), make([]int, 0, len(path))}
	for depth, step := range path {
		index, err := s.find(t.last(), path[:depth], step)
		if err != nil || index < 0 {
			return t, err
		}
		t.values = append(t.values, s.items(t.last())[index].value)
		t.indexes = append(t.indexes, index)
	}
	return t, nil
}

// find gives the index of the item that one step names, or -1.
func (s *source) find(container span, at Path, step any) (int, error) {
	found := -1
	switch step := step.(type) {
	case string:
		if s.kind(container) != '{' {
			return -1, s.wrongType(container, at, "an object")
		}
		for i, member := range s.items(container) {
			if member.name != step {
				continue
			}
			if found >= 0 {
				return -1, ErrorAt(s.data, member.start, "duplicate key %q; keep only one", step)
			}
			found = i
		}
	case int:
		if s.kind(container) != '[' {
			return -1, s.wrongType(container, at, "an array")
		}
		if 0 <= step && step < len(s.items(container)) {
			found = step
		}
	default:
		return -1, fmt.Errorf("a path cannot hold a %T", step)
	}
	return found, nil
}

func (s *source) wrongType(value span, at Path, want string) error {
	kinds := map[byte]string{'{': "an object", '[': "an array", '"': "a string", 'n': "null", 't': "a boolean", 'f': "a boolean"}
	return ErrorAt(s.data, value.start, "%s must be %s, but is %s", at, want, cmp.Or(kinds[s.kind(value)], "a number"))
}
