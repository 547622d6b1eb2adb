package rules

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

func ruleIf(t testing.TB, condition string) *Rule {
	t.Helper()
	return &mustParse(t, "rule r { DENY any IF "+condition+" }")[0]
}

func TestConditions(t *testing.T) {
	file := func(relative string) Action { return Action{Paths: []string{"/p/" + relative, relative}} }
	content := func(text string, known Knowledge) Action { return Action{Content: text, Knowledge: known} }
	inner := Action{Inner: true, Command: "git push", Line: "CI=1 git push; ls", Program: "git", Args: []string{"push", "a b"},
		Input: map[string]any{"command": "CI=1 git push; ls"}}
	input := Action{Input: map[string]any{"on": true, "n": 3.0, "list": []any{"<a>"}, "a": map[string]any{"b": "c"}}}
	for _, c := range []struct {
		condition string
		action    Action
		want      bool
	}{
		{`path GLOB "**/.env"`, file(".env"), true},
		{`path GLOB "src/*"`, file("src/.hidden"), true},
		{`path GLOB "src/*"`, file("src/a/b"), false},
		{`path GLOB "src/**/*.{js,ts}"`, file("src/a.ts"), true},
		{`path GLOB "**/*.(js|ts)"`, file("a/b.ts"), true},
		{`path GLOB "**/*.@(js|ts)"`, file("a/b.js"), true},
		{`path GLOB "app/(auth)/**"`, file("app/(auth)/page.tsx"), true},
		{`path GLOB "*.pem"`, file("deep/down/a.pem"), true},
		{`path GLOB "*.pem"`, file("a.PEM"), false},
		{`path GLOB "*.pem" AND path REGEX "a\.pem"`, Action{Paths: []string{"/p/A.PEM"}, FoldCase: true}, true},
		{`path GLOB "*"`, Action{}, false},
		{`path NOT GLOB "src/**"`, file("src/a"), false},
		{`path STARTS_WITH "src/" AND path EQUALS "/p/src/a" AND path ENDS_WITH "/a"`, file("src/a"), true},
		{`path EQUALS ""`, Action{}, true},
		{`command GLOB "rm*"`, Action{Command: "ls /bin/rmdir"}, false},
		{`command CONTAINS "Rm"`, Action{Command: "rm"}, false},
		{`command WORD "rm"`, Action{Command: "firm rm_ érm"}, false},
		{`command WORD "rm"`, Action{Command: "firm;rm"}, true},
		{`command WORD "--force"`, Action{Command: "push --force"}, true},
		{`command REGEX "(?i)drop\s+table"`, Action{Command: "x DROP  Table"}, true},
		{`command REGEX "npm (?!ci)"`, Action{Command: "npm ci"}, false},
		{`command REGEX "(?i)(?<!p)npm (?!ci)"`, Action{Command: "NPM i"}, true},
		{`content REGEX "[\u200B-\u200D]"`, content("a\u200Cb", WholeContent), true},
		{`content REGEX "^b$"`, content("a\nb\n", WholeContent), false},
		{`content LINE_REGEX "^b$"`, content("a\r\nb\r\n", WholeContent), true},
		{`content LINE_REGEX "a(?=b)"`, content("x\nab", WholeContent), true},
		{`content LINE_REGEX "a\sb"`, content("a\nb", WholeContent), false},
		{`content LINE_CONTAINS "eval("`, content("  // eval(x)\nok", WholeContent), false},
		{`content LINE_CONTAINS "eval("`, content("eval(x) // no", WholeContent), true},
		{`content NOT CONTAINS "licence"`, content("x", WholeContent), true},
		{`content NOT CONTAINS "licence"`, content("x", ContentFragment), false},
		{`content CONTAINS "x"`, content("x", ContentFragment), true},
		{`NOT (content CONTAINS "x" OR tool EQUALS "t")`, content("", UnknownContent), false},
		{`content REGEX ".*"`, content("", UnknownContent), false},
		{`content CONTAINS "x" OR tool EQUALS ""`, content("", UnknownContent), true},
		{`command STARTS_WITH "git" AND program EQUALS "git" AND args EQUALS "push a b"`, inner, true},
		{`command CONTAINS "ls" OR input.command CONTAINS "ls"`, inner, false},
		{`command NOT CONTAINS "CI=1"`, inner, false},
		{`command NOT CONTAINS "--dry-run"`, inner, true},
		{`input.on EQUALS "true" AND input.n EQUALS "3" AND input.list EQUALS "[\"<a>\"]"`, input, true},
		{`input.a.b EQUALS "c" AND input.absent EQUALS ""`, input, true},
		{`client EQUALS "pi" AND mcp.server EQUALS "s" AND mcp.tool EQUALS "t"`, Action{Client: "pi", MCPServer: "s", MCPTool: "t"}, true},
		{`effect EQUALS "delete" AND place EQUALS "home"`, Action{Effect: "delete", Place: "home"}, true},
	} {
		if got, err := new(Matcher).Matches(ruleIf(t, c.condition), &c.action); got != c.want || err != nil {
			t.Errorf("%s on %+v: got %v, %v", c.condition, c.action, got, err)
		}
	}
}

func TestTargets(t *testing.T) {
	for _, c := range []struct {
		rule   Target
		action Action
		want   bool
	}{
		{Write, Action{Target: Edit}, true},
		{Edit, Action{Target: Write}, false},
		{Any, Action{}, true},
		{Read, Action{}, false},
		{Execution, Action{Target: Read, Inner: true, Command: "cat a"}, true},
		{Execution, Action{Target: Read}, false},
		{Execution, Action{Target: Agent, Command: "a prompt"}, false},
	} {
		if got, _ := new(Matcher).Matches(&Rule{Target: c.rule}, &c.action); got != c.want {
			t.Errorf("%s on %+v: got %v", c.rule, c.action, got)
		}
	}
}

