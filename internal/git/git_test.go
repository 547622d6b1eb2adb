//go:build unix

package git

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// build runs a script in a new repository that has one commit, and returns the work tree.
func build(t *testing.T, script string) Repo {
	t.Helper()
	home, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", home)
	cmd := exec.Command("sh", "-ec", `git config --global user.name a; git config --global user.email a@example.com
		git init -q -b main repo; cd repo; echo one >a; git add a; git commit -qm one
		`+script)
	cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	repo, ok := Find(filepath.Join(home, "repo", "not", "there"))
	if !ok {
		t.Fatal("no repository found")
	}
	return repo
}

func TestWorkTreesShareTheCommonDir(t *testing.T) {
	repo := build(t, "git worktree add -q -b side ../side")
	side, ok := At(filepath.Join(repo.Root, "..", "side"))
	if !ok || side.Common != repo.Common || side.Dir == repo.Dir {
		t.Fatalf("%+v beside %+v", side, repo)
	}
}

func TestNoProgramOfTheRepositoryRuns(t *testing.T) {
	repo := build(t, `mkdir bin; printf '#!/bin/sh\n: >"$HOME/ran"\n' >bin/git; chmod +x bin/git
		for key in core.fsmonitor filter.x.clean filter.x.process diff.x.textconv diff.external core.pager; do git config $key "$PWD/bin/git"; done
		git config filter.x.required true; echo '* filter=x diff=x' >.gitattributes; echo two >a`)
	t.Setenv("PATH", filepath.Join(repo.Root, "bin")+":"+os.Getenv("PATH"))
	t.Setenv("GIT_DIR", "/nowhere")
	index, _ := os.ReadFile(filepath.Join(repo.Dir, "index"))
	for command, want := range map[string]string{"status --porcelain": " M a", "diff": "+two", "ls-files -m": "a", "show HEAD": "+one"} {
		if out, err := repo.Output(t.Context(), strings.Fields(command)...); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: %q, %v", command, out, err)
		}
	}
	if _, err := os.Stat(filepath.Join(os.Getenv("HOME"), "ran")); err == nil {
		t.Error("a program of the repository ran")
	}
	if now, _ := os.ReadFile(filepath.Join(repo.Dir, "index")); !bytes.Equal(index, now) {
		t.Error("the index was written")
	}
}

func TestRefsAgreeWithGit(t *testing.T) {
	repo := build(t, "git branch packed; git pack-refs --all; git branch feat/loose; echo two >a; git commit -qam two; echo 3 >a; git stash -q")
	got, want := repo.Refs(t.Context()), repo.refsFromGit(t.Context())
	for name, id := range want {
		if got[name] != id {
			t.Errorf("%s is %q, want %q", name, got[name], id)
		}
	}
	if len(got) != 5 || len(want) != 5 || !repo.OnlyCommitted(got["refs/heads/packed"]) {
		t.Errorf("got %v, want %v", got, want)
	}
}
