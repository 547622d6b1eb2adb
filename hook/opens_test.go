package hook

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/engine/starter"
	"ssg/internal/locate"
)

func newOpens(t testing.TB) (opens *Opens, rulesFile string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	dirs, err := locate.FromEnv(func(name string) string {
		return map[string]string{"HOME": filepath.Join(root, "home"), "USERPROFILE": filepath.Join(root, "home"), "SSG_HOOKS_DIR": filepath.Join(root, "hooks")}[name]
	})
	project := filepath.Join(root, "project")
	rulesFile = filepath.Join(locate.RulesDir(project), "security.rules")
	if err != nil || os.MkdirAll(filepath.Dir(rulesFile), 0o755) != nil || os.WriteFile(rulesFile, []byte(starter.Rules+`
rule by-tool { LOG any IF tool EQUALS "write" AND input.path ENDS_WITH ".lock" }
rule by-place { ASK read IF place EQUALS "system" AND program EQUALS "cat" }
rule by-content { DENY write IF content NOT CONTAINS "licence" }`), 0o644) != nil {
		t.Fatal("cannot set the project up", err)
	}
	return (&Gate{Dirs: dirs}).Opens("seccomp", project), rulesFile
}

func TestScreenAgreesWithTheEvaluator(t *testing.T) {
	opens, _ := newOpens(t)
	cleared, held := 0, 0
	for _, dir := range []string{opens.workspace, opens.gate.Dirs.Home, opens.gate.Dirs.Hooks, "/tmp/nowhere", "/nowhere"} {
		for _, name := range []string{"main.go", ".env", ".env.example", ".ssh/id_rsa", ".aws/credentials", ".npmrc", "a.lock", "~", "bin/ssg",
			".sigmashake/rules/a.rules", ".claude/settings.json", engine.ProbeFile} {
			for _, program := range []string{"cat", "git", "ssh", "node"} {
				for _, target := range []rules.Target{rules.Read, rules.Write} {
					path := filepath.ToSlash(filepath.Join(dir, name))
					full := opens.gate.Try(Request{Tool: string(target), Input: map[string]any{"path": path}, Workspace: opens.workspace, Layer: "seccomp", Program: program})
					clears := opens.screen().Clears(target, path, program)
					if clears != (full.RuleID == "") {
						t.Errorf("%s of %s by %s: cleared is %v, but the rule is %q", target, path, program, clears, full.RuleID)
					}
					if clears {
						cleared++
					} else {
						held++
					}
				}
			}
		}
	}
	if cleared == 0 || held == 0 {
		t.Errorf("%d cleared and %d held, so the cases prove nothing", cleared, held)
	}
}

// Git replaces a file by emptying it and then writing it anew.
func TestOpensDoNotKeepHalfWrittenRules(t *testing.T) {
	opens, rulesFile := newOpens(t)
	read := Open{Path: filepath.ToSlash(opens.workspace) + "/.env", Program: "/bin/cat"}
	if err := os.Truncate(rulesFile, 0); err != nil || !opens.Permit(read) {
		t.Fatal("with no rule, the read must pass", err)
	}
	if !opens.Permit(Open{Path: filepath.ToSlash(rulesFile), Write: true, Program: "/bin/git"}) {
		t.Fatal("git may write the rules")
	}
	if err := os.WriteFile(rulesFile, []byte(starter.Rules), 0o644); err != nil || opens.Permit(read) {
		t.Error("the very next open must meet the new rules", err)
	}
}

func TestWhatWasClearedMeetsANewRule(t *testing.T) {
	opens, rulesFile := newOpens(t)
	read := Open{Path: filepath.ToSlash(opens.workspace) + "/notes.txt", Program: "/bin/cat"}
	if !opens.Permit(read) {
		t.Fatal("the read must pass at first")
	}
	if err := os.WriteFile(rulesFile, []byte(`rule notes { DENY read IF path GLOB "notes.txt" }`), 0o644); err != nil {
		t.Fatal(err)
	}
	if time.Sleep(screenLife); opens.Permit(read) {
		t.Error("the old verdict outlived its rules")
	}
}

// Python tries such a write at every start.
func TestADeniedWriteKeepsTheScreen(t *testing.T) {
	opens, rulesFile := newOpens(t)
	if opens.Permit(Open{Path: filepath.ToSlash(rulesFile), Write: true, Program: "/bin/python3"}) || opens.current.Load().screen == nil {
		t.Error("want a denial that does not slow the next opens")
	}
}

func BenchmarkOpen(b *testing.B) {
	opens, _ := newOpens(b)
	for name, path := range map[string]string{"project": opens.workspace + "/src/cart/total.ts", "system": "/usr/include/x86_64-linux-gnu/sys/types.h"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if !opens.screen().Clears(rules.Read, path, "cc1") {
					b.Fatal("denied")
				}
			}
		})
	}
}

func BenchmarkUnlink(b *testing.B) {
	opens, _ := newOpens(b)
	for b.Loop() {
		if !opens.Permit(Open{Path: opens.workspace + "/src/cart/total.ts", Write: true, Operation: "unlink", Program: "/bin/rm"}) {
			b.Fatal("denied")
		}
	}
}

func BenchmarkStart(b *testing.B) {
	opens, _ := newOpens(b)
	for b.Loop() {
		if !opens.Start([]string{"/bin/true", "1"}, opens.workspace) {
			b.Fatal("denied")
		}
	}
}
