// Package shape checks decoded JSON against what a client demands. Some clients drop a whole config, with ssg's
// hook in it, over one value of another shape.
package shape

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ssg/resources/jsonedit"
)

// Shape finds the first value that does not fit, or nil.
type Shape func(at jsonedit.Path, value any) *Misfit

// Misfit never quotes the value, which may be a secret.
type Misfit struct {
	At     jsonedit.Path
	Wanted string
}

func That[T any](wanted string, fits func(T) bool) Shape {
	return func(at jsonedit.Path, value any) *Misfit {
		if typed, ok := value.(T); !ok || fits != nil && !fits(typed) {
			return &Misfit{at, wanted}
		}
		return nil
	}
}

func Text() Shape   { return That[string]("a text", nil) }
func Switch() Shape { return That[bool]("true or false", nil) }

func Positive() Shape {
	return That("a number above 0", func(n json.Number) bool { value, _ := n.Float64(); return value > 0 })
}

func OneOf(names ...string) Shape {
	return That("one of "+strings.Join(names, ", "), func(name string) bool { return slices.Contains(names, name) })
}

func OrNull(inner Shape) Shape {
	return func(at jsonedit.Path, value any) *Misfit {
		if value == nil {
			return nil
		}
		return inner(at, value)
	}
}

func List() Shape { return That[[]any]("a list", nil) }

func ListOf(item Shape) Shape {
	return func(at jsonedit.Path, value any) *Misfit {
		items, _ := value.([]any)
		for i, value := range items {
			if m := item(append(slices.Clip(at), i), value); m != nil {
				return m
			}
		}
		return List()(at, value)
	}
}

// Others is the key of the shape of all members that have none of their own.
const Others = "*"

func Object(members map[string]Shape, required ...string) Shape {
	return func(at jsonedit.Path, value any) *Misfit {
		found, ok := value.(map[string]any)
		if !ok {
			return &Misfit{at, "an object"}
		}
		for _, name := range required {
			if _, there := found[name]; !there {
				return &Misfit{at, fmt.Sprintf("an object with %q", name)}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(found)) {
			member, known := members[name]
			if !known {
				member = members[Others]
			}
			if member != nil {
				if m := member(append(slices.Clip(at), name), found[name]); m != nil {
					return m
				}
			}
		}
		return nil
	}
}

// Handler is a hook handler. Needs gives, for each type that the client knows, the members that it must have.
func Handler(timeout Shape, needs map[string][]string) Shape {
	members := map[string]Shape{"type": OneOf(slices.Sorted(maps.Keys(needs))...), "command": Text(), "timeout": timeout}
	return func(at jsonedit.Path, value any) *Misfit {
		handler, _ := value.(map[string]any)
		kind, _ := handler["type"].(string)
		return Object(members, append([]string{"type"}, needs[kind]...)...)(at, value)
	}
}
