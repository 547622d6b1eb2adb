package engine

import (
	"slices"

	"ssg/engine/catalog"
	"ssg/engine/internal/policy"
	"ssg/engine/rules"
)

// reportVersion is the format of Listing and LintReport as JSON.
const reportVersion = 1

// Listing is all that is in force in a project.
type Listing struct {
	Version    int              `json:"version"`
	Rules      []rules.Summary  `json:"rules"`
	Operations []GatedOperation `json:"gated_operations"`
	Off        []rules.Summary  `json:"switched_off,omitempty"` // By the rules setting.
	Observing  []Level          `json:"observing,omitempty"`
}

// GatedOperation is an MCP tool that a catalog restricts.
type GatedOperation struct {
	Service     string `json:"service"`
	Tool        string `json:"tool"`
	Requirement string `json:"requirement"`
	rules.Position
}

// List describes the policy of a project, level by level. An empty home or project leaves its level out.
func (e *Evaluator) List(home, project string) (Listing, error) {
	p := e.loader.Load(policy.SourcesOf(home, project))
	if err := p.Err(); err != nil {
		return Listing{}, err
	}
	listing := Listing{Version: reportVersion, Rules: []rules.Summary{}, Operations: []GatedOperation{}, Observing: observing(p)}
	for _, level := range p.Levels {
		listing.Rules = append(listing.Rules, summarize(level, slices.Concat(level.Rules, level.Approvals))...)
		listing.Off = append(listing.Off, summarize(level, level.Off)...)
	}
	catalogs, err := catalogsOf(p)
	for _, c := range catalogs {
		for _, o := range c.Gated() {
			listing.Operations = append(listing.Operations, GatedOperation{c.Service, o.Tool, o.Requirement(), o.Position})
		}
	}
	return listing, err
}

// Rules lists the rules in force beside self-protection: the system's, the user's, then the project's, each in the
// order in which they are tried.
func (e *Evaluator) Rules(home, project string) ([]rules.Rule, error) {
	p := e.loader.Load(policy.SourcesOf(home, project))
	if err := p.Err(); err != nil {
		return nil, err
	}
	var list []rules.Rule
	for _, level := range p.Levels {
		if level.Name != SelfProtection {
			list = append(list, copies(slices.Concat(level.Rules, level.Approvals))...)
		}
	}
	return list, nil
}

// SelfProtectionRules is the text of the rules that apply whatever rule files exist.
func SelfProtectionRules() string { return policy.SelfRules }

// Catalogs lists the tool catalogs in force, in the same order.
func (e *Evaluator) Catalogs(home, project string) ([]catalog.Catalog, error) {
	return catalogsOf(e.loader.Load(policy.SourcesOf(home, project)))
}

func catalogsOf(p *policy.Policy) ([]catalog.Catalog, error) {
	var all []catalog.Catalog
	for _, level := range p.Levels {
		catalogs, faults := level.Catalogs()
		if len(faults) > 0 {
			return nil, faults[0].Err
		}
		all = append(all, catalogs...)
	}
	return all, nil
}

func observing(p *policy.Policy) (levels []Level) {
	for _, level := range p.Levels {
		if level.Config.Observe {
			levels = append(levels, level.Name)
		}
	}
	return levels
}

func summarize(level *policy.Level, list []*rules.Rule) []rules.Summary {
	summaries := rules.Summarize(copies(list))
	for i := range summaries {
		summaries[i].Level, summaries[i].Pack = string(level.Name), level.PackOf(summaries[i].File)
	}
	return summaries
}

func copies(list []*rules.Rule) []rules.Rule {
	copied := make([]rules.Rule, len(list))
	for i, rule := range list {
		copied[i] = *rule
	}
	return copied
}
