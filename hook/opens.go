package hook

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/internal/locate"
)

const (
	// Looking whether the rules have changed costs more than the rest of an open, so a run of opens shares one look.
	screenLife = 50 * time.Millisecond
	// Following the links to all guarded files takes a hundred system calls more, and they hardly ever change.
	linksLife = time.Second
	// While a program such as git rewrites the rules, a look may catch them half written and must not be shared.
	rewriteTime = time.Second
	// maxCleared bounds a screen's memory to a few megabytes.
	maxCleared = 20000
)

// Open is one file operation that a layer has seen.
type Open struct {
	Path    string // Absolute. A use through a link comes twice: resolved, and as the program spelt it.
	Write   bool
	Program string // The path of the executable.
	Trial   bool   // The process only asks. A trial passes if no rule matches, and is not recorded.

	Operation string // One of rules.Operations. Empty stands for an open.
	To        string // The new name of a rename or a link.
	Creates   bool   // To, or else Path, does not exist yet.
	New       bool   // Path is a directory that was made during the run.
}

// Opens decides what the processes do that were started in one workspace. It is safe for concurrent use.
type Opens struct {
	gate             *Gate
	layer, workspace string
	ownBinary        string
	current          atomic.Pointer[timedScreen]
}

// timedScreen is how to screen for a while. Without a screen, each operation takes its own look at the rules.
type timedScreen struct {
	screen *knowingScreen
	until  time.Time
	made   time.Time
}

// knowingScreen remembers the opens that it has cleared, because a build opens the same headers over and over.
type knowingScreen struct {
	engine.Screen
	project string
	broken  bool
	cleared sync.Map // Of engine.Use.
	count   atomic.Int64
}

func (g *Gate) newScreen(dirs locate.Dirs, project string) *knowingScreen {
	screen, err := g.Evaluator.Screen(engine.Call{Dirs: dirs, Project: project})
	return &knowingScreen{Screen: screen, project: project, broken: err != nil}
}

func (s *knowingScreen) decide(use engine.Use) engine.Decision {
	if s.broken {
		return engine.Decision{Verdict: rules.Block, RuleID: engine.BrokenRulesID}
	}
	if _, known := s.cleared.Load(use); !known {
		if !s.ClearsUse(use) {
			return s.Evaluate(use.Call())
		}
		if use.Operation == "open" && s.count.Add(1) <= maxCleared {
			s.cleared.Store(use, nil)
		}
	}
	return engine.Decision{Verdict: rules.Allow}
}

// Opens starts to decide for a layer.
func (g *Gate) Opens(layer, workspace string) *Opens {
	binary, _ := os.Executable() // Without it, ssg is judged like any program.
	return &Opens{gate: g, layer: layer, workspace: workspace, ownBinary: binary}
}

// Permit decides a file operation and records it if a rule matched. An ask passes, because a layer cannot prompt.
func (o *Opens) Permit(open Open) bool {
	inDataDir := strings.Contains(open.Path+"/"+open.To, "/"+locate.DataDirName+"/")
	if (inDataDir || !open.Write) && o.ownBinary != "" && open.Program == o.ownBinary {
		return true // No rule may keep a hook from its rules and its log, or a checkpoint from a secret.
	}
	open.Program = filepath.Base(cmp.Or(open.Program, o.layer))
	use, matched := o.gate.weigh(o.screen(), o.gate.Dirs, open)
	passes := !matched || !open.Trial && o.passes(use.Call())
	if passes && inDataDir && open.Write && !strings.Contains(open.Path, pythonCache) {
		o.current.Store(&timedScreen{until: time.Now().Add(rewriteTime)})
	}
	return passes
}

// Start decides a program that a process in dir is about to become, and records it if a rule matched.
func (o *Opens) Start(argv []string, dir string) bool {
	started := startOf(argv)
	started.Dir = dir
	o.gate.seen.noteStart(argv)
	screen := o.screen()
	return !screen.broken && screen.Evaluate(started).Verdict == rules.Allow || o.passes(started)
}

func (o *Opens) passes(sent engine.Call) bool {
	sent.Dirs = o.gate.Dirs
	c := call{Call: sent, door: o.layer, layer: true, workspace: o.workspace}
	return !o.gate.decide(context.Background(), c, func(context.Context, *call) error { return nil }).decision.Verdict.Stops()
}

func (o *Opens) screen() *knowingScreen {
	last := o.current.Load()
	holds := last != nil && time.Until(last.until) > 0
	if holds && last.screen != nil {
		return last.screen
	}
	next := timedScreen{until: time.Now().Add(screenLife), made: time.Now()}
	project := o.gate.Dirs.Project(o.workspace)
	usable := last != nil && last.screen != nil && !last.screen.broken
	if usable && time.Since(last.made) < linksLife && last.screen.project == project && o.gate.Evaluator.Current(last.screen.Screen) {
		next.screen, next.made = last.screen, last.made
	} else if next.screen = o.gate.newScreen(o.gate.Dirs, project); usable && !next.screen.broken && last.screen.Same(next.screen.Screen) {
		next.screen = last.screen
	}
	if !holds {
		o.current.CompareAndSwap(last, &next)
	}
	return next.screen
}

// pythonCache is where Python tries, at every start, to save ssg's own hook as bytecode. The hook removes it again.
const pythonCache = "/hooks/python/__pycache__"

// cachesPythonHook picks out that attempt. It is denied and Python does without, which is no news to the user.
func cachesPythonHook(call engine.Call) bool {
	return call.Target == rules.Write && strings.HasPrefix(call.Opener, "python") &&
		strings.Contains(inputText(call, "path"), pythonCache+"/sitecustomize.")
}
