package clients

import (
	"slices"
	"testing"
)

func TestSearchesAndAppendsAreDescribedWithoutArgumentNames(t *testing.T) {
	for _, c := range []struct {
		client, tool   string
		input          object
		globs          []string
		lists, appends bool
	}{
		{client: "claude-code", tool: "Grep", input: object{"glob": "*.go,.env"}, globs: []string{"*.go", ".env"}},
		{client: "claude-code", tool: "Grep", input: object{"glob": "*.{a,b}", "output_mode": "count"}, globs: []string{"*.{a,b}"}, lists: true},
		{client: "claude-code", tool: "Glob", input: object{"pattern": "*"}, lists: true},
		{client: "gemini", tool: "grep_search", input: object{"include_pattern": "a/*", "output_mode": "count"}, globs: []string{"a/*"}},
		{client: "antigravity", tool: "grep_search", input: object{"Includes": []any{"a", "b"}}, globs: []string{"a", "b"}},
		{client: "antigravity", tool: "write_to_file", input: object{"TargetFile": "a", "Append": true}, appends: true},
		{client: "claude-code", tool: "Write", input: object{"file_path": "a", "Append": true}},
	} {
		call, err := Describe(c.client, c.tool, c.input)
		if err != nil || !slices.Equal(call.Globs, c.globs) || call.Lists != c.lists || call.Appends != c.appends {
			t.Errorf("%s %s %v gives %+v, %v", c.client, c.tool, c.input, call, err)
		}
	}
}
