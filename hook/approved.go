package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/filelock"
	"ssg/internal/locate"
)

const (
	approvedFile = "approved.v1"
	// approvedFor has to cover the wait for the user's answer. A client does not tell a hook of a refusal.
	approvedFor = 10 * time.Minute
	maxApproved = 200
)

// approvedAction is the hook's note to the layers of an action that the user was asked about, or has allowed.
type approvedAction struct {
	Call    digest       `json:"call"`
	Until   time.Time    `json:"until"`
	Level   engine.Level `json:"level"`
	Target  rules.Target `json:"target"`
	Effect  string       `json:"effect,omitempty"`
	Path    string       `json:"path,omitempty"`
	Command string       `json:"command,omitempty"` // As bare leaves it.
}

func approvedPath(dirs locate.Dirs) string { return filepath.Join(dirs.RunDir(), approvedFile) }

// withApproved hands the notes that still hold to use, and keeps those that it returns.
func withApproved(dirs locate.Dirs, use func([]approvedAction) []approvedAction) {
	path := approvedPath(dirs)
	unlock, err := filelock.Take(path, bookkeepingWait)
	if err != nil {
		return // Without a note, the layers decide by the rules alone.
	}
	defer unlock()
	var notes []approvedAction
	before, _ := os.ReadFile(path)
	_ = json.Unmarshal(before, &notes)
	notes = use(slices.DeleteFunc(notes, func(note approvedAction) bool { return time.Until(note.Until) < 0 }))
	if after := jsonLine(notes[max(0, len(notes)-maxApproved):]); string(after) != string(before) {
		_ = os.WriteFile(path, after, 0o600)
	}
}

// tellLayers leaves the notes for a call that may now run because of a person's or a rule's exception.
func (g *Gate) tellLayers(_ context.Context, c *call) error {
	d := c.decision
	excepted := len(d.Deciding) > 0 || byRule(d) && (d.Verdict == rules.Allow || d.Verdict == rules.Ask)
	if c.hook == nil || !excepted || !c.mayRun() || c.rewrites() || c.shared.repeat {
		return nil
	}
	if _, err := os.Stat(c.Dirs.Hooks); err != nil {
		return nil
	}
	explained := c.Call
	explained.Explain = true
	d = g.Evaluator.Evaluate(explained)
	withApproved(c.Dirs, func(notes []approvedAction) []approvedAction {
		for _, step := range append(d.Steps, d.Deciding...) {
			if step.RuleID != "" && step.Verdict.Decides() {
				notes = append(notes, approvedAction{
					c.hook.callKey(), time.Now().Add(approvedFor), step.Level, step.Target, step.Effect, step.Path, bare(step.Command),
				})
			}
		}
		return notes
	})
	return nil
}

// withdrawNotes ends the notes of a call that has finished.
func withdrawNotes(_ context.Context, c *call) error {
	if _, err := os.Stat(approvedPath(c.Dirs)); err == nil && c.Input["run_in_background"] != true {
		withApproved(c.Dirs, func(notes []approvedAction) []approvedAction {
			return slices.DeleteFunc(notes, func(note approvedAction) bool { return note.Call == c.hook.callKey() })
		})
	}
	return nil
}

// isApproved reports whether notes cover every action that a decision stops.
func (g *Gate) isApproved(dirs locate.Dirs, d engine.Decision, opener string) (approved bool) {
	if _, err := os.Stat(approvedPath(dirs)); err != nil || len(d.Deciding) == 0 {
		return false
	}
	withApproved(dirs, func(notes []approvedAction) []approvedAction {
		approved = !slices.ContainsFunc(d.Deciding, func(stop engine.Step) bool {
			return stop.Verdict.Stops() && !slices.ContainsFunc(notes, func(note approvedAction) bool { return g.covers(note, stop, opener) })
		})
		return notes
	})
	return approved
}

func (g *Gate) covers(note approvedAction, stop engine.Step, opener string) bool {
	if stop.Level == engine.SystemLevel && note.Level != engine.SystemLevel {
		return false
	}
	switch {
	case stop.Command != "" && note.Command == bare(stop.Command) && (note.Path == stop.Path || stop.Path == ""):
		return true
	// Only the shell knew what these words stand for, so it counts that a shell was really given them.
	case expands(note.Command) && !filepath.IsAbs(note.Path) && (note.Path == "") == (stop.Path == ""):
		return programOf(note.Command) == cmp.Or(opener, programOf(stop.Command)) &&
			(stop.Effect == "" && note.Target == stop.Target || stop.Effect == note.Effect) && g.seen.ran(note.Command)
	case note.Path == "" || stop.Path == "":
		return false
	case (note.Target == rules.Read) != (stop.Target == rules.Read) && note.Effect != "move":
		return false
	}
	path := filepath.FromSlash(stop.Path)
	for whole := note.Effect != "overwrite" && note.Effect != "append"; ; path = filepath.Dir(path) {
		if matched, _ := doublestar.Match(note.Path, filepath.ToSlash(path)); matched || note.Path == filepath.ToSlash(path) {
			return true
		}
		if !whole || path == filepath.Dir(path) {
			return false
		}
	}
}

func programOf(command string) string {
	program, _, _ := strings.Cut(command, " ")
	return filepath.Base(program)
}

func expands(text string) bool { return strings.ContainsAny(text, "$`") }

// bare makes a command comparable, however often a client has quoted it, and fit to be stored.
func bare(command string) string {
	return audit.Redact(strings.Join(strings.Fields(strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(command)), " "))
}
