package engine

import (
	"ssg/engine/internal/policy"
	"ssg/engine/rules"
)

// Frozen judges many calls of one project by its policy as it was at first, without looking for changes each time.
type Frozen struct {
	policy *policy.Policy

	Err error // What keeps the rules from loading.
	// TestsArguments is set if a rule tests content or a tool's own arguments.
	TestsArguments bool
}

// Freeze loads the policy that would judge a call.
func Freeze(call Call) *Frozen {
	p := new(Evaluator).policyOf(call).Indexed()
	return &Frozen{p, p.Err(), p.Has(func(rule *rules.Rule) bool { return rule.TestsContent() || rule.Tests("input.") })}
}

// Evaluate is Evaluator.Evaluate.
func (f *Frozen) Evaluate(call Call) Decision {
	return decide(call, func(Call) *policy.Policy { return f.policy }, evaluate)
}
