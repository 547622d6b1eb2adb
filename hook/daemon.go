package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/daemon"
	"ssg/internal/jsonline"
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

	// What a decision leaves out of its JSON.
	Level    engine.Level   `json:"level,omitempty"`
	Deciding []engine.Step  `json:"deciding,omitempty"`
	Policy   string         `json:"policy,omitempty"`
	Changes  engine.Changes `json:"changes"`
}

// Answer is the daemon's handler: one request line in, one result line out, the decision recorded.
func (g *Gate) Answer(line []byte) (answer []byte) {
	if bytes.HasPrefix(line, []byte(cachedPrefix)) {
		return g.answerHook(line)
	}
	c := g.decide(context.Background(), g.requestCall(false), func(ctx context.Context, c *call) error {
		request, err := parseRequest(line)
		return cmp.Or(err, request.decode(ctx, c))
	})
	return jsonLine(ResultOf(c.told()))
}

func daemonPays(call engine.Call) bool {
	if _, err := os.Lstat(call.Dirs.DaemonSocket()); err != nil {
		return false
	}
	// The socket is the user's, so its answer cannot stand for an administrator's rules.
	if _, err := os.Lstat(locate.SystemDir()); err == nil {
		return false
	}
	return slices.ContainsFunc([]string{call.Project, call.Dirs.Home}, func(root string) bool {
		if root == "" {
			return false
		}
		packs := filepath.Join(root, locate.DataDirName, locate.PacksDirName)
		names, _ := os.ReadDir(packs) // The evaluator reports what cannot be read.
		return holdsManyRules(locate.RulesDir(root)) || slices.ContainsFunc(names, func(pack os.DirEntry) bool { return holdsManyRules(filepath.Join(packs, pack.Name())) })
	})
}

// holdsManyRules leaves it to the evaluator to report what cannot be read.
func holdsManyRules(path string) bool {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer dir.Close()
	files, _ := dir.ReadDir(manyRuleFiles)
	var total int64
	for i := 0; i < len(files) && len(files) < manyRuleFiles; i++ {
		if info, err := files[i].Info(); err == nil {
			total += info.Size()
		}
	}
	return len(files) == manyRuleFiles || total >= manyRuleBytes
}

// evaluate has the rules decide. A daemon that has them loaded gives the same decision sooner.
func (g *Gate) evaluate(c *call) engine.Decision {
	if c.useDaemon && daemonPays(c.Call) {
		if decision, ok := c.askAt(c.Dirs.DaemonSocket(), daemonWait); ok {
			return decision
		}
	}
	decision := g.Evaluator.Evaluate(c.Call)
	if decision.RuleID == engine.BrokenRulesID && c.supervisor != "" { // It keeps the last good rules.
		if kept, ok := c.askAt(c.supervisor, bookkeepingWait); ok {
			return kept
		}
	}
	return decision
}

// askAt reports false wherever this process had better judge for itself.
func (c *call) askAt(socket string, wait time.Duration) (engine.Decision, bool) {
	start := time.Now()
	question, err := json.Marshal(cachedQuestion{daemon.Build(), c.Call})
	// JSON has spelt a name that is not UTF-8 as another directory's.
	if err != nil || daemon.Build() == "" || bytes.Contains(question, []byte(`\ufffd`)) {
		return engine.Decision{}, false
	}
	line, err := daemon.ExchangeAt(socket, question, wait)
	var answer cachedAnswer
	if err != nil || json.Unmarshal(line, &answer) != nil || answer.Build != daemon.Build() || answer.Decision == nil {
		return engine.Decision{}, false
	}
	d := *answer.Decision
	d.Level, d.Deciding, d.Policy, d.Changes, d.Duration = answer.Level, answer.Deciding, answer.Policy, answer.Changes, time.Since(start)
	// The daemon may fail where this process does not, as when it runs out of descriptors.
	return d, d.Verdict == rules.Allow || byRule(d)
}

// answerHook does the judge step of a hook's pipeline.
func (g *Gate) answerHook(line []byte) []byte {
	var question cachedQuestion
	if jsonline.Decode(line, &question) != nil || question.Build != daemon.Build() {
		return jsonLine(cachedAnswer{Build: daemon.Build()})
	}
	d := g.Evaluator.Evaluate(question.Call)
	return jsonLine(cachedAnswer{daemon.Build(), &d, d.Level, d.Deciding, d.Policy, d.Changes})
}
