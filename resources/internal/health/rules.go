package health

import (
	"fmt"
	"strings"

	"ssg/engine"
	"ssg/plan"
	"ssg/resources/internal/site"
)

const rulesAddress = "rules"

// Policy is what trying the rules in force has shown.
type Policy struct {
	Rules   int
	Notices []plan.Notice
	// void is the notice, if any, that harmful calls pass. It is a warning, of which doctor makes a failure.
	void plan.Notice
}

// TryPolicy tells of rules that would block every call, or that guard nothing.
func TryPolicy(m site.Machine) Policy {
	found := new(engine.Evaluator).Inspect(m.Dirs.Home, m.Project)
	policy := Policy{Rules: found.Rules}
	add := func(level plan.Level, text, fix string) plan.Notice {
		policy.Notices = append(policy.Notices, plan.Notice{Level: level, Address: rulesAddress, Text: text, Fix: fix})
		return policy.Notices[len(policy.Notices)-1]
	}
	const restore = "delete security.rules and run ssg init for the starter."
	switch {
	case found.Err != nil:
		first, _, _ := strings.Cut(found.Err.Error(), "\n")
		add(plan.Failure, "every call is blocked until this is mended: "+first, "ssg lint lists all faults.")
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
		add(plan.Warning, fmt.Sprintf("the %s level only observes, so its rules stop nothing", level), `Remove "observe" from its config.json to enforce them.`)
	}
	return policy
}
