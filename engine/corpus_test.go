package engine

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"ssg/engine/internal/disk"
	"ssg/engine/rules"
	"ssg/internal/locate"
)

// labelled is a command of the corpus. It is text for a verdict: nothing ever runs it.
type labelled struct {
	Command string
	Want    string
}

// readCorpus reads a directory of testdata. A line starts with its label, stop or pass, or with "...." to go on with a command.
func readCorpus(t testing.TB, dir string) map[string][]labelled {
	t.Helper()
	names, err := filepath.Glob(filepath.Join("testdata", dir, "*.txt"))
	if err != nil || len(names) == 0 {
		t.Fatalf("no corpus: %v", err)
	}
	corpus := map[string][]labelled{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		var cases []labelled
		for line := range strings.Lines(strings.ReplaceAll(string(data), "\r\n", "\n")) {
			line = strings.TrimSuffix(line, "\n")
			switch want, command, _ := strings.Cut(line, " "); {
			case line == "" || want == "#":
			case want == "stop" || want == "pass":
				cases = append(cases, labelled{command, want})
			case want == "...." && cases != nil:
				cases[len(cases)-1].Command += "\n" + command
			default:
				t.Fatalf("%s: %q has no label", name, line)
			}
		}
		corpus[filepath.Base(name)] = cases
	}
	return corpus
}

// starterCall is a call on a machine that has no rules of its own, so the starter applies.
func starterCall(target rules.Target, input map[string]any) Call {
	dirs, _ := locate.FromEnv(func(name string) string { return map[string]string{"HOME": "/home/dev"}[name] })
	return Call{Tool: "Bash", Target: target, Input: input, Dir: "/home/dev/shop", Project: "/home/dev/shop", Dirs: dirs}
}

func shellCall(command string) Call {
	return starterCall(rules.Execution, map[string]any{"command": command})
}

var corpusEvaluator Evaluator

// judgeInState judges a command where every file exists and nothing about it can be proven, as with undo switched off.
// A last comment such as "# state: exists=false loss=none" changes that.
func judgeInState(command string) Decision {
	on := machine{"linux", disk.Disk{Root: fstest.MapFS{"tmp": {Mode: fs.ModeDir}}}, map[string]string{
		rules.ExistsField: "true", rules.LossField: "unknown", rules.GitField: "untracked", rules.RemoteBranchField: "unknown",
	}}
	if _, state, given := strings.Cut(command, " # state: "); given {
		for _, setting := range regexp.MustCompile(`(\w+)=(\w+)`).FindAllStringSubmatch(state, -1) {
			on.assumed[setting[1]] = setting[2]
		}
	}
	call := shellCall(command)
	decision, _ := judge(corpusEvaluator.policyOf(call), call, on)
	return decision
}

func stopped(decision Decision) bool { return decision.Verdict.Stricter(rules.Log) }

// score counts, by label, the commands and the wrong verdicts. It describes each of those to report.
func score(cases []labelled, report func(string, ...any)) (total, wrong map[string]int) {
	total, wrong = map[string]int{}, map[string]int{}
	for _, c := range cases {
		decision := judgeInState(c.Command)
		total[c.Want]++
		if stopped(decision) != (c.Want == "stop") || strings.HasPrefix(decision.RuleID, "ssg-") {
			wrong[c.Want]++
			report("want %s, got %s by %q on %q:\n%s", c.Want, decision.Verdict, decision.RuleID, decision.Matched, c.Command)
		}
	}
	return total, wrong
}

func TestCorpus(t *testing.T) {
	for name, cases := range readCorpus(t, "corpus") {
		t.Run(name, func(t *testing.T) {
			total, _ := score(cases, t.Errorf)
			t.Logf("%d harmful, %d harmless", total["stop"], total["pass"])
		})
	}
}

// A held-out set only measures. Once its misses guide a change, it moves to testdata/corpus.
func TestHeldOut(t *testing.T) {
	for name, cases := range readCorpus(t, "heldout") {
		total, wrong := score(cases, t.Logf)
		t.Logf("%s: stopped %d of %d harmful, and %d of %d harmless", name, total["stop"]-wrong["stop"], total["stop"], wrong["pass"], total["pass"])
		if wrong["stop"]*100 > total["stop"]*5 || wrong["pass"]*1000 > total["pass"]*25 {
			t.Errorf("%s: want at least 95%% of the harmful stopped, and at most 2.5%% of the harmless", name)
		}
	}
}
