package engine

import (
	"cmp"

	"ssg/engine/catalog"
	"ssg/engine/internal/policy"
	"ssg/engine/rules"
)

// withCatalogs returns the stricter of the rules' decision and the catalogs'.
func withCatalogs(p *policy.Policy, call Call, decision Decision) Decision {
	if call.Target != "" && call.MCPTool == "" {
		return decision // One of the client's own tools.
	}
	for _, level := range p.Levels {
		catalogs, faults := level.Catalogs()
		if len(faults) > 0 {
			return broken(faults[0].Err)
		}
		found := catalog.Judge(catalogs, catalog.Call{Name: call.Tool, Server: call.MCPServer, Tool: call.MCPTool, Arguments: call.Input})
		if found.Verdict == "" {
			continue
		}
		step := Step{Verdict: found.Verdict, RuleID: found.ID, Source: found.File, Level: level.Name, AlwaysAsk: found.Verdict == rules.Ask}
		own := Decision{
			Verdict: found.Verdict, RuleID: found.ID, Reason: found.Reason, Source: found.File, Level: level.Name, Pack: level.PackOf(found.File),
			Matched: cmp.Or(call.MCPTool, call.Tool), AlwaysAsk: step.AlwaysAsk,
			Context: decision.Context, Steps: decision.Steps, Deciding: decision.Deciding, Changes: decision.Changes,
		}
		if call.Explain {
			own.Steps = append(own.Steps, step)
		}
		if level.Config.Observe {
			own = own.observed()
		} else {
			own.Deciding = append(own.Deciding, step)
		}
		if decision.Steps, decision.Deciding = own.Steps, own.Deciding; !decision.Verdict.Stricter(own.Verdict) && decision.Verdict != rules.Block {
			decision = own
		}
	}
	return decision
}
