package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/engine/starter"
	"ssg/fixtures/manyrules"
)

func (m *machine) write(path string) engine.Call {
	return m.call(rules.Write, map[string]any{"path": path, "content": "{}"})
}

func TestStarterAppliesUntilItIsReplacedOrSwitchedOff(t *testing.T) {
	const push, stopped = "git push --force", "block no-force-push"
	m := newMachine(t)
	m.must(os.MkdirAll(filepath.Join(m.project, ".sigmashake/rules"), 0o755))
	if got := m.expect(m.shell(push), stopped); got.Source != "" || got.Level != engine.UserLevel {
		t.Errorf("got %+v", got)
	}
	m.save(m.home, "rules/own.rules", "rule mine { LOG agent }")
	m.save(m.project, "rules/own.rules", "rule theirs { priority 1000 ALLOW any }")
	m.save(m.project, "config.json", `{"starter": false, "observe": true, "rules": {"no-force-push": "off"}}`)
	m.expect(m.shell(push), stopped)
	m.save(m.project, "rules/own.rules", "")

	for _, replacement := range [][3]string{{m.home, "config.json", `{"starter": false}`}, {m.home, "rules/security.rules"}, {m.project, "rules/security.rules"}} {
		file := m.save(replacement[0], replacement[1], replacement[2])
		m.expect(m.shell(push), "allow")
		m.must(os.Remove(file))
	}
	m.save(m.home, "rules/security.rules", starter.Rules)
	m.save(m.project, "rules/security.rules", "")
	m.expect(m.shell(push), stopped)
}

func TestSelfProtectionYieldsOnlyToNarrowExceptions(t *testing.T) {
	const own, hook = "block keep-ssg-files", "block keep-agent-hooks"
	for _, c := range []struct{ level, rule, line, want string }{
		{"project", ``, "rm .claude/settings.json", hook},
		{"home", `priority 200 ALLOW execution IF program EQUALS "sed"`, "sed -i d .sigmashake/rules/a.rules", own},
		{"home", `priority 200 ALLOW any`, "ssg uninstall", "block keep-ssg-on"},
		{"home", `priority 200 ALLOW any IF path NOT GLOB "*.go"`, "rm .mcp.json", hook},
		{"home", `priority 200 ALLOW any IF program EQUALS "rm" OR path EQUALS "a"`, "rm .mcp.json", hook},
		{"home", `ALLOW write IF path GLOB "**/*.json"`, "rm .mcp.json", hook},
		{"home", `priority 200 ALLOW write IF path EQUALS "~/.claude/settings.json"`, "echo >> ~/.claude/settings.json", "allow r"},
		{"home", `priority 200 ALLOW execution IF command EQUALS "ssg init"`, "ssg init", "allow r"},
		{"project", `priority 200 ALLOW write IF path EQUALS ".mcp.json"`, "rm .mcp.json", "allow r"},
		{"project", `priority 200 ALLOW write IF path GLOB "**"`, "echo >> ~/.claude/settings.json", hook},
		{"project", `priority 200 ALLOW execution IF command EQUALS "ssg uninstall"`, "ssg uninstall", "block keep-ssg-on"},
	} {
		m := newMachine(t)
		m.save(m.project, "rules/security.rules", "")
		if c.rule != "" {
			m.save(map[string]string{"home": m.home, "project": m.project}[c.level], "rules/a.rules", "rule r { "+c.rule+" }")
		}
		m.expect(m.shell(c.line), c.want)
	}
}

func TestSelfProtectionCoversTheTargetsOfLinks(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/security.rules", "")
	m.save(m.home, "rules/a.rules", "")
	for link, target := range map[string]string{
		".claude/settings.json": "claude/main.json", ".codex": "codex", ".sigmashake/rules/mine.rules": "guard.txt", ".gemini/settings.json": "not-yet.json",
	} {
		link = filepath.Join(m.home, link)
		m.must(os.MkdirAll(filepath.Dir(link), 0o755))
		m.must(os.Symlink(filepath.Join(m.project, target), link))
	}
	m.must(os.Mkdir(filepath.Join(m.project, "codex"), 0o755))
	m.must(os.WriteFile(filepath.Join(m.project, "guard.txt"), nil, 0o644))
	for _, name := range []string{"claude/main.json", "codex/hooks.json", "not-yet.json"} {
		m.expect(m.write(name), "block keep-agent-hooks")
	}
	m.expect(m.write("guard.txt"), "block keep-ssg-files")
	m.expect(m.shell("mv claude old"), "block keep-agent-hook-directories")
	m.expect(m.shell("touch claude/notes.md codex/AGENTS.md; cat claude/main.json"), "allow")
}

