package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/engine/starter"
	"ssg/internal/locate"
)

// machine is a home and a project on disk, with one evaluator that lives through all changes to them.
type machine struct {
	testing.TB
	engine.Evaluator
	home, project string
}

func newMachine(t testing.TB) *machine {
	t.Helper()
	root := t.TempDir()
	return &machine{TB: t, home: filepath.Join(root, "home"), project: filepath.Join(root, "project")}
}

// save writes a file below the .sigmashake of root.
func (m *machine) save(root, name, text string) string {
	m.Helper()
	path := filepath.Join(root, locate.DataDirName, name)
	m.must(os.MkdirAll(filepath.Dir(path), 0o755))
	m.must(os.WriteFile(path, []byte(text), 0o644))
	return path
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) call(target rules.Target, input map[string]any) engine.Call {
	return engine.Call{
		Tool: string(target), Target: target, Input: input, Dir: m.project, Project: m.project,
		Dirs: locate.Dirs{Home: m.home, Temp: "/tmp"},
	}
}

func (m *machine) shell(line string) engine.Call {
	return m.call(rules.Execution, map[string]any{"command": line})
}

func (m *machine) read(path string) engine.Call {
	return m.call(rules.Read, map[string]any{"path": path})
}

// expect checks a call's verdict and rule, given as "verdict rule".
func (m *machine) expect(call engine.Call, want string) engine.Decision {
	m.Helper()
	decision := m.Evaluate(call)
	if got := strings.TrimSpace(string(decision.Verdict) + " " + decision.RuleID); got != want {
		m.Errorf("%s %v: got %q, want %q (%s)", call.Tool, call.Input, got, want, decision.Reason)
	}
	return decision
}

