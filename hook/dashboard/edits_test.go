package dashboard

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ssg/hook"
	"ssg/hook/approval"
	"ssg/hook/clients"
	"ssg/internal/locate"
)

func TestEachFileOfACardShowsItsOwnReplacements(t *testing.T) {
	type object = map[string]any
	dir := t.TempDir()
	for name, text := range map[string]string{"a": "one\ntwo\n", "b": "bee\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := &server{Options: Options{Gate: &hook.Gate{Dirs: locate.Dirs{Home: t.TempDir()}}}}
	for _, c := range []struct {
		tool      string
		arguments object
		want      string
	}{
		{"editor", object{"path": "a", "old_text": "two\n", "new_text": ""}, "a: one -two"},
		{"multi_replace_string_in_file", object{"replacements": []any{
			object{"filePath": "a", "oldString": "one", "newString": "1"},
			object{"filePath": "b", "oldString": "bee", "newString": "B"},
			object{"filePath": "a", "oldString": "two", "newString": "2"},
		}}, "a: -one -two +1 +2 b: -bee +B"},
		{"mcp__files__edit_file", object{"path": "a", "edits": []any{object{"oldText": "two", "newText": "2"}}}, "a: one -two +2"},
		{"call_mcp_tool", object{"ServerName": "files", "ToolName": "edit_file", "Arguments": `{"path": "b", "old_string": "bee", "new_string": "B"}`}, "b: -bee +B"},
		{"mcp__files__write_file", object{"path": "file://" + filepath.ToSlash(dir) + "/b", "content": "sea\n"}, "b: -bee +sea"},
		{"mcp__files__append_file", object{"path": "b", "content": "sea\n"}, "b: bee +sea"},
		{"mcp__files__write_files", object{"files": []any{object{"path": "b", "content": "B\n"}, object{"path": "c", "content": "C\n"}}}, "b: -bee +B c: +C"},
		{"mcp__files__delete_file", object{"path": "b"}, "b: -bee"},
		{"mcp__files__move_file", object{"source": "a", "destination": "b"}, "a: b: -bee +one +two"},
		{"mcp__github__create_file", object{"repo": "shop", "path": "b", "content": "far"}, ""},
	} {
		call, err := clients.Describe("", c.tool, c.arguments)
		if err != nil {
			t.Fatal(err)
		}
		call.Dir, call.Project = dir, dir
		var shown []string
		for _, file := range s.filesOf(approval.Request{Call: call, Arguments: c.arguments}, false) {
			_, lines, _ := strings.Cut(file.Diff.Text, "@@\n")
			shown = append(append(shown, file.Path+":"), strings.Fields(lines)...)
		}
		if got := strings.Join(shown, " "); got != c.want {
			t.Errorf("%s shows %q, want %q", c.tool, got, c.want)
		}
	}
}

func TestACardShowsTheFileThatTheClientWillChange(t *testing.T) {
	type object = map[string]any
	dir := t.TempDir()
	for name, text := range map[string]string{"a": "one\n", "b": "bee\n", "@b": "at\n", "deep/c": "sea\n"} {
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, "deep"), 0o700), os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	s := &server{Options: Options{Gate: &hook.Gate{Dirs: locate.Dirs{Home: t.TempDir()}}}}
	for _, c := range []struct {
		client, tool string
		arguments    object
		want         string
	}{
		{"gemini", "write_file", object{"file_path": "@a", "content": "new\n"}, "write a -one +new"},
		{"gemini", "write_file", object{"file_path": "@b", "content": "new\n"}, "write @b -at +new"},
		{"gemini", "replace", object{"file_path": "c", "old_string": "sea", "new_string": "C"}, "edit deep/c -sea +C"},
		{"gemini", "replace", object{"file_path": "@c", "old_string": "sea", "new_string": "C"}, "edit deep/c -sea +C"},
		{"gemini", "replace", object{"file_path": "d", "old_string": "x", "new_string": "y"}, "edit d -x +y"},
		{"gemini", "replace", object{"file_path": "d", "old_string": "", "new_string": "y"}, "create d +y"},
		{"codex", "apply_patch", object{"command": "*** Update File: a\n*** Move to: b\n*** Delete File: @b\n"}, "move a to b -bee +one delete @b -at"},
	} {
		call, err := clients.Describe(c.client, c.tool, c.arguments)
		if err != nil {
			t.Fatal(err)
		}
		call.Dir, call.Project = dir, dir
		request := approval.Request{Call: call, Arguments: c.arguments}
		var shown []string
		for _, file := range s.filesOf(request, patchIn(request) != "") {
			_, lines, _ := strings.Cut(file.Diff.Text, "@@\n")
			shown = append(append(shown, file.Verb, filepath.ToSlash(file.Path)), strings.Fields(lines)...)
		}
		if got := strings.Join(shown, " "); got != c.want {
			t.Errorf("%s %v shows %q, want %q", c.tool, c.arguments, got, c.want)
		}
	}
}
