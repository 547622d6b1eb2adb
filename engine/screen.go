package engine

import (
	"reflect"

	"ssg/engine/rules"
)

// Screen picks out the layers' calls that no rule is about, which is nearly all of a build's thousands. It keeps the
// policy as it was when it was made, so it reads no rule file. It is safe for concurrent use.
type Screen struct {
	blank *actionList
}

// Screen loads the policy and the directories of a call.
func (e *Evaluator) Screen(call Call) (Screen, error) {
	blank := newActionList(e.policyOf(call), Call{Project: call.Project, Dirs: call.Dirs}, thisMachine)
	blank.layout.Locate("") // These follow their links now, after which they only read.
	blank.guard.Targets()
	return Screen{blank: blank}, blank.policy.Err()
}

// Current reports whether a screen still has the policy in force. It does not look where the guard's links lead.
func (e *Evaluator) Current(s Screen) bool {
	p := e.policyOf(s.blank.call)
	return p.Err() == nil && p.Digest == s.blank.policy.Digest
}

// Same reports whether two screens of one evaluator clear the same opens.
func (s Screen) Same(other Screen) bool {
	return s.blank.policy.Digest == other.blank.policy.Digest && reflect.DeepEqual(s.blank.guard, other.blank.guard)
}

// Place says where a clean absolute path lies.
func (s Screen) Place(path string) string {
	place, _ := s.blank.layout.Locate(s.blank.layout.System.Slashes(path))
	return place
}

// Use is one thing that a program does to a file. The path is absolute and clean.
type Use struct {
	Target                   rules.Target
	Operation, Path, Program string
	Lossless                 bool
}

// Call puts the use in the terms of the evaluator. The tool is named as the target is.
func (u Use) Call() Call {
	return Call{
		Tool: string(u.Target), Target: u.Target, Input: map[string]any{"path": u.Path},
		Opener: u.Program, Operation: u.Operation, Lossless: u.Lossless,
	}
}

// Clears is ClearsUse for an open.
func (s Screen) Clears(target rules.Target, path, program string) bool {
	return s.ClearsUse(Use{Target: target, Operation: "open", Path: path, Program: program})
}

// ClearsUse reports whether Evaluate would allow a use with no rule matching. It touches no file. So no link in the
// path is followed: ask about where it leads too.
func (s Screen) ClearsUse(use Use) bool {
	list := *s.blank
	list.call = use.Call()
	if _, isProbe := probe(list.call); isProbe {
		return false
	}
	action := list.base
	action.Target, action.Program, action.Tool, action.Input = use.Target, use.Program, list.call.Tool, list.call.Input
	action.Origin, action.Operation, action.Knowledge = rules.OriginOpen, use.Operation, rules.UnknownContent
	list.addLocated(action, list.layout.System.Slashes(use.Path), detail{})
	// Anything else may have changed by the next use.
	look, lasting := list.actions[0].Look, true
	list.actions[0].Look = func(field string, fits func(string) bool) string {
		if lasting = lasting && (field == rules.GuardField || field == rules.LossField); !lasting {
			return ""
		}
		return look(field, fits)
	}
	judgement, err := list.policy.Judge(list.actions)
	return err == nil && lasting && judgement.Final.Rule == nil && judgement.Observed.Rule == nil
}

// Evaluate decides a call by the screen's rules, in its project.
func (s Screen) Evaluate(call Call) Decision {
	if decision, isProbe := probe(call); isProbe {
		return decision
	}
	call.Project, call.Dirs = s.blank.call.Project, s.blank.call.Dirs
	decision, _ := judge(s.blank.policy, call, thisMachine)
	return decision
}
