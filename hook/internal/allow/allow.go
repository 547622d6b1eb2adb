// Package allow holds the user's exceptions for a stopped call: a grant that lets it through for a while, or saved
// rules that do so for good. ssg allow and the dashboard both make, list and revoke them here.
package allow

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/filelock"
	"ssg/internal/locate"
)

// Exceptions are those of one user.
type Exceptions struct {
	Dirs      locate.Dirs
	Evaluator *engine.Evaluator
}

// Stop finds the record of a stopped call: the one with that id or, with none, the project's latest.
func (e Exceptions) Stop(id, project string) (audit.Record, error) {
	filter := audit.Filter{ID: id}
	if id == "" {
		filter.Project, filter.Decisions = project, []rules.Verdict{rules.Ask, rules.Force, rules.Block}
	}
	for record, err := range audit.Of(e.Dirs).Scan(filter) {
		// An agent that reads a denial may try its last line, and is denied again. The user means the first denial.
		if err != nil || id != "" || record.Project == project && record.Door != audit.TurnDoor && !runsAllow(record) {
			return record, err
		}
	}
	if id != "" {
		return audit.Record{}, fmt.Errorf("no recorded call has the id %q; ssg blocked lists them", id)
	}
	return audit.Record{}, errors.New("no call was stopped in this project; for another, give the id that ssg blocked shows")
}

// Check says why no exception can be made for a recorded call, if none can.
func (Exceptions) Check(stop audit.Record) error {
	actions := stop.Details().Actions
	system := slices.IndexFunc(actions, func(a engine.Step) bool { return a.Level == engine.SystemLevel })
	switch {
	case !stop.Decision.Stricter(rules.Log):
		return errors.New("that call was not stopped")
	case stop.Door == audit.TurnDoor:
		return errors.New("that is a finding of the turn-end gate and no call; fix the file or change the rule")
	case !audit.IsRule(stop.RuleID):
		return fmt.Errorf("no rule stopped that call, so there is none to lift: %s", strings.TrimSuffix(stop.Reason, "."))
	case system >= 0:
		return fmt.Errorf("%s is a system rule, and only an administrator can make an exception to it", actions[system].RuleID)
	case runsAllow(stop):
		return errors.New("ssg allow is the user's alone, and is never allowed to an agent")
	case stop.Digest == "":
		return errors.New("its record has no digest to know the call by; have the agent make the call again")
	}
	return nil
}

func runsAllow(stop audit.Record) bool {
	return slices.ContainsFunc(stop.Details().Actions, func(a engine.Step) bool {
		return a.Effect == "change-guard" && slices.Contains(strings.Fields(a.Command), "allow")
	})
}

// record writes what the user did about a call to the audit log.
func (e Exceptions) record(about audit.Record, what, id, reason string) error {
	return audit.Of(e.Dirs).Append(audit.Record{
		Door: audit.AllowDoor, Decision: rules.Allow, Approval: what, Grant: id, Reason: reason,
		Project: about.Project, Cwd: about.Cwd, Tool: about.Tool, Command: about.Command, Path: about.Path, Digest: about.Digest,
	})
}

// Revoke takes back the grant, or the user's and the project's saved rules, that have this id or are for the call
// that has it. It returns what they let through.
func (e Exceptions) Revoke(id, project string) (revoked []string, err error) {
	note := func(about audit.Record, what string) error {
		revoked = append(revoked, what)
		return e.record(about, audit.Revoked, id, "The user revoked an exception.")
	}
	hasID := func(g Grant) bool { return g.ID == id }
	grants, err := e.Grants()
	if i := slices.IndexFunc(grants, hasID); i >= 0 {
		grant := grants[i]
		if err = e.changeGrants(func(now []Grant) ([]Grant, error) { return slices.DeleteFunc(now, hasID), nil }); err == nil {
			err = note(audit.Record{Project: grant.Project, Tool: grant.Tool, Command: grant.Subject, Digest: grant.Digest}, grant.Subject)
		}
	}
	saved, listErr := e.Saved(project)
	for _, rule := range saved {
		if rule.ID != id && rule.Call != id {
			continue
		}
		if removeErr := locked(e.Dirs, func() error { return removeRule(rule) }); removeErr != nil {
			return revoked, errors.Join(err, removeErr)
		}
		err = errors.Join(err, note(audit.Record{Project: project, Path: rule.File}, rule.Condition))
	}
	if len(revoked) == 0 && err == nil {
		err = errors.Join(fmt.Errorf("no grant or saved rule has the id %q; ssg allow --list shows them", id), listErr)
	}
	return revoked, err
}

// locked runs change while no other process changes an exception.
func locked(dirs locate.Dirs, change func() error) error {
	unlock, err := filelock.Take(filepath.Join(dirs.RunDir(), "grants.lock"), 3*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}
