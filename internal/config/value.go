package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"ssg/internal/spelling"
)

// document is one file that is being read, with the faults found so far.
type document struct {
	text   []byte
	faults []Fault
}

// value is a JSON value in a document. Each way of reading it notes a fault, and returns nothing, if it does not fit.
// A null reads as not set.
type value struct {
	file *document
	json hujson.Value
	name string // The nearest key above it, as written.
	key  string // The top-level key above it, in lower case.
}

type field struct {
	name string
	read func(value)
}

func (v value) line() int { return bytes.Count(v.file.text[:v.json.StartOffset], []byte("\n")) + 1 }

func (v value) fault(format string, args ...any) {
	v.note(fmt.Sprintf("line %d: ", v.line()) + fmt.Sprintf(format, args...))
}

func (v value) note(message string) {
	v.file.faults = append(v.file.faults, Fault{v.line(), v.key, message})
}

func (v value) kind() string {
	return map[hujson.Kind]string{'{': "an object", '[': "a list", '"': "a text", '0': "a number", 't': "true", 'f': "false"}[v.json.Value.Kind()]
}

// is reports whether the value is of one of the kinds.
func (v value) is(wanted string, kinds ...hujson.Kind) bool {
	kind := v.json.Value.Kind()
	fits := slices.Contains(kinds, kind)
	if !fits && kind != 'n' {
		v.fault("%q must be %s, not %s", v.name, wanted, v.kind())
	}
	return fits
}

func (v value) literal() hujson.Literal { return v.json.Value.(hujson.Literal) }

func (v value) flag() *bool {
	if !v.is("true or false", 't', 'f') {
		return nil
	}
	return new(v.literal().Bool())
}

func (v value) number(least, most int) *int {
	if !v.is("a whole number", '0') {
		return nil
	}
	number, err := strconv.Atoi(string(v.literal()))
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		v.fault("%q must be a whole number, not %.40s", v.name, v.literal())
	case err != nil || number < least || number > most:
		v.fault("%q is %.40s; use a number from %d to %d", v.name, v.literal(), least, most)
	default:
		return &number
	}
	return nil
}

// checked reads a text that passes the check, if there is one.
func (v value) checked(check check) string {
	if !v.is("a text", '"') {
		return ""
	}
	if !utf8.Valid(v.literal()) { // As a glob or a path, it would silently match nothing.
		v.fault("%q is not UTF-8; save the file as UTF-8", v.name)
		return ""
	}
	text := v.literal().String()
	if check != nil {
		if advice := check(text); advice != "" {
			v.fault("%q is %.100q; %s", v.name, text, advice)
			return ""
		}
	}
	return text
}

// option reads one of the allowed texts. An empty one is not set.
func (v value) option(allowed ...string) string {
	if v.checked(nil) == "" {
		return ""
	}
	return v.checked(oneOf(allowed...))
}

// texts is nil only if there is no list: an empty list of clients differs from none.
func (v value) texts(check check) (texts []string) {
	if v.json.Value.Kind() == '[' {
		texts = []string{}
	}
	for _, element := range v.elements("a list of texts") {
		if text := element.checked(check); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (v value) elements(wanted string) (elements []value) {
	if v.is(wanted, '[') {
		for _, element := range v.json.Value.(*hujson.Array).Elements {
			elements = append(elements, value{v.file, element, v.name, v.key})
		}
	}
	return elements
}

// members lists an object's values, without those whose key came before in any case.
func (v value) members() (members []value) {
	if !v.is("an object", '{') {
		return nil
	}
	seen := map[string]int{}
	for _, written := range v.json.Value.(*hujson.Object).Members {
		member := value{v.file, written.Value, written.Name.Value.(hujson.Literal).String(), v.key}
		member.json.StartOffset = written.Name.StartOffset // A fault is on the key's line.
		lower := strings.ToLower(member.name)
		if member.key == "" {
			member.key = lower
		}
		if first, repeated := seen[lower]; repeated {
			member.fault("%.100q is repeated; it is first set on line %d", member.name, members[first].line())
			continue
		}
		seen[lower] = len(members)
		members = append(members, member)
	}
	return members
}

// fields reads an object whose keys are known. Any other is a fault, because a misspelt option would silently not apply.
func (v value) fields(known []field) {
	for _, member := range v.members() {
		if i := slices.IndexFunc(known, func(f field) bool { return strings.EqualFold(f.name, member.name) }); i >= 0 {
			known[i].read(member)
			continue
		}
		var names []string
		for _, f := range known {
			names = append(names, f.name)
		}
		hint := "the nearest known one is %q."
		nearest, slip := spelling.Nearest(member.name, names)
		if slip {
			hint = "did you mean %q?"
		}
		member.note(fmt.Sprintf("unknown field %.100q on line %d; "+hint+" If it is from a later release, upgrade ssg", member.name, member.line(), nearest))
	}
}