func TestFirstDecidingRuleWins(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/b.rules", `
		rule later-file { DENY execution IF command WORD "tie" }
		rule note { priority 99 LOG execution IF command WORD "noted" CONTEXT "Seen." }
		rule watch { priority 98 SHADOW execution IF command WORD "watched" }
		rule exception { priority 60 ALLOW execution IF command WORD "fine" }
		rule off { priority 100 enabled false DENY any }`)
	source := m.save(m.project, "rules/a.rules", `
		rule first { ASK execution IF command WORD "tie" PROMPT "Sure?" }
		rule second { DENY execution IF command WORD "tie" OR command WORD "bad" MESSAGE "No." CONTEXT "Why not." }`)
	m.expect(m.shell("make"), "allow")
	m.expect(m.shell("make tie"), "ask first")
	m.expect(m.shell("make bad fine"), "allow exception")
	m.expect(m.shell("make watched"), "shadow watch")
	m.expect(m.shell("make watched noted fine"), "log note")
	got := m.expect(m.shell("make noted bad"), "block second")
	if got.Reason != "No." || got.Source != source || !slices.Equal(got.Context, []string{"Seen.", "Why not."}) {
		t.Errorf("got %+v", got)
	}
}

func TestStrictestActionDecides(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/security.rules", `
		rule never { priority 99 DENY read IF path GLOB "*.pem" }
		rule whole-line { priority 90 ALLOW execution IF command EQUALS "make drop && cat a.key" OR command EQUALS "cat a.pem; ls" }
		rule status { priority 80 ALLOW execution IF command STARTS_WITH "git status" }
		rule counting { priority 80 ALLOW execution IF program EQUALS "head" }
		rule keys { DENY read IF path GLOB "*.key" }
		rule drop { ASK execution IF command STARTS_WITH "make drop" AND command NOT CONTAINS "DRY=1" }
		rule push { ASK execution IF command STARTS_WITH "make push" APPROVAL always }
		rule header { DENY write IF path GLOB "*.go" AND content NOT CONTAINS "Licence" }`)
	for line, want := range map[string]string{
		"git status && cat a.key":      "block keys",
		"git status; sudo make drop":   "ask drop",
		"DRY=1 make drop":              "allow",
		"make drop; make push":         "ask push",
		"make drop && cat a.key":       "allow whole-line",
		"make drop && cat a.key && ls": "block keys",
		"cat a.pem; ls":                "block never",
		"head a.key":                   "allow counting",
		"generate > a.go":              "allow",
	} {
		m.expect(m.shell(line), want)
	}
	m.expect(m.call(rules.Write, map[string]any{"path": "a.go", "content": "x"}), "block header")
	m.expect(m.call(rules.Edit, map[string]any{"path": "a.go", "content": "x"}), "allow")

	call := m.shell("git status && cat a.key")
	call.Explain = true
	got, key := m.Evaluate(call), filepath.ToSlash(filepath.Join(m.project, "a.key"))
	i := slices.IndexFunc(got.Steps, func(step engine.Step) bool { return step.Path == key })
	if got.Matched != key || i < 0 || got.Steps[i].RuleID != "keys" || !slices.Equal(got.Steps[i].Tests, []string{`path GLOB "*.key"`}) {
		t.Errorf("got %+v", got)
	}
}

func TestStarterPassesLint(t *testing.T) {
	if report := engine.LintSource("security.rules", []byte(starter.Rules)); len(report.Problems) > 0 || report.Examples < 2*report.Rules {
		t.Errorf("%d examples for %d rules\n%v", report.Examples, report.Rules, report.Problems)
	}
}

func TestProjectCannotLoosenTheUsersRules(t *testing.T) {
	m := newMachine(t)
	m.save(m.home, "rules/security.rules", `rule mine { priority 1 ASK read IF path GLOB "*.key" } rule lax { ALLOW read IF path GLOB "*.db" }`)
	m.save(m.project, "rules/a.rules", `rule theirs { priority 99 ALLOW read IF path GLOB "*.key" } rule strict { DENY read }`)
	m.save(m.project, "rules/approvals.rules", `rule planted { ALLOW read }`)
	m.expect(m.read("a.key"), "ask mine")
	m.expect(m.read("a.db"), "block strict")
}

func TestSavedApprovalOnlyAnswersAnAsk(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/a.rules", `
		rule plain { ASK execution IF command WORD "plain" }
		rule always { priority 10 ASK execution IF command WORD "always" APPROVAL always }
		rule deny { DENY execution IF command WORD "deny" }
		rule force { FORCE execution IF command WORD "force" SUBSTITUTE "x" }`)
	var saved strings.Builder
	for _, word := range []string{"plain", "always", "deny", "force", "plain deny"} {
		fmt.Fprintf(&saved, "rule saved { priority 1000 ALLOW execution IF command EQUALS %s }\n", rules.Quote("make "+word))
	}
	m.save(m.project, "rules/approvals.rules", saved.String())
	m.expect(m.shell("make plain"), "allow saved")
	m.expect(m.shell("make plain again"), "ask plain")
	m.expect(m.shell("make deny"), "block deny")
	m.expect(m.shell("make force"), "force force")
	if !m.expect(m.shell("make always"), "ask always").AlwaysAsk {
		t.Error("AlwaysAsk is not set")
	}
	// An ask that comes before a deny is an exception to it, and stays one once it is answered.
	m.expect(m.shell("make plain deny"), "allow saved")
}

func TestRewrite(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/a.rules", `
		rule pnpm { FORCE execution IF command WORD "npm" REWRITE "\bnpm (\w+)" "pnpm ${1}" SUBSTITUTE "Use pnpm." }
		rule yarn { FORCE execution IF input.CommandLine WORD "yarn" REWRITE "yarn(?= run)" "bun" }
		rule chain { FORCE execution IF command WORD "cnpm" REWRITE "cnpm" "npm" }
		rule publish { priority 1 ASK execution IF command CONTAINS "pnpm publish" }`)
	for line, want := range map[string]string{
		"npm install a": "pnpm install a", "yarn run x": "bun run x",
		"npm publish": "", "npm": "", "cnpm install": "",
	} {
		call := m.shell(line)
		call.Input["CommandLine"] = line
		if got := m.Evaluate(call); got.Verdict != rules.Force || got.Rewritten != want || call.Input["command"] != line {
			t.Errorf("%s: got %+v, want %q", line, got, want)
		}
	}
}

func TestContentTakesOnlyBlockingContentRules(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/a.rules", `
		rule locked { priority 90 DENY write IF path GLOB "*.lock" }
		rule unsure { priority 90 ASK write IF content WORD "TODO" }
		rule tests { priority 80 ALLOW write IF path GLOB "test/**" }
		rule debugger { DENY write IF content WORD "debugger" }`)
	for path, want := range map[string]string{"a.lock": "debugger", "test/a.js": "tests"} {
		if got := m.Content(m.call(rules.Write, map[string]any{"path": path, "content": "TODO debugger"})); got.RuleID != want {
			t.Errorf("%s: got %+v", path, got)
		}
	}
	m.expect(m.call(rules.Write, map[string]any{"path": "a.lock"}), "block locked")
}

func TestUnusableRulesBlock(t *testing.T) {
	for want, spoil := range map[string]func(m *machine, dir string){
		"bad.rules:2:8: ": func(m *machine, _ string) { m.save(m.project, "rules/bad.rules", "rule a {\n  DENY all\n}") },
		"bad.rules:1:22: the pattern": func(m *machine, _ string) {
			m.save(m.home, "rules/bad.rules", `rule a { DENY any IF tool REGEX "(" }`)
		},
		"is not a regular file": func(m *machine, dir string) { m.must(os.Mkdir(filepath.Join(dir, "b.rules"), 0o755)) },
		"gone.rules":            func(m *machine, dir string) { m.must(os.Symlink("nowhere", filepath.Join(dir, "gone.rules"))) },
		"cannot read the directory": func(m *machine, dir string) {
			m.must(os.RemoveAll(dir))
			m.must(os.Symlink("nowhere", dir))
		},
		"not a directory": func(m *machine, _ string) { m.save(m.home, "rules", "") },
		"larger than":     func(m *machine, dir string) { m.must(os.Truncate(filepath.Join(dir, "a.rules"), 1<<25)) },
	} {
		m := newMachine(t)
		dir := filepath.Dir(m.save(m.project, "rules/a.rules", ""))
		m.save(m.project, "rules/.#a.rules", "An editor's lock is no rule file.")
		m.expect(m.shell("ls"), "allow")
		spoil(m, dir)
		if got := m.expect(m.shell("ls"), "block "+engine.BrokenRulesID); !strings.Contains(got.Reason, want) {
			t.Errorf("the reason %q lacks %q", got.Reason, want)
		}
	}
}

func TestUnreadableRulesBlock(t *testing.T) {
	if os.Geteuid() == 0 || runtime.GOOS == "windows" {
		t.Skip("permission bits do not bind this user")
	}
	m := newMachine(t)
	file := m.save(m.project, "rules/a.rules", "")
	for _, path := range []string{file, filepath.Dir(file), filepath.Dir(filepath.Dir(file))} {
		m.expect(m.shell("ls"), "allow")
		m.must(os.Chmod(path, 0))
		m.expect(m.shell("ls"), "block "+engine.BrokenRulesID)
		m.must(os.Chmod(path, 0o700))
	}
}

func TestRulesDirReplacesAllOthers(t *testing.T) {
	m := newMachine(t)
	m.save(m.home, "rules/a.rules", "rule mine { DENY any }")
	call := m.shell("ls")
	call.RulesDir = filepath.Dir(m.save(m.project, "draft/a.rules", "rule draft { LOG any }"))
	m.expect(call, "log draft")
	call.RulesDir += "-typo"
	m.expect(call, "block "+engine.BrokenRulesID)
}

func TestProbesIgnoreRulesButNotBrokenOnes(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/a.rules", "rule all { ASK any }")
	probes := []engine.Decision{
		m.expect(m.shell(engine.ProbePass), "allow"),
		m.expect(m.shell(engine.ProbeDeny), "block "+engine.ProbeID),
		m.expect(m.read("/tmp/"+engine.ProbeFile), "block "+engine.ProbeID),
	}
	m.expect(m.shell(engine.ProbePass+"; ls"), "ask all")
	m.save(m.project, "rules/a.rules", "rule")
	for _, decision := range append(probes, m.expect(m.shell(engine.ProbePass), "block "+engine.BrokenRulesID)) {
		if !decision.Probe {
			t.Errorf("not marked as a probe: %+v", decision)
		}
	}
}

func TestSavedRuleAppliesToTheNextCall(t *testing.T) {
	m := newMachine(t)
	path := m.save(m.project, "rules/a.rules", "")
	first, err := os.Stat(path)
	m.must(err)
	for i := range 10 { // The same size and time stamp, every time.
		m.save(m.project, "rules/a.rules", fmt.Sprintf("rule r%d { DENY any }", i))
		m.must(os.Chtimes(path, first.ModTime(), first.ModTime()))
		m.expect(m.shell("ls"), fmt.Sprintf("block r%d", i))
	}
	added := m.save(m.project, "rules/0.rules", "rule added { ASK any }")
	m.expect(m.shell("ls"), "ask added")
	m.must(os.Remove(added))
	m.expect(m.shell("ls"), "block r9")
}

func TestEvaluatorServesManyAtOnce(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/a.rules", `rule r { DENY execution IF command REGEX "(?i)make \d+" }`)
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			m.expect(m.shell(fmt.Sprint("make ", i)), "block r")
			m.expect(m.shell("make"), "allow")
		})
	}
	group.Wait()
}

func TestLargeDirectoryKeepsItsOrder(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/security.rules", "")
	var want []string
	for i := range 200 {
		want = append(want, fmt.Sprint("r", i))
		m.save(m.project, fmt.Sprintf("rules/%03d.rules", i), "rule "+want[i]+" { LOG any }")
	}
	list, err := m.Rules(m.home, m.project)
	if err != nil || !slices.EqualFunc(list, want, func(rule rules.Rule, id string) bool { return rule.ID == id }) {
		t.Errorf("got %d rules, %v", len(list), err)
	}
}

func TestStricterOfCatalogAndRulesWins(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/a.rules", `
		rule lax { ALLOW any IF tool CONTAINS "purge" }
		rule strict { DENY any IF input.all EQUALS "true" }
		rule plain { ASK any IF tool CONTAINS "wire" }`)
	m.save(m.home, "catalogs/shop.json", `{"service": {"id": "shop"}, "operations": [
		{"mcpTool": "shop_list", "state": "approved"}, {"mcpTool": "shop_purge", "state": "blocked"},
		{"mcpTool": "shop_wire", "state": "approved", "confirmationRequired": true, "humanApproval": true}]}`)
	tool := func(name string, input map[string]any) engine.Call {
		call := m.call("", input)
		call.Tool = name
		return call
	}
	m.expect(tool("shop_list", nil), "allow")
	m.expect(tool("shop_purge", nil), "block catalog:shop:shop_purge")
	m.expect(tool("shop_wire", map[string]any{"all": true}), "block strict")
	if !m.expect(tool("shop_wire", nil), "ask catalog:shop:shop_wire").AlwaysAsk {
		t.Error("a saved approval could answer for a human")
	}
	m.save(m.project, "catalogs/shop.json", `{"service": {"id": "shop"}, "operations": [{"mcpTool": "shop_new", "state": "approved"}]}`)
	m.expect(tool("shop_new", nil), "block catalog:shop:unlisted")

	m.save(m.home, "catalogs/shop.json", "{")
	m.expect(tool("shop_list", nil), "block "+engine.BrokenRulesID)
	m.expect(m.shell("ls"), "allow")
}
