package kind

import (
	"slices"

	"ssg/resources/jsonedit"
)

// Event is a moment at which a client calls ssg.
type Event struct {
	Name    string
	Handler jsonedit.Object
	Former  jsonedit.Object // The handler that an earlier ssg wrote, if any, and that still works.
	Bare    bool            // The handler stands in the event's list itself, not in a group with a matcher.
	Off     bool
}

// Handler is a handler as found in a file.
type Handler struct {
	Root    string
	Event   Event
	Path    jsonedit.Path
	Handler map[string]any
	Group   map[string]any // Nil for a bare handler.
}

// under is a path from the key that holds the events, where there is one.
func under(root string, steps ...any) jsonedit.Path {
	if root == "" {
		return steps
	}
	return append(jsonedit.Path{root}, steps...)
}

// HandlersOf lists everybody's handlers for an event, grouped or bare.
func HandlersOf(events any, root string, event Event) []Handler {
	lists, _ := events.(map[string]any)
	items, _ := lists[event.Name].([]any)
	var handlers []Handler
	for i, item := range items {
		at := under(root, event.Name, i)
		member, _ := item.(map[string]any)
		inner, grouped := member["hooks"].([]any)
		if !grouped {
			handlers = append(handlers, Handler{root, event, at, member, nil})
		}
		for j, item := range inner {
			handler, _ := item.(map[string]any)
			handlers = append(handlers, Handler{root, event, below(at, "hooks", j), handler, member})
		}
	}
	return handlers
}

// commandKeys are the names that clients give a handler's command line.
var commandKeys = []string{"command", "bash"}

// CommandOf reads a handler's command line.
func CommandOf(handler map[string]any) string {
	for _, key := range commandKeys {
		if command, ok := handler[key].(string); ok {
			return command
		}
	}
	return ""
}

func (h Handler) seesEveryCall() bool {
	matcher := h.Handler["matcher"]
	if h.Group != nil {
		matcher = h.Group["matcher"]
	}
	return h.Event.Bare == (h.Group == nil) && (matcher == nil || matcher == "" || matcher == "*")
}

func removeHandlers(doc *Document, handlers []Handler) error {
	for _, handler := range slices.Backward(handlers) {
		at := handler.Path
		if siblings, _ := doc.Value(at[:len(at)-1]...).([]any); handler.Group != nil && len(siblings) == 1 {
			at = at[:len(at)-2]
		}
		if err := doc.Remove(at); err != nil {
			return err
		}
	}
	return nil
}