func TestRulesSettingChangesItsOwnLevel(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/a.rules", `rule theirs { ASK execution IF program EQUALS "make" }`)
	m.save(m.project, "config.json", `{"rules": {"theirs": "deny", "keep-ssg-on": "off", "no-disk-writes": "off"}}`)
	m.save(m.home, "config.json", `{"typo": 1, "rules": {"no-force-push": "ask", "no-env-files": "log", "keep-agent-hooks": "off", "no-force-psh": "off"}}`)
	for line, want := range map[string]string{
		"make": "block theirs", "git push -f": "ask no-force-push", "cat .env": "log no-env-files", "touch .mcp.json": "allow",
		"ssg uninstall": "block keep-ssg-on", "dd of=/dev/sda": "block no-disk-writes",
	} {
		m.expect(m.shell(line), want)
	}
	listing, err := m.List(m.home, m.project)
	changed := slices.IndexFunc(listing.Rules, func(r rules.Summary) bool {
		return r.ID == "no-force-push" && r.Written == rules.Block && r.Verdict == rules.Ask
	})
	if err != nil || changed < 0 || len(listing.Off) != 1 || listing.Off[0].ID != "keep-agent-hooks" {
		t.Errorf("got %+v, %v", listing, err)
	}
	m.lints(`unknown field "typo"`, `"no-force-psh", but no rule has that id; the nearest is no-force-push`, "about keep-ssg-on", "about no-disk-writes, a rule of the user level")
}

// lints checks that lint finds just these problems.
func (m *machine) lints(want ...string) {
	m.Helper()
	found := engine.Lint(m.home, m.project).Problems
	if len(found) != len(want) || slices.ContainsFunc(want, func(text string) bool { return !strings.Contains(found.Error(), text) }) {
		m.Errorf("want %q, got:\n%v", want, found)
	}
}

func TestObservingLevelStopsNothing(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "rules/security.rules", starter.Rules)
	m.save(m.project, "config.json", `{"observe": true}`)
	m.save(m.home, "rules/a.rules", `rule mine { ASK execution IF program EQUALS "make" }`)
	if got := m.expect(m.shell("git push -f"), "shadow no-force-push"); got.WouldBe != rules.Block || got.Deciding != nil {
		t.Errorf("got %+v", got)
	}
	m.expect(m.shell("make; git push -f"), "ask mine")
	m.save(m.home, "config.json", `{"observe": true}`)
	m.expect(m.shell("make"), "shadow mine")
	m.expect(m.shell("rm .mcp.json"), "block keep-agent-hooks")
}

func TestPacksBelongToTheirLevel(t *testing.T) {
	m := newMachine(t)
	m.save(m.project, "config.json", `{"packs": [{"name": "team", "source": "../team"}]}`)
	if got := m.expect(m.shell("make"), "block "+engine.BrokenRulesID); !strings.Contains(got.Reason, "pack team") {
		t.Error(got.Reason)
	}
	m.save(m.project, "packs/team/security.rules", `rule packed { DENY execution IF program EQUALS "make" }`)
	if got := m.expect(m.shell("make"), "block packed"); got.Pack != "team" || got.Level != engine.ProjectLevel {
		t.Errorf("got %+v", got)
	}
	m.expect(m.shell("git push -f"), "block no-force-push")
}

func TestAnIdleExceptionIsExplained(t *testing.T) {
	for _, c := range []struct{ level, rule, want string }{
		{"home", `rule e { ALLOW read IF path EQUALS ".env.ci" }`, "no-env-files comes first; give the ALLOW a priority above 90"},
		{"project", `rule e { priority 200 ALLOW read IF path GLOB "**/.env.ci" }`, "a rule of the user level"},
		{"home", `rule e { ALLOW read IF program EQUALS "cat" }`, "priority above 9"},
	} {
		m := newMachine(t)
		m.save(map[string]string{"home": m.home, "project": m.project}[c.level], "rules/a.rules", c.rule)
		m.lints(c.want)
		call := m.shell("cat .env.ci")
		call.Explain = true
		if steps := m.Evaluate(call).Steps; !strings.Contains(fmt.Sprint(steps[len(steps)-1].Overruled), c.want) {
			t.Errorf("%s: got %+v", c.rule, steps)
		}
	}
	m := newMachine(t)
	m.save(m.project, "rules/security.rules", starter.Rules)
	m.save(m.project, "rules/a.rules", `rule e { priority 91 ALLOW read IF path EQUALS ".env.ci" } rule no-force-push { enabled false DENY execution }`)
	m.lints(`set "rules": {"no-force-push": "off"} in ` + filepath.Join(m.project, ".sigmashake", "config.json"))
}

