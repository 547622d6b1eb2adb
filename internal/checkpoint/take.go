package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ssg/internal/filelock"
	"ssg/internal/locate"
)

// Limit is how long a call waits for its checkpoint.
const Limit = 2 * time.Second

// noteLimit is longer, since what is not noted cannot be undone, and so that a first checkpoint gets on on a busy machine.
const noteLimit = 5 * time.Second

// Call is what a checkpoint has to know of a tool call.
type Call struct {
	ID           string // Its id in the audit log.
	Client       string
	Conversation string
	Subject      string // The command or the path, without secrets.

	Paths []string // What it names to change: absolute, and perhaps globs.
	Tree  bool     // Whether it may change other files too.
	// EndangersGit says that it may destroy git's own copy of files.
	EndangersGit bool
}

// Outcome says how far a checkpoint got.
type Outcome struct {
	Taken bool // There was something to save, so the call should be followed by Note.
	// Unsaved says that something that the call names is not saved, although no option leaves it out.
	Unsaved bool
	// Problem is nil if the checkpoint is complete.
	Problem error
}

// Take saves what a call could destroy. It waits no longer than Limit, whatever the project's disk does.
func (p Project) Take(ctx context.Context, call Call) Outcome {
	if !p.Enabled || len(call.Paths) == 0 && (!call.Tree || !p.HasTree()) {
		return Outcome{}
	}
	// Copying stops earlier, which leaves the time to write down what was copied.
	copying, cancel := context.WithTimeout(ctx, Limit*4/5)
	defer cancel()
	done := make(chan Outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- Outcome{Unsaved: true, Problem: fmt.Errorf("internal error: %v", cause)}
			}
		}()
		before := Record{ID: call.ID, Client: call.Client, Conversation: call.Conversation, Subject: call.Subject, Tree: call.Tree && p.HasTree()}
		own := p // This goroutine may outlive the call of Take.
		_, outcome := own.take(copying, before, expand(copying, call.Paths), call.EndangersGit)
		done <- outcome
	}()
	outcome := Outcome{Unsaved: true, Problem: errors.New("it took over two seconds")}
	select {
	case outcome = <-done:
	case <-time.After(Limit):
	}
	p.at(p.Root).noteProblem(outcome.Problem, call.Tree)
	outcome.Taken = true
	return outcome
}

// take tries once more after making room, since nothing can be evicted while a checkpoint is under way.
func (p *Project) take(ctx context.Context, before Record, named []string, endangersGit bool) (Record, Outcome) {
	before.Event, before.Named = Before, p.names(named)
	for final := false; ; final = true {
		saver := &saver{Store: p.Store, ctx: ctx, room: &room{store: p.Store}, final: final}
		record, err := p.record(saver, before, named, endangersGit)
		if !final && (len(saver.crowded) > 0 || saver.room.full) && p.evict(ctx, p.dir, saver.crowded) == nil {
			continue
		}
		p.tidyIfDue(ctx, saver.room.last, 25*time.Hour) // The hook after a call has the first turn.
		outcome := Outcome{Unsaved: err != nil || saver.missed || record.Partial && len(named) > 0, Problem: cmp.Or(err, saver.firstErr)}
		switch {
		case outcome.Problem != nil:
		case record.Partial:
			outcome.Problem = errors.New("the project could not be walked in two seconds")
		case saver.unsaved > 0:
			outcome.Problem = fmt.Errorf("later calls go on with the files that are not saved yet (%d)", saver.unsaved)
		case saver.missed:
			outcome.Problem = errors.New("a file that the call named could not be saved")
		}
		return record, outcome
	}
}

// record saves the named paths and the tree, and logs them.
func (p *Project) record(saver *saver, before Record, named []string, endangersGit bool) (Record, error) {
	leave, err := p.enter(saver.ctx, filelock.Shared)
	if err != nil {
		return before, err
	}
	defer leave()
	defer saver.room.close()
	if err := p.settle(saver.room); err != nil {
		return before, err
	}
	if last, ok := p.awaited("", time.Time{}); ok && last.ID != before.ID && len(last.Named) > 0 {
		seen := Record{Event: Seen, ID: last.ID, Changed: p.changedSince(saver.ctx, last)}
		seen.Tree = !before.Tree && slices.ContainsFunc(last.Files, func(file Entry) bool { return last.Tree && file.Kind == Unknown })
		if _, err := p.log(saver, seen, nil, false); err != nil {
			return before, err
		}
	}
	// A first walk may be cut off, and must not take the call's record with it.
	if before.Tree && !before.Undo && (stampAt(p.file("manifest")) == 0 || stampAt(p.file("problem")) != 0) {
		if err := p.recordNamed(saver, before, named); err != nil {
			return before, err
		}
	}
	var files snapshot
	if before.Undo { // It names each path that it changes.
		files, named = p.surveyExactly(named), nil
	} else {
		files = p.survey(saver.ctx, named, before.Tree, nil)
		files.addMissingParents()
	}
	files.fill(saver)
	before.Files = p.entries(files)
	return p.log(saver, before, named, endangersGit)
}

