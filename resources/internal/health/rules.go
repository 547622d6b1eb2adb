package health

import (
	"fmt"
	"slices"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/clients"
	"ssg/plan"
	"ssg/resources/internal/site"
)

const rulesAddress = "rules"

// Policy is what trying the rules in force has shown.
type Policy struct {
	Rules, SystemRules int
	Observing          []engine.Level
	Notices            []plan.Notice
	// void is the notice, if any, that harmful calls pass. It is a warning, of which doctor makes a failure.
	void plan.Notice
}

// TryPolicy tells of rules that would block every call, or that guard nothing.
func TryPolicy(m site.Machine) Policy {
	evaluator := new(engine.Evaluator)
	found := evaluator.Inspect(m.Dirs.Home, m.Project, senders()...)
	policy := Policy{Rules: found.Rules, Observing: append([]engine.Level{}, found.Observing...)}
	if found.System {
		listing, _ := evaluator.List(m.Dirs.Home, m.Project) // Inspect has the same error.
		policy.SystemRules = len(slices.DeleteFunc(listing.Rules, func(rule rules.Summary) bool { return rule.Level != string(engine.SystemLevel) }))
	}
	add := func(level plan.Level, text, fix string) plan.Notice {
		policy.Notices = append(policy.Notices, plan.Notice{Level: level, Address: rulesAddress, Text: text, Fix: fix})
		return policy.Notices[len(policy.Notices)-1]
	}
	const restore = "delete security.rules and run ssg init for the starter."
	switch {
	case found.Err != nil:
		first, _, _ := strings.Cut(found.Err.Error(), "\n")
		add(plan.Failure, "every call is blocked until this is fixed: "+first, "ssg lint lists all faults.")
	case found.Rules == 0 && !found.StarterOff:
		add(plan.Failure, "no rule is in force, so only ssg's own files are guarded", "Write a rule, or "+restore)
	case len(found.Void) > 0:
		var calls []string
		for _, void := range found.Void[:min(3, len(found.Void))] {
			calls = append(calls, fmt.Sprintf("%q", void.Call))
		}
		cause, fix := "no rule stops", `If you mean that, set "starter": false in your config.json. Otherwise `+restore
		if void := found.Void[0]; void.RuleID != "" {
			cause, fix = "the rule "+void.RuleID+" in "+void.Source+" allows", "Narrow or remove that rule."
		}
		policy.void = add(plan.Warning, "the policy is void: "+cause+" harmful calls such as "+strings.Join(calls, ", "), fix)
	}
	if found.StarterOff {
		add(plan.Note, `the built-in starter rules are off, because your config says "starter": false`, "")
	}
	for _, level := range found.Observing {
		add(plan.Warning, fmt.Sprintf("observing: the rules of the %s level stop nothing, and ssg audit shows what they would have done", level),
			`To enforce them, run ssg init --observe=false for that level, or remove "observe" from its config.json.`)
	}
	return policy
}

// senders gives each client with its first tool for each target.
func senders() (list []engine.Sender) {
	for _, c := range clients.All {
		tools := map[rules.Target]string{}
		for _, tool := range slices.Backward(c.Tools) {
			tools[tool.Target] = tool.Name
		}
		list = append(list, engine.Sender{Client: c.Name, Tools: tools})
	}
	return list
}
