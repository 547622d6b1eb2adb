package hook

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/clients"
)

// supervisorDoor is the layer whose operations come narrowed already.
const supervisorDoor = "seccomp"

// judgeLayer is the judge step for what a layer sends.
func (g *Gate) judgeLayer(c *call) {
	if c.Opener != "" && c.door != supervisorDoor && !g.narrow(c) {
		c.decision = engine.Decision{Verdict: rules.Allow}
		return
	}
	c.decision = g.evaluate(c)
	// The runtime hooks judge a command as a call, as the shell wrapper does. It is a started program too.
	if (c.door == "node" || c.door == "python") && c.Target == rules.Execution && !c.decision.Verdict.Stops() {
		started := c.Call
		started.Origin = rules.OriginExec
		if d := g.Evaluator.Evaluate(started); d.Verdict.Stricter(c.decision.Verdict) {
			c.Call, c.decision = started, d
		}
	}
	if c.decision.Verdict.Stops() && g.isApproved(c.Dirs, c.decision, c.Opener) {
		c.decision.Verdict, c.answer.ending = rules.Allow, letThrough
		c.decision.Reason = clients.Sentences(c.decision.Reason, "It was just approved or allowed in the client.")
	}
}

// narrow makes the call the one use of a file that decides its operation, and reports false if no rule is about any.
// It finds out what the supervisor would have: the other layers send a path as the program spelt it.
func (g *Gate) narrow(c *call) bool {
	path := inputText(c.Call, "path")
	info, err := os.Lstat(path)
	if cmp.Or(c.Operation, "open") == "open" || !filepath.IsAbs(path) {
		if c.Target == rules.Write && os.IsNotExist(err) {
			g.seen.noteMade(filepath.Clean(path), true)
		}
		return true
	}
	if os.IsNotExist(err) && !strings.HasPrefix(c.Operation, "link") || c.Operation == "rmdir" && len(namesIn(path, 1)) > 0 {
		return false // It fails by itself.
	}
	_, err = os.Lstat(cmp.Or(c.to, path))
	open := Open{Write: true, Program: c.Opener, Operation: c.Operation, Creates: os.IsNotExist(err), New: info != nil && info.IsDir()}
	screen := g.newScreen(c.Dirs, c.Project)
	if target, err := filepath.EvalSymlinks(path); err == nil && c.Operation == "truncate" {
		path = target
	}
	found := false
	for _, spell := range []func(string) string{withRealParent, filepath.Clean} {
		spelt := open.Path + open.To
		if open.Path = spell(path); c.to != "" {
			open.To = spell(c.to)
		}
		if spelt == open.Path+open.To {
			break
		}
		if use, matched := g.weigh(screen, c.Dirs, open); matched {
			sent := use.Call()
			sent.Dirs, sent.Project, sent.Dir = c.Dirs, c.Project, c.Dir
			if c.Call, found = sent, true; screen.decide(use).Verdict.Stops() {
				break
			}
		}
	}
	return found
}

// withRealParent follows the links on the way to a path's last element.
func withRealParent(path string) string {
	dir, base := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return filepath.Join(target, base)
	}
	return filepath.Clean(path)
}

// startOf is the call for a program that another one starts.
func startOf(argv []string) engine.Call {
	words := make([]string, len(argv))
	for i, word := range argv {
		if words[i] = word; word == "" || strings.ContainsAny(word, " \t\r\n'\"\\$`;&|<>(){}#~*?[!") || i == 0 && strings.Contains(word, "=") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return engine.Call{
		Tool: "shell", Target: rules.Execution, Origin: rules.OriginExec, Argv: argv,
		Input: map[string]any{"command": strings.Join(words, " ")},
	}
}
