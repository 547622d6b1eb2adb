//go:build unix

package resources

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/plan"
)

// machineOf describes another system, with a scratch directory of that name as its home.
func machineOf(t *testing.T, system, home, binary string, shortNames ...string) Machine {
	root := t.TempDir()
	dirs, err := locate.FromEnv(func(name string) string { return map[string]string{"HOME": filepath.Join(root, home)}[name] })
	if err != nil {
		t.Fatal(err)
	}
	if strings.HasPrefix(binary, "~") {
		binary = dirs.Home + binary[1:]
		if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(binary, []byte("a build of ssg"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return Machine{
		OS: system, Dirs: dirs, Project: filepath.Join(root, "shop"), Binary: binary,
		LookPath: func(program string) (string, error) { return "/usr/bin/" + program, nil }, ShortPath: strings.NewReplacer(shortNames...).Replace,
	}
}

// planAll plans every client, and returns the plan with the command lines of its hooks.
func planAll(m Machine, scope config.Scope) (planned plan.Plan, commands []string, err error) {
	planned, err = m.Reconciler().Plan(m.Init(Install{Clients: []string{"all"}, Scope: scope, TurnGate: new(true)}))
	for _, change := range planned.Changes {
		for _, match := range regexp.MustCompile(`(?:"(?:command|bash|powershell)":|command =) "(.* hook .*)"`).FindAllStringSubmatch(change.After, -1) {
			commands = append(commands, match[1])
		}
	}
	return planned, commands, err
}

func plansFile(planned plan.Plan, name string) bool {
	return slices.ContainsFunc(planned.Pending(), func(c plan.Change) bool { return filepath.Base(c.Path) == name })
}

func TestWindowsHookCommandsNeedNoQuotes(t *testing.T) {
	for name, c := range map[string]struct {
		home, binary string
		shortNames   []string
		program      string
	}{
		"plain":      {"jo", `C:\tools\ssg.exe`, nil, "C:/tools/ssg.exe"},
		"short name": {"jo", `C:\Program Files (x86)\ssg.exe`, []string{"Program Files (x86)", "PROGRA~2"}, "C:/PROGRA~2/ssg.exe"},
		"copy":       {"jo", "~/My Tools/ssg.exe", nil, "/jo/.sigmashake/bin/ssg.exe"},
		"short home": {"Jo Ann", "~/My Tools/ssg.exe", []string{"Jo Ann", "JOANN~1"}, "/JOANN~1/.sigmashake/bin/ssg.exe"},
	} {
		for _, scope := range []config.Scope{config.ScopeProject, config.ScopeUser, config.ScopePlugin} {
			t.Run(name+" "+string(scope), func(t *testing.T) {
				planned, commands, err := planAll(machineOf(t, "windows", c.home, c.binary, c.shortNames...), scope)
				if err != nil || len(commands) < 10 {
					t.Fatalf("planned %q: %v", commands, err)
				}
				for _, command := range commands {
					program, _, _ := strings.Cut(command, " ")
					plain := command
					if strings.Contains(command, "hook gemini") || strings.Contains(command, "hook codex") || strings.Contains(command, "hook copilot") {
						plain = strings.TrimSuffix(command, "; if (-not $?) { exit 2 }")
					}
					if regexp.MustCompile(`hook (qwen|kimi|droid)`).MatchString(command) {
						var blocks bool
						if plain, blocks = strings.CutSuffix(command, " || exit 2"); !blocks {
							t.Errorf("%s lets the call run without ssg", command)
						}
					}
					if strings.Contains(command, "post-eval") == strings.Contains(command, " --timeout=600") && !strings.Contains(command, "hook stop") {
						t.Errorf("%s is not told its time-out", command)
					}
					if !strings.HasSuffix(program, c.program) || strings.ContainsAny(plain, `"'\$|;`) {
						t.Errorf("%s should start %s, with no quoting", command, c.program)
					}
				}
				for file, want := range map[string]bool{
					"ssg.exe": strings.Contains(c.program, ".sigmashake"), "bash.cmd": true, "bash.ps1": true, "bash": false, "libssg.so": false, "ssg-seccomp": false,
				} {
					if plansFile(planned, file) != want {
						t.Errorf("%s is planned: %v", file, !want)
					}
				}
			})
		}
	}
}

func TestWindowsRefusesAPathThatNeedsQuotes(t *testing.T) {
	if _, _, err := planAll(machineOf(t, "windows", "Jo Ann", "~/ssg.exe"), config.ScopeProject); err == nil || !strings.Contains(err.Error(), `C:\ssg`) {
		t.Errorf("want a refusal with a way out, got %v", err)
	}
}

func TestMacOSPlan(t *testing.T) {
	planned, commands, err := planAll(machineOf(t, "darwin", "jo", "/Applications/Jo's $(tools)/ssg"), config.ScopeUser)
	if err != nil || len(commands) < 10 {
		t.Fatalf("planned %q: %v", commands, err)
	}
	for _, command := range commands {
		if !strings.Contains(" "+command, ` '/Applications/Jo'\\''s $(tools)/ssg' hook `) {
			t.Errorf("%s does not quote the path", command)
		}
	}
	for file, want := range map[string]bool{"libssg.dylib": true, "bash": true, "libssg.so": false, "bash.cmd": false} {
		if plansFile(planned, file) != want {
			t.Errorf("%s is planned: %v", file, !want)
		}
	}
}
