package programs_test

import (
	"slices"
	"strings"
	"testing"

	"ssg/engine/shell"
	"ssg/engine/shell/internal/programs"
)

func TestAnUnknownOptionHidesNoVerb(t *testing.T) {
	effects := func(words ...string) (found []shell.Effect) {
		facts, err := shell.Analyze(strings.Join(words, " "), inShop())
		if err != nil {
			t.Fatal(err)
		}
		for _, fact := range facts {
			if fact.Effect != "" && fact.Path == "" {
				found = append(found, fact.Effect)
			}
		}
		return found
	}
	commands := programs.Subcommands()
	for _, command := range []string{"git reset --hard", "git push --force", "git stash drop", "gh api -XDELETE user/keys/1", "sudo dropdb", "uv run alembic downgrade base", "pnpm prisma migrate reset"} {
		commands = append(commands, strings.Fields(command))
	}
	tried := 0
	for _, words := range commands {
		if effects(words...) == nil { // The row has a further test, as that of java has.
			continue
		}
		tried++
		for _, option := range []string{"--novel", "--novel=x", "--novel x", "--novel dev", "--novel a/b.c", "--novel x --other y"} {
			for at := 1; at <= len(words) && words[at-1][0] != '-' && (at == 1 || words[0] != "git"); at++ {
				if changed := slices.Insert(slices.Clone(words), at, option); effects(changed...) == nil {
					t.Errorf("%q has no effect", changed)
				}
			}
		}
	}
	if tried < len(commands)*95/100 {
		t.Errorf("only %d of %d subcommands have an effect", tried, len(commands))
	}
}
