package dashboard

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/approval"
	"ssg/internal/client"
	"ssg/internal/undo"
)

// fileChange is what a call does, or did, to one file.
type fileChange struct {
	Verb, Path string
	Diff       excerpt
	Note       string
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

// filesOf shows each file of a waiting call.
func (s *server) filesOf(request approval.Request, isPatch bool) (list []fileChange) {
	seen := map[[4]string]bool{}
	for _, write := range s.writesOf(request.Call) {
		key := [4]string{string(write.Target), write.Like, write.Path, write.Content + write.To}
		if write.Target == rules.Edit && len(editOf(request, write.Path)) > 0 {
			key[3] = "" // A batch names a file once for each replacement.
		}
		if isPatch || !seen[key] {
			list, seen[key] = append(list, s.changesOf(request, write, isPatch)...), true
		}
	}
	return list
}

// changesOf shows one write. A patch is its own diff, except of what it deletes.
func (s *server) changesOf(request approval.Request, write engine.Part, isPatch bool) []fileChange {
	call := request.Call
	if !rules.Write.Covers(write.Target) {
		return []fileChange{{Verb: string(write.Target), Path: write.Path}}
	}
	path := s.absolute(call, write.Path)
	now, exists, hidden := s.read(call, path)
	change := fileChange{Verb: string(write.Target), Path: s.nameIn(call.Project, path)}
	edit := editOf(request, write.Path)
	// Only an edit with nothing to replace can make a file.
	if !exists && (write.Target != rules.Edit || len(edit) > 0 && edit[0].Old == "") {
		change.Verb = "create"
	}
	var text string
	switch {
	case write.Like == engine.LikeDelete:
		change.Verb, text, change.Note = "delete", undo.Diff(now, ""), hidden
	case write.Like == engine.LikeMove, write.Like == engine.LikeCopy:
		change.Verb = map[string]string{engine.LikeMove: "move", engine.LikeCopy: "copy"}[write.Like]
		to := s.absolute(call, write.To)
		target := fileChange{Verb: "to", Path: s.nameIn(call.Project, to)}
		if replaced, exists, hiddenThere := s.read(call, to); exists {
			target.Diff, target.Note = excerptOf(undo.Diff(replaced, now), maxShown), cmp.Or(hiddenThere, hidden)
		}
		return []fileChange{change, target}
	case write.Like == engine.LikeMkdir, isPatch && (write.Target == rules.Edit || !exists):
	case write.Target == rules.Edit && len(edit) > 0:
		text = edited(now, edit)
	case write.Target == rules.Edit:
		text, change.Note = undo.Diff("", write.Content), "The tool's arguments say what changes, and where."
	case write.Appends:
		text = undo.Diff(now, now+write.Content)
	default:
		text, change.Note = undo.Diff(now, write.Content), hidden
	}
	change.Diff = excerptOf(text, maxShown)
	return []fileChange{change}
}

func editOf(request approval.Request, path string) client.Edit {
	if request.Call.Target == "" { // An MCP tool's arguments may have come wrapped.
		return client.EditIn(request.Call.Input, path)
	}
	return client.EditIn(request.Arguments, path)
}

// absolute is the file that a tool means by a path or a file: URL.
func (s *server) absolute(call engine.Call, path string) string {
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" {
		path = filepath.FromSlash(address.Path)
	}
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(s.Gate.Dirs.Home, rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(call.Dir, path)
}

// edited shows replacements in their place in the file or, where that is not certain, each by itself.
func edited(now string, edit client.Edit) (diff string) {
	if then, placed := edit.Apply(now); placed {
		return undo.Diff(now, then)
	}
	for _, replacement := range edit {
		diff += undo.Diff(endLine(replacement.Old), endLine(replacement.New))
	}
	return diff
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
