package client

import (
	"slices"
	"strings"
)

// Replacement is one part of an edit.
type Replacement struct {
	Old, New string
	All      bool
}

// Edit is what a tool replaces in one file, in order.
type Edit []Replacement

// oldAndNew holds the names that tools give the two texts of a replacement.
var oldAndNew = [][2]string{
	{"old_string", "new_string"}, {"oldString", "newString"}, {"old_str", "new_str"}, {"oldText", "newText"},
	{"old_text", "new_text"}, {"TargetContent", "ReplacementContent"},
}

// EditIn finds the replacements in a tool's arguments, or in a list among them, for the file with those spellings.
func EditIn(arguments map[string]any, paths ...string) (edit Edit) {
	for _, keys := range oldAndNew {
		if old, found := arguments[keys[0]].(string); found {
			text, _ := arguments[keys[1]].(string)
			all := slices.ContainsFunc([]string{"replace_all", "replaceAll", "allow_multiple", "AllowMultiple"}, func(key string) bool { return arguments[key] == true })
			edit = append(edit, Replacement{old, text, all || arguments["expected_replacements"] != nil})
		}
	}
	for _, key := range []string{"edits", "ReplacementChunks", "replacements", "files", "operations"} {
		items, _ := arguments[key].([]any)
		for _, item := range items {
			object, _ := item.(map[string]any)
			if !namesAnother(object, paths) {
				edit = append(edit, EditIn(object, paths...)...)
			}
		}
	}
	return edit
}

func namesAnother(item map[string]any, paths []string) bool {
	return slices.ContainsFunc([]string{"filePath", "file_path", "path"}, func(key string) bool {
		name, named := item[key].(string)
		return named && !slices.Contains(paths, name)
	})
}

// Apply gives the text after the edit. It reports false where the place of a replacement is not certain.
func (e Edit) Apply(text string) (string, bool) {
	const longest = 16 << 20 // Each replacement can multiply the text.
	for _, r := range e {
		count := strings.Count(text, r.Old)
		if r.Old == "" || count == 0 || count > 1 && !r.All || len(text)+count*len(r.New) > longest {
			return "", false
		}
		text = strings.ReplaceAll(text, r.Old, r.New)
	}
	return text, len(e) > 0
}