func TestPatternFailsOnlyWhenReached(t *testing.T) {
	rule := ruleIf(t, `tool EQUALS "t" AND command REGEX "needle("`)
	if _, err := new(Matcher).Matches(rule, &Action{}); err != nil {
		t.Errorf("not reached: %v", err)
	}
	if _, err := new(Matcher).Matches(rule, &Action{Tool: "t"}); err == nil || !strings.HasPrefix(err.Error(), "t.rules:1:42: ") {
		t.Errorf("reached: %v", err)
	}
}

func TestRunawayPatternTimesOut(t *testing.T) {
	t.Parallel()
	secret := strings.Repeat("a", 64)
	_, err := new(Matcher).Matches(ruleIf(t, `command REGEX "^(a+)+\1$"`), &Action{Command: secret + "!"})
	if err == nil || !strings.Contains(err.Error(), "no answer within") || strings.Contains(err.Error(), secret) {
		t.Errorf("got %v", err)
	}
}

func TestMatcherRemembersWithoutMixingUp(t *testing.T) {
	var shared Matcher
	padding := strings.Repeat(" ", longText)
	rule := ruleIf(t, `command REGEX "(?i)yes" AND args CONTAINS "x"`)
	for i, c := range []struct {
		command, arg string
		want         bool
	}{{"YES", "x", true}, {"NOO", "x", false}, {"YES", "y", false}, {"YES", "x", true}, {"YES", "x", true}} {
		if got, _ := shared.Matches(rule, &Action{Command: c.command + padding, Args: []string{c.arg, padding}}); got != c.want {
			t.Errorf("action %d: got %v", i, got)
		}
	}
}

func pieces(parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 7), func(list []string) string { return strings.Join(list, "") })
}

// repeat makes a property try many inputs in each of rapid's runs, since few random ones match.
const repeat = 20

// sameAsPlain holds the prefilter to its two promises: it spares only patterns that compile, and misses no match.
func sameAsPlain(t rapid.TB, source string, texts ...string) {
	t.Helper()
	fast := newPattern(source)
	plain, err := regexp.Compile(source)
	if err != nil {
		if len(fast.needs) > 0 && compileLookaround(source) == nil {
			t.Fatalf("%q needs %v, but: %v", source, fast.needs, err)
		}
		return
	}
	for _, text := range texts {
		if got, err := fast.finds(&subject{text: text}, false); got != plain.MatchString(text) || err != nil {
			t.Fatalf("%q on %q: got %v, %v", source, text, got, err)
		}
		if got, _ := fast.finds(&subject{text: text}, true); got != anyLine(text, plain.MatchString) {
			t.Fatalf("%q on the lines of %q: got %v", source, text, got)
		}
	}
}

func TestPrefilterNeverChangesAMatch(t *testing.T) {
	patterns := pieces("a", "B", "k", "s", "é", "ab", ".", "*", "+", "?", "{2}", "{0,1}", "{2,1}", "{", "}", "|", "(?i)", "(?i)k", "(a|sk)",
		"(?i:K|é)", "(ab|)", "(", "(?:", ")", "[aA]", "[^a]", "[", "]", "-", `\`, `\b`, `\n`, `\w`, "^", "$", `\x{FFFD}`, "ſ")
	texts := pieces("a", "A", "b", "B", "k", "K", "\u212A", "s", "S", "ſ", "é", "É", " ", "\xff", "\n", "-", "]")
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.SliceOfN(texts, repeat, repeat).Draw(t, "texts")
		for range repeat {
			sameAsPlain(t, patterns.Draw(t, "pattern"), some...)
		}
	})
}

func FuzzPrefilter(f *testing.F) {
	f.Add(`(?i)\b(?:drop|truncate)\s+table{1,2}?[^\w.-]`, "DROP table;")
	f.Add(`(a{3}|[b-d\]]+)x?\.$`, "aaa.")
	f.Fuzz(func(t *testing.T, source, text string) { sameAsPlain(t, source, text, source) })
}

func TestEverydayPatternsNeedNoCompiling(t *testing.T) {
	for _, source := range []string{
		`(?i)\bdrop\s+(?:table|database)\b`, `(AKIA|ASIA)[A-Z0-9]{16}`, `^key\s*[=:]\s*["'][\w/+=-]{20,}["']$`, `a\.b|c\(.*?\)`,
	} {
		p := newPattern(source)
		if found, err := p.finds(&subject{text: "ls -l"}, false); found || err != nil || p.linear != nil {
			t.Errorf("%s: got %v, %v, compiled: %v", source, found, err, p.linear != nil)
		}
	}
}

func TestQuickLookNeverChangesAGlob(t *testing.T) {
	globs := pieces("a", "b", "/", "*", "**", "**/", "/**", "?", "{a,b}", "{,a}", "{a/**,{b,*a}}", "[ab]", `\a`, ".", ",")
	texts := pieces("a", "b", "/", ".", ",")
	rapid.Check(t, func(t *rapid.T) {
		glob := globs.Draw(t, "glob")
		for range repeat {
			if text := texts.Draw(t, "text"); text != "" {
				want := doublestar.MatchUnvalidated(glob, text)
				if got := matchGlob(glob, text, false); got != want {
					t.Fatalf("%q on %q: got %v", glob, text, got)
				}
				if got := matchGlob(glob, text, true); !strings.Contains(glob, "/") && got != (want || doublestar.MatchUnvalidated(glob, path.Base(text))) {
					t.Fatalf("%q on the file %q: got %v", glob, text, got)
				}
			}
		}
	})
}
