package engine

import (
	"reflect"

	"ssg/engine/rules"
)

// Screen picks out the native opens that no rule is about, which is nearly all of a build's thousands. It keeps the
// policy as it was when it was made, so it touches no file. It is safe for concurrent use.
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

// Same reports whether two screens of one evaluator clear the same opens.
func (s Screen) Same(other Screen) bool {
	return s.blank.policy.Digest == other.blank.policy.Digest && reflect.DeepEqual(s.blank.guard, other.blank.guard)
}

// Clears reports whether Evaluate would allow an open with no rule matching. The path is a file's, absolute and
// clean. No link in it is followed, so ask about where it leads too. The tool is named as the target is.
func (s Screen) Clears(target rules.Target, path, program string) bool {
	call := Call{Tool: string(target), Target: target, Input: map[string]any{"path": path}}
	if _, isProbe := probe(call); isProbe {
		return false
	}
	list := *s.blank
	action := list.base
	action.Target, action.Program, action.Tool, action.Input = target, program, call.Tool, call.Input
	action.Origin, action.Operation, action.Knowledge = rules.OriginOpen, "open", rules.UnknownContent
	list.addLocated(action, path, detail{})
	// Anything else may have changed by the next open.
	look, lasting := list.actions[0].Look, true
	list.actions[0].Look = func(field string, fits func(string) bool) string {
		if lasting = lasting && field == rules.GuardField; !lasting {
			return ""
		}
		return look(field, fits)
	}
	judgement, err := list.policy.Judge(list.actions)
	return err == nil && lasting && judgement.Final.Rule == nil && judgement.Observed.Rule == nil
}
