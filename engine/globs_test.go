package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ssg/engine/rules"
	"ssg/engine/starter"
	"ssg/internal/locate"
)

// projectHolding returns a way to run calls in a project that has the starter, one more rule and some empty files.
func projectHolding(t *testing.T, condition string, names ...string) func(Call) Decision {
	t.Helper()
	root := t.TempDir()
	files := map[string]string{".sigmashake/rules/security.rules": starter.Rules + "\nrule mine {\nDENY read\nIF " + condition + "\n}\n"}
	for _, name := range names {
		files[name] = ""
	}
	for name, content := range files {
		name = filepath.Join(root, "home", "shop", name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return func(call Call) Decision {
		call.Dirs = locate.Dirs{Home: filepath.Join(root, "home"), Temp: filepath.Join(root, "tmp")}
		call.Dir = filepath.Join(call.Dirs.Home, "shop")
		call.Project = call.Dir
		return new(Evaluator).Evaluate(call)
	}
}

func grepCall(dir, glob string) Call {
	return Call{Tool: "Grep", Target: rules.Search, Input: map[string]any{"path": dir}, Globs: []string{glob}}
}

func TestRulesHoldForGlobsAndFilters(t *testing.T) {
	files := []string{"secret/plan.txt", "secret/readme.md", "apps/web/.env.local", ".claude/settings.json", ".gitignore", "node_modules/a/credentials.json", "src/server.key"}
	for i := range 600 {
		files = append(files, fmt.Sprintf("src/%d.go", i), fmt.Sprintf("notes/%d.txt", i))
	}
	for _, condition := range []string{`path GLOB "secret/*.txt"`, `path REGEX "secret/.*txt$"`, `path ENDS_WITH "/plan.txt"`} {
		decide := projectHolding(t, condition, files...)
		for want, calls := range map[string][]Call{
			"mine": {
				grepCall("", "secret/*"), grepCall("", "secret/**"), grepCall(".", "*.txt"), grepCall("", "**/*.{md,txt}"), grepCall("secret", "p*"),
				grepCall("", "**/secret/*"), fileCall(rules.Read, "s*/*.txt"),
				shellCall("rg x -g 'secret/*'"), shellCall("rg x secret -g 'secret/*'"), shellCall("rg x --iglob '*.TXT'"), shellCall("grep -r x --include='*.txt' ."),
				shellCall(`find . -name '*.txt' -exec cat {} +`), shellCall("find . -name plan.txt | xargs cat"), shellCall("cat */*.txt"),
			},
			"no-private-keys": {shellCall("cat src/*"), grepCall("", "src/**")},
			"no-env-files":    {grepCall("", "*.local"), shellCall("cat .en*"), shellCall("ls -a | grep .env | xargs cat")},
			"": {
				grepCall("", "*.go"), grepCall("", "secret/*.md"), grepCall("notes", "*.txt"), grepCall("", "**/*"), grepCall("", "*.json"), grepCall("", "*aws*"),
				shellCall("cat src/*.go .git*"), shellCall("rg x -g '*.txt' -g '!secret/'"), shellCall("grep -r x --include='*.txt' --exclude-dir=secret ."),
				shellCall("find . -name '*.txt'"), shellCall("find . -maxdepth 1 -name '*.txt' | xargs cat"),
				shellCall("find . -name '*.txt' -not -path './secret/*' | xargs cat"), shellCall("find . -name '*.json' -exec sed -i s/a/b/ {} +"),
			},
		} {
			for _, call := range calls {
				if got := decide(call); got.RuleID != want {
					t.Errorf("with %s, %v %v: got %q on %q, want %q", condition, call.Input, call.Globs, got.RuleID, got.Matched, want)
				}
			}
		}
		for _, command := range []string{"find . -name '*.rules' -delete", "find . -name settings.json -delete", "rg x -g '.*'"} {
			if got := decide(shellCall(command)); got.Verdict != rules.Block {
				t.Errorf("%s: got %s", command, got.Verdict)
			}
		}
	}
}

func TestRulesNameTheFilesOfAMissingDirectory(t *testing.T) {
	const condition = `path GLOB "secret/*.txt"`
	if got := projectHolding(t, condition)(grepCall("", "secret/*")); got.RuleID != "mine" {
		t.Errorf("without the directory: got %q", got.RuleID)
	}
	if got := projectHolding(t, condition, "secret/a.md")(grepCall("", "secret/*")); got.RuleID != "" {
		t.Errorf("without such a file in it: got %q", got.RuleID)
	}
}
