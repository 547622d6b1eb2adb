package clients

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/internals/tools.md")

func TestDocsListEveryTool(t *testing.T) {
	const page, marker = "../../docs/internals/tools.md", "<!-- Generated from here on: go test ./hook/clients -update -->\n"
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	intro, _, _ := strings.Cut(string(data), marker)
	want := intro + marker
	for _, c := range append(withHooks(), guests...) {
		want += fmt.Sprintf("\n## %s\n\n| Tool | Target | `command` | `path` | `content` | Notes |\n|---|---|---|---|---|---|\n", c.Title)
		for _, tool := range c.Tools {
			from := map[string][]string{}
			for _, field := range tool.Fields {
				from[field.Name] = append(from[field.Name], "`"+field.From+"`")
			}
			var notes []string
			if tool.Dir != "" {
				notes = append(notes, "runs in `"+tool.Dir+"`")
			}
			if tool.Note != "" {
				notes = append(notes, tool.Note)
			}
			want += fmt.Sprintf("| `%s` | %s | %s | %s | %s | %s |\n", tool.Name, cmp.Or(string(tool.Target), "none"),
				strings.Join(from[command], ", "), strings.Join(from[path], ", "), strings.Join(from[content], ", "), strings.Join(notes, "; "))
		}
		for _, list := range [][2]string{{"Harmless", c.harmless}, {"Judged by shape", c.opaque}} {
			if list[1] != "" {
				want += fmt.Sprintf("\n%s: `%s`.\n", list[0], strings.ReplaceAll(list[1], " ", "`, `"))
			}
		}
	}
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(data) != want {
		t.Error("docs/internals/tools.md is out of date; run: go test ./hook/clients -update")
	}
}
