package engine

import (
	"slices"

	"ssg/engine/internal/policy"
	"ssg/engine/rules"
)

// Frozen judges many calls of one project by its policy as it was at first, without looking for changes each time.
type Frozen struct {
	evaluator Evaluator

	Err error // What keeps the rules from loading.
	// TestsArguments is set if a rule tests content or a tool's own arguments.
	TestsArguments bool
}

// Freeze loads the policy that would judge a call.
func Freeze(call Call) *Frozen {
	frozen := &Frozen{evaluator: Evaluator{loader: policy.Loader{Frozen: true}}}
	p := frozen.evaluator.policyOf(call)
	frozen.Err = p.Err()
	frozen.TestsArguments = slices.ContainsFunc(p.Levels, func(level *policy.Level) bool {
		return slices.ContainsFunc(level.Rules, func(rule *rules.Rule) bool { return rule.TestsContent() || rule.Tests("input.") })
	})
	return frozen
}

// Evaluate is Evaluator.Evaluate.
func (f *Frozen) Evaluate(call Call) Decision { return f.evaluator.Evaluate(call) }
