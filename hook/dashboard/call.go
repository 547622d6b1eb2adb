package dashboard

import (
	"cmp"
	"slices"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook"
	"ssg/hook/audit"
	"ssg/internal/checkpoint"
	"ssg/internal/undo"
)

// pastCall is a recorded call, with what it changed and what can be done about it.
type pastCall struct {
	audit.Record
	Visit   visit
	Actions []engine.Step
	Named   []fileChange // The files of a call on several.

	Changed   []fileChange
	More      int // Changed files that are not listed.
	Refs      []undo.Ref
	Undone    bool
	Began     time.Time // Its checkpoint is older than its record.
	Exception *exception
}

// past knows the checkpoints of the projects on a page, and how much of them the page has room for.
type past struct {
	*server
	visit        visit
	files, bytes int // Of each call, and of each diff.
	histories    map[string]*undo.History
	Failure      error
}

func (s *server) newPast(v visit, files, bytes int) *past {
	return &past{server: s, visit: v, files: files, bytes: bytes, histories: map[string]*undo.History{}}
}

func (s *server) checkpoints(project string) checkpoint.Project {
	return checkpoint.Load(s.Gate.Dirs, project).Project(project)
}

func (p *past) history(project string) *undo.History {
	if p.histories[project] == nil {
		history, err := undo.Load(p.visit.ctx, p.checkpoints(project))
		p.histories[project], p.Failure = cmp.Or(history, &undo.History{}), cmp.Or(p.Failure, err)
	}
	return p.histories[project]
}

func (p *past) call(record audit.Record) pastCall {
	c := pastCall{Record: record, Visit: p.visit, Actions: actionsOf(record), Began: record.Time, Exception: p.exceptionFor(record)}
	for _, file := range record.Details().Files {
		named := fileChange{Verb: string(file.Target), Path: file.Path}
		if file.Delete {
			named.Verb = "delete"
		}
		c.Named = append(c.Named, named)
	}
	history := p.history(record.Project)
	saved, err := history.Find(record.ID)
	if err != nil {
		return c // It could change no file, or its checkpoint has expired.
	}
	c.Began = saved.Time
	entries, _ := history.List(p.visit.ctx, undo.Request{ID: saved.ID}) // The call was just found.
	for _, entry := range entries {
		files := entry.Files
		if leaves := slices.DeleteFunc(slices.Clone(files), func(file undo.ListedFile) bool { return file.Dir }); len(leaves) > 0 {
			files = leaves
		}
		c.Undone, c.Refs, c.More = entry.Undone, entry.Refs, max(0, len(files)-p.files)
		files = files[:len(files)-c.More]
		var names []checkpoint.Name
		for _, file := range files {
			names = append(names, file.Path)
		}
		diffs := history.Diffs(p.visit.ctx, saved, names, p.mayRead(record.Project))
		for _, file := range files {
			c.Changed = append(c.Changed, fileChange{Verb: file.Change, Path: short(p.visit.home, string(file.Path)), Diff: excerptOf(diffs[file.Path], p.bytes)})
		}
	}
	return c
}

// Arguments is those that the record keeps.
func (c pastCall) Arguments() excerpt { return argumentsOf(c.Details().Arguments) }

// UndoLink leads to the plan for taking back this call or, with onwards, its conversation from this call on.
func (c pastCall) UndoLink(onwards bool) string {
	if onwards {
		return c.Visit.To("/undo", "in", c.Project, "conversation", c.Conversation, "since", c.Began.Format(time.RFC3339Nano))
	}
	return c.Visit.To("/undo", "in", c.Project, "conversation", c.Conversation, "call", c.ID)
}

type detail struct {
	visit
	Call    pastCall
	Failure error
	// Now is the decision on the recorded call under today's rules. It is nil if the record cannot be judged as sent.
	Now *engine.Decision
}

func (s *server) detail(v visit) (any, error) {
	record, err := s.record(v.id)
	if err != nil {
		return nil, err
	}
	past := s.newPast(v, 300, maxShown)
	page := detail{visit: v, Call: past.call(record)}
	page.Failure = past.Failure
	isCall := record.Door != audit.AllowDoor && record.Door != audit.TurnDoor && record.RuleID != hook.FailureID
	if isCall && record.Cwd != "" && !record.Cut && !record.Redacted && record.Target != rules.Agent {
		call, _ := record.Call(s.Gate.Dirs)
		call.Explain = true
		page.Now = explained(s.Gate.Evaluator.Evaluate(call))
	}
	return page, nil
}

// explained drops the steps that would mislead. A command is judged once as it stands and once for each effect, and
// "No rule" must not stand beside its own block.
func explained(decision engine.Decision) *engine.Decision {
	subject := func(step engine.Step) [2]string {
		return [2]string{string(step.Target), cmp.Or(step.Path, step.Command)}
	}
	decided := map[[2]string]bool{}
	for _, step := range decision.Steps {
		decided[subject(step)] = decided[subject(step)] || step.RuleID != ""
	}
	decision.Steps = slices.DeleteFunc(decision.Steps, func(step engine.Step) bool { return step.RuleID == "" && decided[subject(step)] })
	decision.Steps = slices.CompactFunc(decision.Steps, func(a, b engine.Step) bool {
		return a.RuleID+b.RuleID == "" && a.Effect == b.Effect && subject(a) == subject(b)
	})
	return &decision
}
