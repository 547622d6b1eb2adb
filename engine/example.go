package engine

import (
	"strings"

	"ssg/engine/internal/disk"
	"ssg/engine/internal/guard"
	"ssg/engine/internal/loss"
	"ssg/engine/internal/policy"
	"ssg/engine/rules"
	"ssg/internal/locate"
)

// Examples run in a home and a project that no machine has, so that they come out the same everywhere.
const (
	exampleHome    = "/home/ssg-example"
	exampleProject = exampleHome + "/project"
)

// There every file exists, and the most would be lost.
var exampleMachine = machine{"linux", disk.Empty(), map[string]string{
	rules.ExistsField: "true", rules.LossField: loss.Final.String(), rules.GitField: loss.Untracked, rules.GuardField: guard.Uncommitted,
	rules.BranchField: "main", rules.RemoteBranchField: loss.DefaultBranch,
}}

// tryExample runs a CATCHES or SPARES through the analysis and its own rule.
func tryExample(rule *rules.Rule, example rules.Example) rules.Problems {
	matched := false
	for _, call := range underLayers(rule, exampleCalls(rule.Target, example.Text)) {
		matches, err := matchesCall(rule, call)
		if err != nil {
			return rules.Problems{rules.Errorf(example.Position, "this example cannot be judged: %v", err)}
		}
		matched = matched || matches
	}
	switch {
	case matched == example.Catches:
		return nil
	case example.Catches:
		return rules.Problems{rules.Errorf(example.Position, "rule %s does not catch %s", rule.ID, rules.Quote(example.Text))}
	default:
		return rules.Problems{rules.Errorf(example.Position, "rule %s does not spare %s", rule.ID, rules.Quote(example.Text))}
	}
}

// exampleCalls reads an example as its rule's target suggests. For a rule on files, a first line without spaces
// is a path and the lines below it are the content; anything else is a shell command.
func exampleCalls(target rules.Target, text string) []Call {
	call := func(target rules.Target, input map[string]any) Call {
		return Call{
			Tool: string(target), Target: target, Input: input, Dir: exampleProject, Project: exampleProject,
			Dirs: locate.Dirs{Home: exampleHome, Temp: "/tmp"},
		}
	}
	name, content, _ := strings.Cut(text, "\n")
	asCommand, asFile := map[string]any{"command": text}, map[string]any{"path": name, "content": content}
	hasSpace := strings.ContainsAny(name, " \t")
	switch {
	case target == rules.Agent, target == rules.Network && hasSpace:
		return []Call{call(target, asCommand)}
	case target == rules.Execution, hasSpace:
		return []Call{call(rules.Execution, asCommand)}
	case target == rules.Any:
		asTool := call("", nil)
		asTool.Tool = text
		return []Call{call(rules.Execution, asCommand), call(rules.Read, asFile), call(rules.Write, asFile), asTool}
	default:
		return []Call{call(target, asFile)}
	}
}

// underLayers adds, for a rule that asks for their origins, each call as the layers would see it.
func underLayers(rule *rules.Rule, calls []Call) []Call {
	asksFor := func(origin string) bool {
		return strings.Contains(rule.Condition(), "origin EQUALS "+rules.Quote(origin))
	}
	for _, call := range calls {
		if call.Target == rules.Execution && asksFor(rules.OriginExec) {
			call.Origin = rules.OriginExec
			calls = append(calls, call)
		} else if call.Target != rules.Execution && asksFor(rules.OriginOpen) {
			for _, operation := range []string{"open", "unlink", "rename", "rename-to", "link", "link-to", "truncate"} {
				call.Opener, call.Operation = "example", operation
				calls = append(calls, call)
			}
		}
	}
	return calls
}

func matchesCall(rule *rules.Rule, call Call) (bool, error) {
	list, err := actionsOf(&policy.Policy{Levels: []*policy.Level{{Rules: []*rules.Rule{rule}}}}, call, exampleMachine)
	if err != nil {
		return false, err
	}
	var matcher rules.Matcher
	for i := range list.actions {
		if matches, err := matcher.Matches(rule, &list.actions[i]); matches || err != nil {
			return matches, err
		}
	}
	return false, nil
}
