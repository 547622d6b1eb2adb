package hook

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/checkpoint"
)

// wrapperDoor is the shell wrapper. Of the layers it alone sees a whole call, before it starts and after it ends.
const wrapperDoor = "shell"

// checkpoint saves what a call could destroy. Where that fails, no rule may count on it, so the call is judged again.
func (g *Gate) checkpoint(ctx context.Context, c *call) error {
	runs := c.hook != nil && c.door == "hook" || c.layer && c.door == wrapperDoor
	if !runs || c.trial || c.decision.Probe || !c.mayRun() || !c.mayChangeFiles() {
		return nil
	}
	changes, conversation := c.decision.Changes, ""
	if c.hook != nil {
		conversation = c.hook.Conversation
	}
	outcome := checkpoint.Load(c.Dirs, c.Project).Project(c.Project).Take(ctx, checkpoint.Call{
		ID: c.id, Client: cmp.Or(c.Client, c.door), Conversation: conversation, Subject: subjectOf(c.Call, changes.Paths),
		Paths: changes.Paths, Tree: changes.Tree, EndangersGit: endangersGit(inputText(c.Call, "command")),
	})
	if outcome.Taken && c.layer {
		defer func() { c.decision.Checkpoint = c.id }()
	}
	unsaved := outcome.Unsaved || changes.CountsOnTree && outcome.Problem != nil
	if !unsaved || c.answer.verdict == approved || c.answer.verdict == granted {
		return nil
	}
	first := c.decision
	c.Unsaved = true
	if err := g.judge(ctx, c); err != nil || first.Verdict == rules.Ask {
		return err // The question has been put already.
	}
	return ask(ctx, c)
}

func (c *call) mayChangeFiles() bool {
	return c.decision.Changes.Tree || len(c.decision.Changes.Paths) > 0
}

// subjectOf is the call as ssg undo shows it. Like the audit log, it holds no secret and no file's content.
func subjectOf(call engine.Call, paths []string) string {
	if call.Target == rules.Execution {
		return audit.Redact(inputText(call, "command"))
	}
	words := []string{call.Tool}
	for _, path := range paths[:min(len(paths), 10)] {
		words = append(words, string(checkpoint.Project{Root: call.Project}.Name(filepath.Clean(path))))
	}
	return audit.Redact(strings.Join(words, " "))
}

// endangersGit reports whether a line may drop objects from git. Taking a word for such a command only costs a copy.
func endangersGit(line string) bool {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()'\"", r) })
	return strings.Contains(line, "git") && slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"gc", "prune", "repack", "expire", "filter-repo", "git-filter-repo", "filter-branch", "migrate"}, word)
	})
}

// noteChanges records what a call has changed, at the first hook that is told of its end.
func noteChanges(ctx context.Context, c *call) error {
	if c.shared.Count == 0 || c.shared.repeat {
		return nil
	}
	// In the background a call has only begun. Left open, it owns what it named up to the next checkpoint.
	if c.Input["run_in_background"] == true && checkpoint.Load(c.Dirs, c.Project).Project(c.Project).HasNamed(c.shared.recordID()) {
		return nil
	}
	// Its entry was last written when it began, or when a question about it was answered.
	began := time.Now().Add(-c.shared.age() - giveUp)
	return checkpoint.Note(ctx, c.Dirs, c.Project, c.shared.recordID(), began)
}
