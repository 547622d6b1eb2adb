package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ssg/engine/rules"
)

const originRules = `
rule any-delete {
  DENY write
  IF effect EQUALS "delete" AND path GLOB "gone*"
  MESSAGE "No."
}
rule committed-delete {
  ASK write
  IF effect EQUALS "delete" AND path GLOB "gone*" AND origin EQUALS "project-script"
  MESSAGE "Sure?"
}
rule secrets {
  DENY read
  IF path GLOB ".env"
  MESSAGE "No."
}
rule unknown {
  DENY write
  IF place EQUALS "unknown"
  MESSAGE "No."
}`

// scriptProject writes files, commits them if it is to have git, and then writes the edits.
func scriptProject(t *testing.T, withGit bool, files, edits map[string]string) func(line string) Call {
	t.Helper()
	home := t.TempDir()
	project, rulesDir := filepath.Join(home, "shop"), filepath.Join(home, "rules")
	write := func(dir string, files map[string]string) {
		for name, text := range files {
			if err := os.MkdirAll(dir, 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	write(rulesDir, map[string]string{"test.rules": originRules})
	write(project, files)
	for _, args := range []string{"init -q", "add -A", "-c user.name=dev -c user.email=dev@example.com commit -qm start"} {
		command := exec.Command("git", strings.Fields(args)...)
		command.Dir, command.Env = project, []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
		if withGit {
			if out, err := command.CombinedOutput(); err != nil {
				t.Fatalf("git %s: %v: %s", args, err, out)
			}
		}
	}
	write(project, edits)
	return func(line string) Call {
		call := shellCall(line)
		call.Dir, call.Project, call.Dirs.Home, call.RulesDir = project, project, home, rulesDir
		return call
	}
}

func TestTheOriginOfAScript(t *testing.T) {
	files := map[string]string{
		"kept.sh": "rm gone\n", "edited.sh": "true\n", "outer.sh": "sh new.sh\n", "crlf.sh": "rm gone\n",
		"package.json": `{"scripts": {"kept": "rm gone", "edited": "true", "fresh": "npm run kept"}}`,
		"Makefile":     "A = gone\nB = x\nkept:\n\trm $(A)\nedited:\n\trm $(B)\n",
		"justfile":     "kept:\n  rm gone\nedited:\n  true\n",
	}
	edits := map[string]string{
		"edited.sh": "rm gone\n", "new.sh": "rm gone\n", "wrapper.sh": "sh kept.sh\n", "crlf.sh": "rm gone\r\n",
		"package.json": `{"scripts": {"kept": "rm gone", "edited": "rm gone", "fresh": "npm run kept"}}`,
		"Makefile":     "A = gone\nB = gone\nkept:\n\trm $(A)\nedited:\n\trm $(B)\n",
		"justfile":     "kept:\n  rm gone\nedited:\n  rm gone\n",
		"loads.sh":     ". ./.env\nrm -rf $OUT\n", "loads.py": "for line in open('.env'):\n  use(line)\n",
		"prints.py": "text = open('.env').read()\nprint(text)\n", "lib.sh": "wipe() { rm gone; }\n",
	}
	withGit, without := scriptProject(t, true, files, edits), scriptProject(t, false, files, edits)
	var e Evaluator
	for want, calls := range map[rules.Verdict][]Call{
		rules.Ask: {
			withGit("sh kept.sh"), withGit("sh crlf.sh"), withGit("sh wrapper.sh"), withGit("npm run kept"), withGit("make kept"), withGit("just kept"),
			without("sh new.sh"), without("make edited"),
		},
		rules.Block: {
			withGit("sh edited.sh"), withGit("sh new.sh"), withGit("sh outer.sh"), withGit("npm run edited"), withGit("make edited"), withGit("just edited"),
			withGit("sed -i s/a/b/ kept.sh; sh kept.sh"), without("echo 'rm gone' > kept.sh; sh kept.sh"), withGit(". ./lib.sh; wipe"), withGit("python prints.py"),
		},
		rules.Allow: {withGit("sh loads.sh"), withGit("python loads.py"), withGit(". ./lib.sh")},
	} {
		for _, call := range calls {
			if got := e.Evaluate(call); got.Verdict != want {
				t.Errorf("%s: got %s (%s), want %s", call.Input["command"], got.Verdict, got.Reason, want)
			}
		}
	}

	call := withGit("npm run fresh")
	call.Explain = true
	const chain = "npm run fresh > kept > rm gone"
	if got := e.Evaluate(call); !strings.Contains(got.Reason, chain) || !slices.ContainsFunc(got.Steps, func(step Step) bool {
		return step.Facts["origin"] == rules.OriginProjectScript && step.Facts["chain"] == chain
	}) {
		t.Errorf("the chain is missing from %+v", got)
	}
}

func TestAnOrdinaryScriptCostsNoLookAtGit(t *testing.T) {
	call := scriptProject(t, true, map[string]string{"package.json": `{"scripts": {"test": "rm -rf coverage && vitest run > out.log; date > ~/log"}}`}, nil)("npm test")
	var e Evaluator
	p := e.policyOf(call)
	list, err := actionsOf(p, call, thisMachine)
	if err != nil {
		t.Fatal(err)
	}
	judgement, err := p.Judge(list.actions)
	if err != nil {
		t.Fatal(err)
	}
	if changes := list.decision(judgement).Changes; !changes.Tree || len(changes.Paths) != 1 || filepath.Base(changes.Paths[0]) != "log" {
		t.Errorf("got %+v, want the tree and only the file outside it", changes)
	}
	if list.committed != nil {
		t.Errorf("git was asked for %v", list.committed)
	}
}
