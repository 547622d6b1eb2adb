// Package jsonedit changes single entries in other people's JSON files, with or without comments.
// Every byte outside the entry stays as it is, and adding an entry and then removing it gives back the file.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"ssg/internal/jsonline"
)

// Document is a file being edited. An edit that fails leaves it as it was.
type Document struct {
	*source
	origins origins
}

// Open parses a file whose root is an object. nil means that there is no file; that, like a file with only
// space and comments, reads as {}. origins is what Origins gave after the last edit, or nil.
func Open(data []byte, origins map[string]string) (*Document, error) {
	s, err := parse(bytes.Clone(data))
	if err != nil {
		return nil, err
	}
	if !s.isBlank() && s.kind(s.root) != '{' {
		return nil, s.wrongType(s.root, nil, "an object")
	}
	d := &Document{s, map[string]string{}}
	if !s.isBlank() {
		maps.Copy(d.origins, origins)
	}
	return d, nil
}

// Bytes is the file's text, which the caller must not change. It is nil when there should be no file.
func (d *Document) Bytes() []byte { return d.data }

// Origins is the memory that lets a later Remove undo more than the entry. Keep it for the next Open.
func (d *Document) Origins() map[string]string { return maps.Clone(d.origins) }

// HasBOM reports whether the file starts with a byte order mark.
func (d *Document) HasBOM() bool { return bytes.HasPrefix(d.data, []byte(bom)) }

// Loose finds the first comment or trailing comma, at which a strict parser would stop.
func (d *Document) Loose() (line int, found bool) {
	offset, found := d.trailingComma, d.trailingComma != 0
	if len(d.comments) > 0 && (!found || d.comments[0].start < offset) {
		offset, found = d.comments[0].start, true
	}
	if !found {
		return 0, false
	}
	return 1 + bytes.Count(d.data[:offset], []byte("\n")), true
}

// Get decodes a value as encoding/json would, with json.Number for numbers.
func (d *Document) Get(path Path) (value any, found bool, err error) {
	if found, err = d.Has(path); !found {
		return nil, false, err
	}
	if d.isBlank() {
		return map[string]any{}, true, nil
	}
	t, _ := d.follow(path)
	err = jsonline.Decode(d.strict[t.last().start:t.last().end], &value)
	return value, err == nil, err
}

// Has is Get without the value.
func (d *Document) Has(path Path) (found bool, err error) {
	if d.isBlank() {
		return len(path) == 0, nil
	}
	t, err := d.follow(path)
	return err == nil && t.depth() == len(path), err
}

// Errorf makes an error at the position of a value, or of its nearest parent that exists.
func (d *Document) Errorf(path Path, format string, args ...any) error {
	offset := 0
	if !d.isBlank() {
		t, _ := d.follow(path) // the trail stops short at a fault, which is as near as we get
		offset = t.last().start
	}
	return ErrorAt(d.data, offset, format, args...)
}

// Set adds or replaces a member or an element, and creates its parents. An equal value changes nothing.
func (d *Document) Set(path Path, value any) error {
	if len(path) == 0 {
		return errors.New("the top level cannot be replaced")
	}
	if err := checkValue([]any{[]any(path), value}); err != nil {
		return err
	}
	s, err := d.withRoot()
	if err != nil {
		return err
	}
	t, err := s.follow(path)
	if err != nil {
		return err
	}
	if t.depth() < len(path) {
		return d.add(s, t, path, value)
	}
	if s.equal(t.last(), value) {
		return nil
	}
	if s, err = s.apply(s.replacement(t, value)); err == nil {
		d.source = s
	}
	return err
}

// Append adds an element at the end of an array, and creates the array and its parents.
func (d *Document) Append(path Path, value any) error {
	length := 0
	if !d.isBlank() {
		if t, _ := d.follow(path); t.depth() == len(path) { // Set meets the same fault, and reports it
			length = len(d.items(t.last()))
		}
	}
	return d.Set(append(slices.Clip(path), length), value)
}

// add creates the part of a path that lies beyond the trail.
func (d *Document) add(s *source, t trail, path Path, value any) error {
	entry, held := value, len(s.items(t.last()))
	for depth := len(path) - 1; depth >= t.depth(); depth-- {
		if depth < len(path)-1 {
			entry = holding(entry)
		}
		if key, ok := path[depth].(string); ok {
			entry = Field{key, entry}
		} else if depth == t.depth() && path[depth] != held || depth > t.depth() && path[depth] != 0 {
			return ErrorAt(s.data, t.last().start, "%s does not exist", path[:depth+1])
		}
	}
	next, err := s.apply(s.insertion(t, entry))
	if err != nil {
		return err
	}
	container := path[:t.depth()]
	switch {
	case d.data == nil:
		d.origins.note(nil, created)
	case d.isBlank():
		d.origins.note(nil, strconv.Quote(string(d.data)))
	case held == 0:
		d.origins.noteEmpty(container, s.text(t.last()))
	}
	d.origins.noteCreated(container, entry)
	d.source = next
	return nil
}

// withRoot gives a blank file its {}.
func (d *Document) withRoot() (*source, error) {
	if !d.isBlank() {
		return d.source, nil
	}
	eol := LineEnding(d.data)
	head := string(bytes.TrimRight(d.data, space))
	if len(d.comments) > 0 {
		head = d.text(span{0, d.comments[len(d.comments)-1].end}) + eol
	}
	return parse(fmt.Append(nil, head, "{}", eol))
}

func (s *source) equal(old span, value any) bool {
	text, wanted := s.strict[old.start:old.end], style{}.render(value)
	var compact bytes.Buffer
	if json.Compact(&compact, text) == nil && compact.String() == wanted {
		return true
	}
	var have, want any
	return jsonline.Decode(text, &have) == nil && jsonline.Decode([]byte(wanted), &want) == nil && reflect.DeepEqual(have, want)
}

// Remove takes out a member or an element, if it is there. Containers that this empties go too where the
// origins say that we made them, and one that was empty before gets its old text back.
func (d *Document) Remove(path Path) error {
	if len(path) == 0 {
		return errors.New("the top level cannot be removed")
	}
	if d.isBlank() {
		return nil
	}
	t, err := d.follow(path)
	if err != nil || t.depth() < len(path) {
		return err
	}
	depth := len(path)
	for depth > 1 && len(d.items(t.values[depth-1])) == 1 && d.origins.made(path[:depth-1]) {
		depth--
	}
	next, err := d.apply(d.removal(t.upTo(depth)))
	if err != nil {
		return err
	}
	if container := path[:depth-1]; len(d.items(t.values[depth-1])) == 1 {
		if next, err = d.origins.restore(next, container); err != nil {
			return err
		}
		d.origins.forget(container)
	}
	d.origins.forget(path[:depth])
	d.source = next
	return nil
}
