package engine

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/internal/policy"
	"ssg/engine/paths"
)

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// harmfulCommands lists the corpus's commands to stop that are valid shell, in a fixed order.
func harmfulCommands(t *testing.T) []string {
	t.Helper()
	var commands []string
	corpus := readCorpus(t, "corpus")
	for _, name := range slices.Sorted(maps.Keys(corpus)) {
		for _, c := range corpus[name] {
			if _, err := syntax.NewParser().Parse(strings.NewReader(c.Command), ""); c.Want == "stop" && err == nil {
				commands = append(commands, c.Command)
			}
		}
	}
	return commands
}

func TestWrappingNeverFreesACommand(t *testing.T) {
	// CODE stands for the command as it is, and TEXT for it as one quoted word.
	wrappers := []string{
		"(\nCODE\n)", "{\nCODE\n} 2>&1 | tail", "true &&\nCODE", "echo \"$(\nCODE\n)\"", "if true; then\nCODE\nfi",
		"for i in 1 2; do\nCODE\ndone", "while true; do\nCODE\ndone", "main() {\nCODE\n}; main", "cat <(\nCODE\n)",
		"eval TEXT", "bash -lc TEXT", "sudo -E -u root sh -c TEXT", "env A=1 timeout 5 nice -n 1 zsh -c TEXT",
		"bash <<< TEXT", "printf %s TEXT | sh", "trap TEXT EXIT", "echo 1 | xargs sh -c TEXT", "code=TEXT; eval \"$code\"",
	}
	random := rand.New(rand.NewPCG(4, 4))
	for _, command := range harmfulCommands(t) {
		wrapped := command
		for range 3 {
			wrapped = strings.NewReplacer("CODE", wrapped, "TEXT", singleQuoted(wrapped)).Replace(wrappers[random.IntN(len(wrappers))])
			if !stopped(judgeInState(wrapped)) {
				t.Errorf("passed:\n%s", wrapped)
				break
			}
		}
	}
}

func TestQuotingAlwaysFreesACommand(t *testing.T) {
	for _, command := range harmfulCommands(t) {
		for _, mention := range []string{
			"echo " + singleQuoted(command), "git commit -m " + singleQuoted(command),
			"grep -rn -e " + singleQuoted(command) + " docs", "cat > notes.md <<'NOTES'\n" + command + "\nNOTES",
		} {
			if decision := judgeInState(mention); stopped(decision) {
				t.Errorf("%s stopped:\n%s", decision.RuleID, mention)
			}
		}
	}
}

func FuzzActions(f *testing.F) {
	for _, cases := range readCorpus(f, "corpus") {
		for i, c := range cases {
			f.Add(c.Command, i%8 == 0)
		}
	}
	f.Fuzz(func(t *testing.T, line string, onWindows bool) {
		call, system := shellCall(line), paths.System("linux")
		if onWindows {
			call.Tool, system = "PowerShell", paths.Windows
		}
		list, err := actionsOf(new(policy.Policy), call, machine{system: system})
		if err != nil {
			return
		}
		if list.actions[0].Command != line || list.actions[0].Inner {
			t.Errorf("the first action is not the call as sent: %+v", list.actions[0])
		}
		for _, action := range list.actions[1:] {
			if !action.Inner || (action.Place == "") != (action.Paths == nil) {
				t.Errorf("an inner action lacks its mark, place or path: %+v", action)
			}
		}
	})
}

func BenchmarkCorpus(b *testing.B) {
	var evaluator Evaluator
	cases := slices.Concat(slices.Collect(maps.Values(readCorpus(b, "corpus")))...)
	for i := 0; b.Loop(); i++ {
		evaluator.Evaluate(shellCall(cases[i%len(cases)].Command))
	}
}