func (p Project) recordNamed(tree *saver, before Record, named []string) error {
	named = slices.DeleteFunc(slices.Clone(named), func(path string) bool { return Within(p.Root, path) })
	files := p.survey(tree.ctx, named, false, nil)
	files.fill(&saver{Store: p.Store, ctx: tree.ctx, room: tree.room})
	before.Tree, before.Pending, before.Named, before.Files = false, true, p.names(named), p.entries(files)
	return p.write(tree.room, before)
}

// log writes a record, with a walk of the tree if it asks for one.
func (p Project) log(saver *saver, record Record, named []string, endangersGit bool) (Record, error) {
	if !record.Tree {
		return record, p.write(saver.room, record)
	}
	unlock, err := filelock.Lock(saver.ctx, p.file("lock"), filelock.Exclusive)
	if err != nil {
		record.Partial = true
		return record, errors.Join(err, p.write(saver.room, record))
	}
	defer unlock()
	tree := p.scan(saver, named, endangersGit)
	record.Found, record.Moves, record.Partial = tree.found, tree.moves, tree.partial
	// After a kill between the two writes, the next walk finds the changes again. The other order would lose them.
	if err := p.write(saver.room, record); err != nil {
		return record, err
	}
	return record, p.updateManifest(saver.room, tree.manifest, tree.updates)
}

// Note records what a call has changed. It does nothing for a call that has no checkpoint, or was noted already.
func (p Project) Note(ctx context.Context, id string) error {
	before, ok := p.awaited(id, time.Time{})
	if !ok || id == "" {
		return nil
	}
	return p.noteAfter(ctx, before)
}

// HasNamed reports whether a call that has not ended named a path.
func (p Project) HasNamed(id string) bool {
	before, ok := p.awaited(id, time.Time{})
	return ok && len(before.Named) > 0
}

// Note is Project.Note for a call that began after some time, and whose second hook may not know its project.
func Note(ctx context.Context, dirs locate.Dirs, root, id string, began time.Time) error {
	s := Load(dirs, root)
	if !s.Enabled {
		return nil
	}
	own := s.Project(root)
	if before, ok := own.awaited(id, began); ok {
		return own.noteAfter(ctx, before)
	}
	for _, other := range s.Projects() {
		if before, ok := other.awaited(id, began); ok && other.Root != "" {
			other.Store = Load(dirs, other.Root)
			return other.noteAfter(ctx, before)
		}
	}
	return nil
}

func (p Project) noteAfter(ctx context.Context, before Record) error {
	ctx, cancel := context.WithTimeout(ctx, noteLimit)
	defer cancel()
	return p.end(ctx, Record{Event: After, ID: before.ID, Tree: before.Tree || before.Pending, Changed: p.changedSince(ctx, before)})
}

// end logs the record after a call. If that does not fit, it makes room and tries once more.
func (p Project) end(ctx context.Context, after Record) error {
	room := &room{store: p.Store}
	log := func() error {
		leave, err := p.enter(ctx, filelock.Shared)
		if err != nil {
			return err
		}
		defer leave()
		defer room.close()
		_, err = p.log(&saver{Store: p.Store, ctx: ctx, room: room}, after, nil, false)
		return err
	}
	err := log()
	if room.full && p.evict(ctx, p.dir, nil) == nil {
		if _, open := p.awaited(after.ID, time.Time{}); open {
			err = log()
		}
	}
	p.tidyIfDue(ctx, room.last, 24*time.Hour)
	return err
}

// Peek returns the records that a checkpoint would add now, and writes nothing. They show what a call has
// changed that has not ended.
func (p Project) Peek(ctx context.Context, tree bool) []Record {
	var records []Record
	if last, ok := p.awaited("", time.Time{}); ok {
		records = append(records, Record{Event: Seen, ID: last.ID, Time: time.Now(), Changed: p.changedSince(ctx, last)})
	}
	if tree {
		walked := p.scan(&saver{Store: p.Store, ctx: ctx}, nil, false)
		records = append(records, Record{Event: Seen, Time: time.Now(), Tree: true, Found: walked.found, Moves: walked.moves, Partial: walked.partial})
	}
	return records
}
