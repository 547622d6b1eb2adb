package dashboard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/approval"
	"ssg/internal/undo"
)

// fileChange is what a call does, or did, to one file.
type fileChange struct {
	Verb, Path string
	Diff       excerpt
	Note       string
}

// replacement is one part of an edit.
type replacement struct {
	old, new string
	all      bool
}

// oldAndNew holds the clients' names for the two texts of a replacement.
var oldAndNew = [][2]string{
	{"old_string", "new_string"}, {"oldString", "newString"}, {"old_str", "new_str"}, {"oldText", "newText"},
	{"old_text", "new_text"}, {"TargetContent", "ReplacementContent"},
}

// replacementsIn finds the replacements in a tool's arguments, or in a list among them. An item of a list
// may be for another file than the one with that path.
func replacementsIn(arguments map[string]any, path string) (list []replacement) {
	for _, keys := range oldAndNew {
		if old, found := arguments[keys[0]].(string); found {
			text, _ := arguments[keys[1]].(string)
			all := slices.ContainsFunc([]string{"replace_all", "replaceAll", "allow_multiple", "AllowMultiple"}, func(key string) bool { return arguments[key] == true })
			list = append(list, replacement{old, text, all || arguments["expected_replacements"] != nil})
		}
	}
	for _, key := range []string{"edits", "ReplacementChunks", "replacements"} {
		items, _ := arguments[key].([]any)
		for _, item := range items {
			object, _ := item.(map[string]any)
			if own, named := object["filePath"]; key != "replacements" || !named || own == path {
				list = append(list, replacementsIn(object, path)...)
			}
		}
	}
	return list
}

// patchIn finds the text of a patch. Clients name that argument in several ways.
func patchIn(request approval.Request) (patch string) {
	for _, key := range []string{"command", "patchText", "input", "patch"} {
		if text, _ := request.Arguments[key].(string); len(request.Call.Files) > 0 && strings.Contains(text, "*** ") {
			patch += text
		}
	}
	return patch
}

// filesOf lists each file that a waiting call names. A patch is its own diff, except of what it deletes.
func (s *server) filesOf(request approval.Request, isPatch bool) (list []fileChange) {
	call := request.Call
	files, seen := call.Files, map[engine.FileUse]bool{}
	if path, _ := call.Input["path"].(string); len(files) == 0 && path != "" && (call.Target == rules.Write || call.Target == rules.Edit) {
		content, _ := call.Input["content"].(string)
		files = []engine.FileUse{{Target: call.Target, Path: path, Content: content}}
	}
	for _, file := range files {
		if !isPatch && seen[file] { // A batch names a file once for each replacement.
			continue
		}
		seen[file] = true
		change := fileChange{Verb: verbOf(file), Path: file.Path}
		if file.Target != rules.Write && file.Target != rules.Edit {
			list = append(list, change)
			continue
		}
		path := file.Path
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			path = filepath.Join(s.Gate.Dirs.Home, rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(call.Dir, path)
		}
		now, exists, hidden := s.read(call, path)
		if change.Path = s.nameIn(call.Project, path); !exists && !file.Delete {
			change.Verb = "create"
		}
		var text string
		switch edits := replacementsIn(request.Arguments, file.Path); {
		case file.Delete:
			text, change.Note = undo.Diff(now, ""), hidden
		case isPatch && (file.Target == rules.Edit || !exists):
		case file.Target == rules.Edit && len(edits) > 0:
			text = edited(now, edits)
		case file.Target == rules.Edit:
			text, change.Note = undo.Diff("", file.Content), "This is the new text. The tool's arguments say where it goes."
		case call.Appends:
			text = undo.Diff(now, now+file.Content)
		default:
			text, change.Note = undo.Diff(now, file.Content), hidden
		}
		change.Diff = excerptOf(text, maxShown)
		list = append(list, change)
	}
	return list
}

func verbOf(file engine.FileUse) string {
	if file.Delete {
		return "delete"
	}
	return string(file.Target)
}

// edited shows replacements in their place in the file or, where that is not certain, each by itself.
func edited(now string, edits []replacement) string {
	then, apart, placed := now, "", true
	for _, edit := range edits {
		count := strings.Count(then, edit.old)
		placed = placed && edit.old != "" && (count == 1 || count > 1 && edit.all)
		if placed {
			then = strings.ReplaceAll(then, edit.old, edit.new)
		}
		apart += undo.Diff(endLine(edit.old), endLine(edit.new))
	}
	if placed {
		return undo.Diff(now, then)
	}
	return apart
}

func endLine(text string) string {
	if text == "" {
		return ""
	}
	return text + "\n"
}

// read gives what a file holds, or why that is not shown.
func (s *server) read(call engine.Call, path string) (text string, exists bool, hidden string) {
	const largest = 1 << 20
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return "", false, ""
	case !s.mayRead(call.Project)(path):
		return "", true, "What it holds now is not shown: the rules keep this file from being read."
	case err == nil && info.Mode().IsRegular() && info.Size() <= largest:
		if data, err := os.ReadFile(path); err == nil {
			return string(data), true, ""
		}
	}
	return "", true, "What it holds now is not shown: it is large, unreadable or no plain file."
}

// nameIn spells a path from the project's root, if it lies there.
func (s *server) nameIn(project, path string) string {
	if inside, err := filepath.Rel(project, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return short(s.Gate.Dirs.Home, path)
}
