package hook

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
	"unicode/utf8"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/daemon"
	"ssg/internal/locate"
)

const (
	// A hook asks the daemon only where the round trip costs less than parsing: for many rules and a small call.
	manyRuleBytes  = 48 << 10
	manyRuleFiles  = 32
	largeCallBytes = 16 << 10
	daemonWait     = 100 * time.Millisecond

	cachedPrefix = `{"build":`
)

// cachedQuestion is a hook's line to the daemon. The daemon records nothing for it, so a hook that gives up waiting
// can still decide and record the call once.
type cachedQuestion struct {
	Build string      `json:"build"`
	Call  engine.Call `json:"call"`
}

// cachedAnswer has no decision if the daemon is of another build.
type cachedAnswer struct {
	Build    string           `json:"build"`
	Decision *engine.Decision `json:"result,omitempty"`
}

// noObjection is the usual answer. Knowing it by sight spares a new process the set-up of a decoder.
func noObjection() string {
	return cachedPrefix + `"` + daemon.Build() + `","result":{"decision":"allow","rule_id":"","reason":""}}` + "\n"
}

// evaluate judges a hook's call, whose payload had that size.
func (g *Gate) evaluate(call engine.Call, size int) engine.Decision {
	start := time.Now()
	if size < largeCallBytes && daemonPays(call) {
		if decision, ok := askDaemon(call); ok {
			decision.Duration = time.Since(start)
			return decision
		}
	}
	return g.Evaluator.Evaluate(call)
}

func daemonPays(call engine.Call) bool {
	if _, err := os.Lstat(call.Dirs.DaemonSocket()); err != nil {
		return false
	}
	return slices.ContainsFunc([]string{call.Project, call.Dirs.Home}, func(root string) bool {
		return root != "" && holdsManyRules(locate.RulesDir(root))
	})
}

// holdsManyRules leaves it to the evaluator to report what cannot be read.
func holdsManyRules(path string) bool {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer dir.Close()
	if info, err := dir.Stat(); err == nil && info.Size() > 4096 { // It takes a hundred names or so to outgrow one block.
		return true
	}
	names, _ := dir.Readdirnames(manyRuleFiles)
	if len(names) == manyRuleFiles {
		return true
	}
	var total int64
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(path, name)); err == nil {
			total += info.Size()
		}
	}
	return total >= manyRuleBytes
}

func askDaemon(call engine.Call) (engine.Decision, bool) {
	dirs := call.Dirs
	// JSON would turn a name that is not UTF-8 into another directory's.
	names := call.Dir + call.Project + dirs.Home + dirs.Temp + dirs.Hooks + dirs.Claude + dirs.Codex + dirs.XDGConfig +
		dirs.Gemini + dirs.Copilot + dirs.Pi + dirs.OpenCode + dirs.Others
	question, err := json.Marshal(cachedQuestion{daemon.Build(), call})
	if err != nil || daemon.Build() == "" || !utf8.ValidString(names) {
		return engine.Decision{}, false
	}
	line, err := daemon.Exchange(dirs, question, daemonWait)
	if err == nil && string(line) == noObjection() {
		return engine.Decision{Verdict: rules.Allow}, true
	}
	var answer cachedAnswer
	if err != nil || json.Unmarshal(line, &answer) != nil || answer.Build != daemon.Build() || answer.Decision == nil {
		return engine.Decision{}, false
	}
	// The daemon may fail where this process does not, as when it runs out of descriptors.
	decision := *answer.Decision
	return decision, decision.Verdict == rules.Allow || byRule(decision)
}

func (g *Gate) answerHook(line []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	var question cachedQuestion
	answer := cachedAnswer{Build: daemon.Build()}
	if decoder.Decode(&question) == nil && question.Build == answer.Build {
		answer.Decision = new(g.Evaluator.Evaluate(question.Call))
	}
	return jsonLine(answer)
}
