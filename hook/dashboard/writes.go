package dashboard

import (
	"os"
	"path/filepath"
	"runtime"

	"ssg/engine"
	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
)

// writesOf lists what a call does to each file: by the client's table, or else by the tool's shape.
func (s *server) writesOf(call engine.Call) []engine.Part {
	writes := namedWrites(call)
	for _, part := range call.Parts {
		switch {
		case !rules.Write.Covers(part.Target):
		case part.Unless == "":
			writes = append(writes, part)
		case !s.exists(call, part.Unless): // The client takes another file for the one that the call names.
			if taken := s.filesMeant(call, part); taken != nil {
				writes = taken
			}
		}
	}
	return writes
}

func namedWrites(call engine.Call) (writes []engine.Part) {
	for i := 0; i < len(call.Files); i++ {
		file := call.Files[i]
		write := engine.Part{Target: file.Target, Path: file.Path, Content: file.Content, Appends: call.Appends}
		switch {
		case !file.Delete:
		case file.Target == rules.Edit && i+1 < len(call.Files) && !call.Files[i+1].Delete: // A patch's "Move to" follows.
			i++
			write.Like, write.To = engine.LikeMove, call.Files[i].Path
		default:
			write.Like = engine.LikeDelete
		}
		writes = append(writes, write)
	}
	if path, _ := call.Input["path"].(string); writes == nil && path != "" && rules.Write.Covers(call.Target) {
		content, _ := call.Input["content"].(string)
		return []engine.Part{{Target: call.Target, Path: path, Content: content, Appends: call.Appends}}
	}
	return writes
}

// filesMeant is the part itself or, where the client looks for its path, a part for each file that it may find.
func (s *server) filesMeant(call engine.Call, part engine.Part) (parts []engine.Part) {
	if !part.Anywhere {
		return []engine.Part{part}
	}
	env := shell.Env{Layout: paths.NewLayout(paths.System(runtime.GOOS), call.Project, s.Gate.Dirs), Dir: filepath.ToSlash(call.Dir)}
	found, _ := shell.Grep{}.Reads(".", []string{"**/" + part.Path}, env) // The call was judged by the same search.
	for _, file := range found {
		if part.Path = filepath.FromSlash(file.Path); s.exists(call, part.Path) {
			parts = append(parts, part)
		}
	}
	return parts
}

func (s *server) exists(call engine.Call, path string) bool {
	_, err := os.Lstat(s.absolute(call, path))
	return err == nil
}
