package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Payload is a decoded JSON object. Its getters take a path with dots, give the zero value for a field that is
// missing or null, and remember the first field of a wrong type.
type Payload struct {
	fields object
	err    *error
}

// Decode reads exactly one JSON object. It decodes into maps, because a struct would also take "COMMAND" for
// "command", and it keeps numbers as written, because a rewritten call repeats them.
func Decode(data []byte) (Payload, error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	decoder.UseNumber()
	var value any
	switch err := decoder.Decode(&value); {
	case errors.Is(err, io.EOF):
		return Payload{}, errors.New("the input is empty")
	case err != nil:
		return Payload{}, fmt.Errorf("the input is not valid JSON: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Payload{}, errors.New("the input is not valid JSON: more follows the first value")
	}
	fields, ok := value.(object)
	if !ok {
		return Payload{}, mistyped("the input", "an object", value)
	}
	return payloadOf(fields), nil
}

func payloadOf(fields object) Payload { return Payload{fields, new(error)} }

// Err is the first fault that a getter met.
func (p Payload) Err() error { return *p.err }

// Text reads a string.
func (p Payload) Text(path string) string { return typed[string](p, path, "a string") }

// Object reads an object.
func (p Payload) Object(path string) map[string]any { return typed[object](p, path, "an object") }

// Texts reads the strings of a list, whose path ends in "[]".
func (p Payload) Texts(path string) []string { return p.texts(path) }

func (p Payload) has(path string) bool { return p.value(path) != nil }

// label reads a field that only names things, so that any type will do.
func (p Payload) label(path string) string {
	switch value := p.value(path).(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	}
	return ""
}

// texts reads one string or, where the path holds "[]", the strings in a list: "include[]", "edits[].newText".
func (p Payload) texts(path string) []string {
	listPath, itemPath, isList := strings.Cut(path, "[]")
	if !isList {
		if !p.has(path) {
			return nil
		}
		return []string{p.Text(path)}
	}
	var texts []string
	for _, item := range typed[[]any](p, listPath, "a list") {
		// The item stands under the list's name, so that a fault is reported under its full path.
		texts = append(texts, Payload{object{listPath: item}, p.err}.texts(listPath+itemPath)...)
	}
	return texts
}

// arguments reads a tool's arguments: an object, or a string that holds one. Any other string is the whole
// input of a free-form tool, such as a patch.
func (p Payload) arguments(path string) object {
	text, isText := p.value(path).(string)
	if !isText {
		return p.Object(path)
	}
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return object{"input": text}
	}
	inner, err := Decode([]byte(text))
	if err != nil {
		p.fail(fmt.Errorf("%s: %w", path, err))
	}
	return inner.fields
}

func (p Payload) value(path string) any {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 {
		return p.fields[path]
	}
	return p.Object(path[:dot])[path[dot+1:]]
}

func (p Payload) fail(err error) {
	if *p.err == nil {
		*p.err = err
	}
}

func typed[T any](p Payload, path, want string) T {
	value := p.value(path)
	result, ok := value.(T)
	if !ok && value != nil {
		p.fail(mistyped(path, want, value))
	}
	return result
}

func mistyped(what, want string, value any) error {
	got := "null"
	switch value.(type) {
	case string:
		got = "a string"
	case json.Number, float64:
		got = "a number"
	case bool:
		got = "a boolean"
	case []any:
		got = "a list"
	case object:
		got = "an object"
	}
	return fmt.Errorf("%s must be %s, not %s", what, want, got)
}