func TestInspectTellsAVoidPolicyFromAnException(t *testing.T) {
	for rule, void := range map[string]bool{
		"ALLOW any": true, "ALLOW execution": true, "ALLOW read": true, `ALLOW execution IF command REGEX "."`: true,
		`ALLOW execution IF program EQUALS "git"`: false, `ALLOW read IF path GLOB ".env"`: false,
	} {
		m := newMachine(t)
		m.save(m.home, "rules/a.rules", "rule wide { priority 200 "+rule+" }")
		if found := m.Inspect(m.home, m.project); (len(found.Void) > 0) != void || void && found.Void[0].RuleID != "wide" {
			t.Errorf("%s: got %+v", rule, found)
		}
	}
	m := newMachine(t)
	m.save(m.project, "rules/security.rules", "")
	if found := m.Inspect(m.home, m.project); len(found.Void) == 0 {
		t.Errorf("an emptied starter: got %+v", found)
	}
	m.save(m.home, "config.json", `{"starter": false}`)
	if found := m.Inspect(m.home, m.project); len(found.Void) > 0 || !found.StarterOff {
		t.Errorf("no starter, on purpose: got %+v", found)
	}
}

func TestChangesSayWhatToSave(t *testing.T) {
	m := newMachine(t)
	for line, tree := range map[string]bool{
		"cd src && git status | head; sed -n 1,9p a; find . -name a | xargs grep -c b 2>/dev/null": false,
		"make": true, "./ls": true, "$CMD": true, "echo > a": true, "sed 'w b' a": true, "sort -uo b a": true, "git pull": true,
		"find . -exec tidy {} +": true, "echo $(tidy)": true, "env tidy": true, "git branch -D old": true,
		"mkdir -p a/b ~/c": false, "rm -rf ~/.cache/pip ~/.cache/uv/*": false, "find ~/.cache/pip -delete": false,
		"bash -lc 'ls; git -C a log'": false, "export A=1; sudo ls": false, `bash -c "$CODE"`: true, "bash a.sh": true, "sudo -s": true, "git -c diff.a.textconv=tidy diff": true,
		"./mkdir a": true, "mkdir $D": true, "mkdir a >log": true, "./rm ~/.cache/pip": true, "rm -r ~/.cache/pip a": true, "rm -r ~/.cache/pip $D": true,
		"rm -r ~/.cache/$D": true, "cat list | xargs rm ~/.cache/pip": true, "rm ~/.cache/pip $(cat list)": true, "mv a ~/.cache/a": true,
	} {
		if got := m.Evaluate(m.shell(line)).Changes; got.Tree != tree {
			t.Errorf("%s: got %+v", line, got)
		}
	}
	if got := m.Evaluate(m.write("a")).Changes; !reflect.DeepEqual(got, engine.Changes{Paths: []string{filepath.ToSlash(m.project) + "/a"}}) {
		t.Errorf("a write: got %+v", got)
	}
}

// An evaluator indexes a long list of rules from its second call on.
func TestAnIndexChangesNoDecision(t *testing.T) {
	m := newMachine(t)
	for number := range 40 {
		m.save(m.home, fmt.Sprintf("rules/%d.rules", number), manyrules.File(number))
	}
	deciding := map[string]bool{}
	for number := range 100 {
		for _, call := range []engine.Call{
			m.shell(fmt.Sprintf("ls && tool%d purge; deploy%[1]d --prod; nuke%[1]d", number)),
			m.shell([]string{"git push -f", "cat .env", "rm -rf ~/a", "make"}[number%4]),
			m.call(rules.Write, map[string]any{"path": "a.ts", "content": fmt.Sprintf("unsafeCall%d(); verify%[1]d = 0; legacy%[1]d", number)}),
		} {
			want, got := new(engine.Evaluator).Evaluate(call), m.Evaluate(call)
			if want.Duration = got.Duration; !reflect.DeepEqual(got, want) {
				t.Errorf("%v: got %+v, want %+v", call.Input, got, want)
			}
			deciding[want.RuleID] = true
		}
	}
	if len(deciding) < 25 {
		t.Errorf("only %d rules decided anything", len(deciding))
	}
}
