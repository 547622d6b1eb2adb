package client

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table of files in docs/reference/clients.md")

func code(names ...string) string {
	names = slices.Compact(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
	for i, name := range names {
		names[i] = "`" + name + "`"
	}
	return strings.Join(names, ", ")
}

func TestDocsListEveryClientsFiles(t *testing.T) {
	const page, marker = "../../docs/reference/clients.md", "<!-- Generated: go test ./internal/client -update -->\n\n"
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	intro, rest, _ := strings.Cut(string(data), marker)
	_, rest, _ = strings.Cut(rest, "\n\n")
	table := "| Client | Project: hook, MCP entry | User: hook, MCP entry | The user's directory follows |\n|---|---|---|---|\n"
	written := func(f Files) string { return code(f.Hook, f.Script, f.Plugin, f.After, f.MCP) }
	for _, c := range All {
		if written(c.User) != "" {
			table += fmt.Sprintf("| %s | %s | %s | %s |\n", c.Title, written(c.Project), written(c.User), code(c.Dir.Variable))
		}
		if !strings.Contains(intro, "| "+c.Title+" | `"+c.Name+"` |") {
			t.Errorf("docs/reference/clients.md does not say what %s enforces", c.Title)
		}
	}
	if want := intro + marker + table + "\n" + rest; *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(data) != want {
		t.Error("docs/reference/clients.md is out of date; run: go test ./internal/client -update")
	}
}
