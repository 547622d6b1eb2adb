package engine

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"time"

	"ssg/engine/internal/policy"
	"ssg/engine/rules"
)

// The rule ids of decisions that no rule made.
const (
	BrokenRulesID = "ssg-broken-rules"
	UnjudgedID    = "ssg-cannot-judge"
	ProbeID       = "ssg-probe"
)

const (
	// ApprovalsFile holds the answers that a user saved. Its ALLOW rules answer an ask and do nothing else.
	ApprovalsFile = policy.ApprovalsFile
	// AllowedFile holds the exceptions that a user saved with ssg allow.
	AllowedFile = policy.AllowedFile
	// BuiltIn is the file name in the position of a built-in rule.
	BuiltIn = policy.BuiltIn
)

// Evaluator decides calls. It keeps parsed files, yet sees a saved one on the very next call.
// The zero value is ready, and it is safe for concurrent use.
type Evaluator struct {
	LastGood *LastGood // Without it, rules that cannot be used block every call.

	loader policy.Loader
}

// Evaluate decides a call. It never panics: any failure is a block that names the cause.
func (e *Evaluator) Evaluate(call Call) Decision { return decide(call, e.policyOf, evaluate) }

func evaluate(p *policy.Policy, call Call) Decision {
	if decision, ok := probe(call); ok {
		return decision
	}
	decision, rule := judge(p, call, thisMachine)
	if decision.Verdict == rules.Force {
		decision = rewritten(p, call, decision, rule)
	}
	return withCatalogs(p, call, decision)
}

// Content judges a write only by the rules that stop a write for its content, and by the ALLOW rules that make
// exceptions to them. It is for files that were written where no hook saw the content.
func (e *Evaluator) Content(call Call) Decision {
	return decide(call, e.policyOf, func(p *policy.Policy, call Call) Decision {
		decision, _ := judge(p.Only(func(rule *rules.Rule) bool {
			return rule.Verdict == rules.Allow || rule.Verdict.Stops() && rule.TestsContent()
		}), call, thisMachine)
		return decision
	})
}

func decide(call Call, load func(Call) *policy.Policy, by func(*policy.Policy, Call) Decision) (decision Decision) {
	start := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			decision = unjudged(fmt.Errorf("internal error: %v", cause))
		}
		decision.Duration = time.Since(start)
	}()
	p := load(call)
	if err := p.Err(); err != nil {
		decision = broken(err)
		_, decision.Probe = probe(call)
		return decision
	}
	decision = by(p, call)
	decision.Policy = p.Digest
	return decision
}

func (e *Evaluator) policyOf(call Call) *policy.Policy {
	sources := policy.SourcesOf(call.Dirs.Home, call.Project)
	sources.Draft = call.RulesDir
	return e.LastGood.insteadOf(e.loader.Load(sources), sources)
}

// judge decides a call by the rules, and returns the rule that decided.
func judge(p *policy.Policy, call Call, on machine) (Decision, *rules.Rule) {
	list, err := actionsOf(p, call, on)
	if err != nil {
		return unjudged(err), nil
	}
	judgement, err := p.Judge(list.actions)
	if err != nil {
		return broken(err), nil
	}
	return list.decision(judgement), judgement.Final.Rule
}

// rewritten adds the command that a FORCE rule rewrites the call to, if that passes the rules as it stands.
func rewritten(p *policy.Policy, call Call, decision Decision, rule *rules.Rule) Decision {
	line := inputText(call, "command")
	if call.Target != rules.Execution || line == "" {
		return decision
	}
	newLine, err := rule.Rewrite(line)
	if err != nil {
		return broken(err)
	}
	if newLine == line || newLine == "" {
		return decision
	}
	// A client's own argument for the command would otherwise still show the old line to input.KEY tests.
	call.Input, call.Explain = maps.Clone(call.Input), false
	for key, value := range call.Input {
		if value == line {
			call.Input[key] = newLine
		}
	}
	if second, _ := judge(p, call, thisMachine); !second.Verdict.Stricter(rules.Log) {
		decision.Rewritten, decision.Changes = newLine, second.Changes
	}
	return decision
}

// probe answers doctor's probes, whatever the rules say.
func probe(call Call) (Decision, bool) {
	switch command, file := inputText(call, "command"), inputText(call, "path"); {
	case command == ProbeDeny || command == ProbeRead || call.Target == rules.Read && filepath.Base(file) == ProbeFile:
		return Decision{Verdict: rules.Block, RuleID: ProbeID, Reason: "ssg denies this probe to show that it is on guard.", Probe: true}, true
	case command == ProbePass && call.Target == rules.Execution:
		return Decision{Verdict: rules.Allow, Probe: true}, true
	default:
		return Decision{}, false
	}
}

// broken is the block for rules that cannot be used. It names the first fault and leaves the rest to lint.
func broken(err error) Decision {
	decision := Decision{Verdict: rules.Block, RuleID: BrokenRulesID}
	if problems, ok := errors.AsType[rules.Problems](err); ok {
		err = problems[0]
	}
	if problem, ok := errors.AsType[rules.Problem](err); ok {
		decision.Source = problem.File
	}
	decision.Reason = fmt.Sprintf("ssg cannot use its rules: %v. Ask the user to fix this; ssg lint shows every fault.", err)
	return decision
}

func unjudged(err error) Decision {
	return Decision{Verdict: rules.Block, RuleID: UnjudgedID, Reason: fmt.Sprintf("ssg cannot judge this call: %v.", err)}
}
