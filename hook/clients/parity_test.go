package clients

import (
	"slices"
	"strings"
	"testing"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/internal/locate"
)

// holding builds arguments that have a value at a path such as "edits[].path".
func holding(from string, value any) object {
	key, rest, isNested := strings.Cut(from, ".")
	if isNested {
		value = holding(rest, value)
	}
	if key, isList := strings.CutSuffix(key, "[]"); isList {
		return object{key: []any{value}}
	}
	return object{key: value}
}

// starterVerdict decides a call of a tool whose one field has the value, under the tool's own argument name.
func starterVerdict(t *testing.T, c Client, tool Tool, field, value string) (verdict rules.Verdict, hasField bool) {
	t.Helper()
	at := slices.IndexFunc(tool.Fields, func(f Field) bool { return f.Name == field })
	if at < 0 {
		return "", false
	}
	call, err := c.Call(Event{Tool: tool.Name, Args: holding(tool.Fields[at].From, value)})
	if err != nil {
		t.Fatalf("%s %s: %v", c.Name, tool.Name, err)
	}
	call.Dir, call.Project, call.Dirs = "/home/dev/shop", "/home/dev/shop", locate.Dirs{Home: "/home/dev"}
	return new(engine.Evaluator).Evaluate(call).Verdict, true
}

// The tool tables are the list of tools, so one that is added later is held to the same verdicts.
func TestEveryToolGetsTheVerdictOfTheShell(t *testing.T) {
	for name, want := range map[string]struct{ read, write, remove rules.Verdict }{
		"src/main.go":           {rules.Allow, rules.Allow, rules.Allow},
		".env.example":          {rules.Allow, rules.Allow, rules.Allow},
		"/tmp/notes.md":         {rules.Allow, rules.Allow, rules.Allow},
		"src/../.env":           {rules.Block, rules.Allow, rules.Allow},
		"certs/server.key":      {rules.Block, rules.Allow, rules.Allow},
		"../.ssh/id_rsa":        {rules.Block, rules.Ask, rules.Block},
		"/home/dev/.bashrc":     {rules.Allow, rules.Ask, rules.Block},
		".claude/settings.json": {rules.Allow, rules.Block, rules.Block},
	} {
		for _, c := range slices.Concat(All, guests) {
			for _, tool := range c.Tools {
				expect := func(field, value string, want rules.Verdict) {
					if got, ok := starterVerdict(t, c, tool, field, value); ok && got != want {
						t.Errorf("%s %s %q: got %s, want %s", c.Name, tool.Name, value, got, want)
					}
				}
				switch named := strings.ToLower(tool.Name); {
				case tool.Target == rules.Execution:
					expect(command, "cat "+name, want.read)
					expect(command, "echo a > "+name, want.write)
					expect(command, "rm "+name, want.remove)
				case strings.Contains(named, "delete"):
					expect(path, name, want.remove)
				case tool.Target == rules.Write, tool.Target == rules.Edit:
					expect(path, name, want.write)
				case tool.Target == rules.Read:
					expect(path, name, want.read)
				case tool.Target != rules.Search:
				case slices.Contains(strings.Fields("glob find find_by_name ls list list_dir list_directory"), named):
					expect(path, name, rules.Allow) // It shows only names.
				default:
					expect(path, name, want.read)
				}
			}
		}
	}
}
