package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"ssg/engine/internal/disk"
)

type onlyDotenv struct{}

func (onlyDotenv) IsSecret(Fact) bool          { return false }
func (onlyDotenv) SecretGlobs() []string       { return nil }
func (onlyDotenv) IsLoadable(name string) bool { return path.Base(name) == ".env" }

func envWith(files map[string]string) Env {
	root := fstest.MapFS{}
	for name, text := range files {
		root[path.Join("home/dev/shop", name)] = &fstest.MapFile{Data: []byte(text)}
	}
	env := testEnv(POSIX)
	env.Layout.Disk, env.Scripts, env.Secrets = disk.Disk{Root: root}, true, onlyDotenv{}
	return env
}

// deleted lists what a line deletes, from the project's root.
func deleted(t *testing.T, line string, env Env) string {
	t.Helper()
	facts, err := Analyze(line, env)
	if err != nil {
		t.Errorf("%.80s: %v", line, err)
	}
	var names []string
	for _, fact := range facts {
		if fact.Effect == Delete {
			names = append(names, strings.TrimPrefix(path.Clean(fact.Path), "/home/dev/shop/"))
		}
	}
	return strings.Join(slices.Compact(names), " ")
}

// Each archive starts with lines of "command => what it deletes", and then has the project's files.
func TestScripts(t *testing.T) {
	for _, name := range []string{"shell", "packages", "tasks", "code", "languages"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = saved(string(file.Data))
			}
			for row := range strings.Lines(string(archive.Comment)) {
				line, want, _ := strings.Cut(row, " =>")
				if got := deleted(t, line, envWith(files)); got != strings.TrimSpace(want) {
					t.Errorf("%s: %s deletes %q, want %q", name, line, got, strings.TrimSpace(want))
				}
			}
		}
	}
}

func TestNoScriptStopsTheAnalysis(t *testing.T) {
	var doubling, fanning, recipes strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "V%d = $(V%d)$(V%d)\nA := $(A)$(A)x\n", i, i+1, i+1)
		fmt.Fprintf(&fanning, "f%d() { f%d; f%d; }\n", i, i+1, i+1)
		fmt.Fprintf(&recipes, "v%d := v%d + v%d\n", i, i+1, i+1)
	}
	env := envWith(map[string]string{
		"large.sh": "rm a\n" + strings.Repeat("#\n", MaxScriptLength), "binary.sh": "rm a\n\x00", "dir.sh/a": "",
		"self.sh": `sh self.sh x$1; sh self.sh y$1`, "deep.sh": strings.Repeat("( ", 5000) + "true" + strings.Repeat(" )", 5000),
		"braces.sh": "echo " + strings.Repeat("{a,b}", 40), "fan.sh": fanning.String() + "f0", "long.sh": strings.Repeat("ls\n", 100_000),
		"Makefile": "include Makefile Makefile\n" + doubling.String() + "a: a\n\techo $(V0) $(A); $(MAKE)\n", "justfile": recipes.String() + "a: a\n  just {{v0}}; just\n",
		"package.json": `{"scripts": {"a": "npm run a; npm run a"}}`, "deep.py": strings.Repeat("if (", 50_000), "last.sh": "rm last",
	})
	for _, line := range []string{
		"sh large.sh", "sh binary.sh", "sh dir.sh", "sh missing.sh", "sh self.sh", "sh deep.sh", ". ./braces.sh", "sh fan.sh", "sh long.sh",
		"make", "just", "npm run a", "python deep.py", "node deep.py",
	} {
		if got := deleted(t, line+"; sh last.sh; rm own", env); got != "last own" {
			t.Errorf("after %s: %q", line, got)
		}
	}
}

func TestAWriteOnlyWhereTheFileIsMissingCreatesIt(t *testing.T) {
	for line, want := range map[string]Effect{
		"[ -f .env ] || cp a .env":                           Create,
		"test ! -e .env && mkdir -p x && echo A=1 > .env":    Create,
		"[ -f .env ] && echo there || cp a .env":             Create,
		"if [[ ! -f .env ]] && [ -f a ]; then cp a .env; fi": Create,
		"if [ -e ./.env ]; then :; else cp a .env; fi":       Create,
		"[ -f .env ] && cp a .env":                           Overwrite,
		"[ -f .env ] || true; cp a .env":                     Overwrite,
		"[ -f .env ] || true && cp a .env":                   Overwrite,
		"[ -f .env ] && grep -q A .env || cp a .env":         Overwrite,
		"[ ! -f .env ] && true || cp a .env":                 Overwrite,
		"[ -f b ] || cp a .env":                              Overwrite,
		"if [ ! -f .env ] || [ -f a ]; then cp a .env; fi":   Overwrite,
	} {
		facts, _ := Analyze(line, envWith(nil))
		at := slices.IndexFunc(facts, func(f Fact) bool { return path.Base(f.Path) == ".env" && f.Effect != Read })
		if at < 0 || facts[at].Effect != want {
			t.Errorf("%s: got %v, want %s", line, facts, want)
		}
	}
}

func TestPowerShellKeepsItsHome(t *testing.T) {
	for line, want := range map[string]string{
		`$home = "C:\tmp\x"; Remove-Item $HOME -Recurse`:          "/home/dev",
		`$env:HOME = "/tmp/x"; Remove-Item $env:HOME; rm $home/a`: "/tmp/x /home/dev/a",
	} {
		if got := deleted(t, line, testEnv(Windows)); got != want {
			t.Errorf("%s deletes %q, want %q", line, got, want)
		}
	}
}

func FuzzScripts(f *testing.F) {
	for _, name := range []string{"shell", "tasks", "code", "languages"} {
		archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		deleted(t, "sh a reset; python a --hard; node a reset; make -f a all clean; just -f a all; ./a", envWith(map[string]string{"a": text}))
	})
}
