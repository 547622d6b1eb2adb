package locate

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"ssg/internal/client"
)

func TestFindingTheProject(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{".sigmashake", "plain/src", "repo/src", "mono/.sigmashake", "mono/src", "linked/src", "empty/.git", "empty/src", "repo/empty/.git"} {
		if err := os.MkdirAll(filepath.Join(home, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{".git/HEAD", "repo/.git/HEAD", "mono/vendored/.git/HEAD", "linked/.git"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(filepath.Join(home, file)), 0o755), os.WriteFile(filepath.Join(home, file), nil, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	dirs := Dirs{Home: home}
	for _, c := range []struct{ start, project, installRoot string }{
		{"plain/src", "plain/src", "plain/src"},
		{"repo/src", "repo", "repo/src"},
		{"linked/src", "linked", "linked/src"},
		{"empty/src", "empty/src", "empty/src"},
		{"repo/empty", "repo", "repo/empty"},
		{"mono/src", "mono", "mono"},
		{"mono/vendored", "mono", "mono/vendored"},
	} {
		start := filepath.Join(home, c.start)
		if got := dirs.Project(start); got != filepath.Join(home, c.project) {
			t.Errorf("the rules for %s come from %s", c.start, got)
		}
		if got := dirs.InstallRoot(start); got != filepath.Join(home, c.installRoot) {
			t.Errorf("init in %s works on %s", c.start, got)
		}
	}
	if got := dirs.Project(home) + dirs.InstallRoot(home); got != "" {
		t.Errorf("the home directory is the project %s", got)
	}
}

func TestDirectoriesFromTheEnvironment(t *testing.T) {
	home := t.TempDir()
	env := map[string]string{"HOME": home, "USERPROFILE": home, "CODEX_HOME": "codex"}
	getenv := func(name string) string { return env[name] }
	if dirs, err := FromEnv(getenv); err != nil || dirs.Codex != filepath.Join(home, "codex") || dirs.Claude != filepath.Join(home, ".claude") {
		t.Errorf("got %+v, %v", dirs, err)
	}
	for _, bad := range []string{"", "relative"} {
		env["HOME"], env["USERPROFILE"] = bad, bad
		if _, err := FromEnv(getenv); err == nil {
			t.Errorf("the home %q was accepted", bad)
		}
	}
}

func TestANewClientsDirectoryNeedsNoField(t *testing.T) {
	home, elsewhere := t.TempDir(), t.TempDir()
	row := client.Client{Dir: client.Dir{Variable: "NEW_HOME", Default: "~/.config/new"}}
	for value, want := range map[string]string{
		"": filepath.Join(elsewhere, "new"), "new": filepath.Join(home, "new"), elsewhere: elsewhere,
	} {
		dirs := Dirs{Home: home, XDGConfig: elsewhere}
		dirs.move(client.Dir{Variable: "RENEW_HOME"}, "before")
		dirs.move(row.Dir, value)
		dirs.move(client.Dir{Variable: "LATER_HOME"}, "after")
		if got := dirs.UserFile(row, "~/.config/new/hooks.json"); got != filepath.Join(want, "hooks.json") {
			t.Errorf("with %q the file is %s", value, got)
		}
	}
}
