package clients

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"ssg/engine"
)

// shape is a call of a tool that no table knows, taken apart into words. An argument counts only where the tool's
// name agrees with it, because "path", "command" and "query" mean many things.
type shape struct {
	server, name words
	args         object
}

// words are the parts of a name, in lower case.
type words []string

// PartsOf lists the files, commands and SQL that the name and arguments of an MCP tool or an unknown tool show.
func PartsOf(call engine.Call) []engine.Part {
	s := shape{name: wordsOf(call.Tool), args: call.Input}
	// Without a mark, nothing tells an MCP server's name from the first word of a client's new tool.
	if call.MCPTool != "" && marksMCP(call.Tool) {
		s.server, s.name = wordsOf(call.MCPServer), wordsOf(call.MCPTool)
	}
	if wrapped := s.items("params input request"); len(s.args) == 1 && len(wrapped) == 1 { // Some servers take one object.
		s = wrapped[0]
	}
	return slices.Concat(s.commands(), s.statements(), s.files())
}

func marksMCP(tool string) bool {
	return wordsOf(tool).has("mcp") || strings.Contains(tool, "-") || strings.Contains(tool, "__")
}

// wordsOf splits snake_case, kebab-case and camelCase.
func wordsOf(name string) words {
	var spaced strings.Builder
	letters := []rune(name)
	for i, r := range letters {
		endsWord := i > 0 && (unicode.IsLower(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1]))
		if unicode.IsUpper(r) && endsWord {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// among reports whether a list, separated by spaces, holds a word.
func among(word, list string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

// first returns the first of the words that is in a list. Two neighbours count as one too, as in "GitHub".
func (w words) first(list string) string {
	for i, word := range w {
		if i+1 < len(w) && among(word+w[i+1], list) {
			return word + w[i+1]
		}
		if among(word, list) {
			return word
		}
	}
	return ""
}

func (w words) has(list string) bool { return w.first(list) != "" }

// only reports whether a list holds all the words.
func (w words) only(list string) bool {
	return !slices.ContainsFunc(w, func(word string) bool { return !among(word, list) })
}

// says reports whether the name of the server or the tool holds a word of a list.
func (s shape) says(list string) bool { return s.server.has(list) || s.name.has(list) }

// keys lists the arguments whose name, in lower case and without separators, is in a list.
func (s shape) keys(list string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.args)), func(key string) bool {
		return s.args[key] == nil || s.args[key] == "" || !among(strings.Join(wordsOf(key), ""), list)
	})
}

// texts returns the strings in those arguments.
func (s shape) texts(list string) (texts []string) {
	for _, key := range s.keys(list) {
		for _, item := range itemsOf(s.args[key]) {
			if text, _ := item.(string); text != "" {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func (s shape) text(list string) string { return append(s.texts(list), "")[0] }

func (s shape) flag(list string) bool {
	return slices.ContainsFunc(s.keys(list), func(key string) bool { return s.args[key] == true })
}

// items returns the same tool with each object in those arguments in place of its own, for a tool that takes a batch.
func (s shape) items(list string) (items []shape) {
	for _, key := range s.keys(list) {
		for _, item := range itemsOf(s.args[key]) {
			if args, ok := item.(object); ok {
				items = append(items, shape{s.server, s.name, args})
			}
		}
	}
	return items
}

// itemsOf takes a value that is no list for a list of one.
func itemsOf(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}
