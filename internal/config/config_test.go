package config

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	clean := "{\n  \"clients\": [\"pi\"],\n  \"ask_wait_seconds\": 0\n}\n"
	want := Config{Clients: []string{"pi"}, AskWaitSeconds: new(0)}
	for _, text := range []string{
		clean,
		"\uFEFF" + clean,
		strings.ReplaceAll(clean, "\n", "\r\n"),
		"/* ours */" + clean + "// no line end",
		strings.Replace(clean, "0", "0,", 1),
	} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for text, cause := range map[string]string{
		`{"client": []}`:                                            `unknown field "client"`,
		"{\n\"portable\": \"yes\"}":                                 `line 2: "portable" must be true or false`,
		`{"mcp_tools": ["zz"]}`:                                     "use one of core",
		`{"audit_max_days": 0}`:                                     `"audit_max_days" is 0; use a number from 1 to 36500`,
		`{"undo_max_mib": 0}`:                                       "from 1 to",
		`{"undo_max_days": 1.5}`:                                    "must be a whole number",
		`{"audit_max_mib": 99999999999999999999}`:                   "from 1 to",
		`{"stater": false}`:                                         `did you mean "starter"?`,
		`{"telemetry": false}`:                                      "upgrade ssg",
		"{\"mcp\": true,\n\"MCP\": false}":                          `line 2: "MCP" is repeated; it is first set on line 1`,
		`{"rules": {"a": "off", "a": "ask"}}`:                       `"a" is repeated`,
		`{"packs": [{"a": 1, "\u0061": 2}]}`:                        `"a" is repeated`,
		`{"rules": {"a": "allow"}}`:                                 "use one of off, log, ask, deny",
		`{"rules": {"a": ""}}`:                                      "use one of off, log, ask, deny",
		`{"rules": ["a"]}`:                                          "must be an object",
		`{"undo_exclude": ["a[b"]}`:                                 "not a valid glob",
		`{"min_version": "latest"}`:                                 "such as 1.4.2",
		`{"packs": [{"name": "../x", "source": "s"}]}`:              "cannot name a pack",
		`{"packs": [{"name": "a"}]}`:                                `needs a "name" and a "source"`,
		`{"packs": [{"name": "a", "source": "s", "comit": "c"}]}`:   `did you mean "commit"?`,
		`{"packs": [{"name": "a", "source": "s", "path": "../x"}]}`: "inside the source",
		`{"packs": [{"name": "a", "source": "s"}, {"name": "A", "source": "s"}]}`: "declared twice",
		`[]`:                            "must be an object",
		`{"clients": [`:                 "line 2",
		`{"circuit_breaker": "on"}`:     "use one of ask, off, allow",
		`{"ask_wait_seconds": 20}`:      "from 0 to 19",
		`{"audit_max_days": -1}`:        "from 1 to 36500",
		`{"version": 2, "later": true}`: "upgrade ssg",
		"\xff\xfe{\x00}\x00":            "UTF-16",
		"{\"undo_exclude\":[\"\xe9\"]}": "not UTF-8",
		strings.Repeat("[", 1<<20):      "64 KiB",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want %s", text, err, cause)
		}
	}
}

func TestAProjectTightensButNeverLoosens(t *testing.T) {
	defaults := Gate{BreakerAsk, UnansweredPrompt, 15 * time.Second, 512 << 20, 90 * 24 * time.Hour}
	loose := Config{CircuitBreaker: BreakerAllow, UnansweredAsk: UnansweredPrompt, AuditMaxMiB: 1, AuditMaxDays: 1}
	strict := Config{CircuitBreaker: BreakerOff, UnansweredAsk: UnansweredDeny}
	if got := Effective(Config{}, loose); got != defaults {
		t.Errorf("a project loosened the defaults to %+v", got)
	}
	for _, got := range []Gate{Effective(strict, loose), Effective(loose, strict)} {
		if got.CircuitBreaker != BreakerOff || got.UnansweredAsk != UnansweredDeny {
			t.Errorf("the stricter config lost: %+v", got)
		}
	}
}

func TestEveryKeyIsRead(t *testing.T) {
	want := Config{
		1, "0.0", []string{"pi"}, ScopeSystem, true, new(false), []string{MCPAll}, true, true,
		new(false), map[string]string{"a": RuleLog}, true, []Pack{{"team", "../rules", "main", "a/b", "c0ffee", "d", 0}},
		BreakerOff, UnansweredDeny, new(3), 4, 5, new(false), 6, 7, 8, []string{"data/**"},
	}
	text, _ := json.Marshal(want)
	if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLooseSpellingsStillRead(t *testing.T) {
	got, err := Parse([]byte(`{"Clients": [], "scope": "", "mcp": null, "version": 0}`))
	if err != nil || !reflect.DeepEqual(got, Config{Clients: []string{}}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAFaultCostsOnlyItsOwnSetting(t *testing.T) {
	got, err := Parse([]byte(`{"cleints": 1, "audit_max_days": 0, "unanswered_ask": "deny", "unanswered_ask": "prompt",
		"rules": {"a": "of", "b": "off"}, "clients": ["pi", 3], "min_version": "99"}`))
	want := Config{UnansweredAsk: UnansweredDeny, Rules: map[string]string{"b": RuleOff}, Clients: []string{"pi"}, MinVersion: "99"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	faults, _ := errors.AsType[*Error](err)
	if faults == nil || faults.Unreadable || !faults.TooOld || len(faults.Faults) != 6 || !faults.Has("rules") || faults.Has("packs") {
		t.Fatalf("got %#v", err)
	}
	if !strings.HasPrefix(err.Error(), "needs ssg 99 or later") {
		t.Errorf("the upgrade does not come first: %v", err)
	}
}

func TestAnUnreadableFileGivesNoSettings(t *testing.T) {
	for _, text := range []string{`{"portable": true`, `[]`, `{"version": 2, "portable": true}`} {
		if got, err := Parse([]byte(text)); !IsUnreadable(err) || got.Portable {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	_, slip := Parse([]byte(`{"prtable": true}`))
	_, broken := Parse([]byte(`{`))
	if IsUnreadable(slip) || !IsUnreadable(errors.Join(slip, broken)) {
		t.Error("a slip and a broken file are not told apart")
	}
}

func TestAProjectOnlyExcludesFromUndo(t *testing.T) {
	project := Config{Undo: new(false), UndoMaxMiB: 1, UndoMaxDays: 1, UndoMaxFileMiB: 1, UndoExclude: []string{"b"}}
	want := Undo{true, 2048 << 20, 7 * 24 * time.Hour, 100 << 20, []string{"a", "b"}}
	if got := EffectiveUndo(Config{UndoExclude: []string{"a"}}, project); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
