package dashboard

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook"
	"ssg/hook/clients"
)

type rulesPage struct {
	visit
	engine.Listing
	Of      string // The project whose rules these are.
	Since   string // From when their hits are counted.
	Files   []ruleFile
	Clients []string
	Failure error
	Faults  []rules.Problem
	Tried   *engine.Decision
}

type ruleFile struct {
	Path      string
	Observing bool
	Rules     []ruleRow
}

type ruleRow struct {
	*rules.Rule
	Hits int
}

func (s *server) rulesPage(v visit) (any, error) {
	page := rulesPage{visit: v, Of: cmp.Or(v.Project, s.Project), Clients: clients.Names()}
	_, days := periods("30d", time.Now())
	hits := s.tally.sum(page.Of, days[0]).Hits
	page.Since = days[0].Format(time.RFC3339)
	// Broken rules are this page's news, not its failure.
	inForce, _ := s.Gate.Evaluator.Rules(v.home, page.Of)
	if page.Listing, page.Failure = s.Gate.Evaluator.List(v.home, page.Of); page.Failure == nil {
		page.Faults = s.faults.get(page.Of, s.lint)
	}
	for i, rule := range inForce {
		path := rule.Position.File
		at := slices.IndexFunc(page.Files, func(file ruleFile) bool { return file.Path == path })
		if at < 0 {
			observes := slices.ContainsFunc(page.Rules, func(listed rules.Summary) bool {
				return listed.File == path && slices.Contains(page.Observing, engine.Level(listed.Level))
			})
			at, page.Files = len(page.Files), append(page.Files, ruleFile{Path: path, Observing: observes})
		}
		page.Files[at].Rules = append(page.Files[at].Rules, ruleRow{&inForce[i], hits[ruleKey{rule.ID, path}]})
	}
	page.Tried = s.tried(v)
	return page, nil
}

func (s *server) try(v visit) (any, error) { return s.tried(v), nil }

// tried explains a call as the chosen client would send it, and records nothing.
func (s *server) tried(v visit) *engine.Decision {
	get := func(key string) string { return strings.ReplaceAll(v.Query.Get(key), "\r\n", "\n") }
	if strings.TrimSpace(get("try")) == "" {
		return nil
	}
	target, tool, input := rules.Execution, "shell", map[string]any{"command": get("try")}
	if as := get("as"); as == "read" || as == "write" {
		target, tool, input = rules.Target(as), as, map[string]any{"path": strings.TrimSpace(get("try"))}
	}
	if target == rules.Write {
		input["content"] = get("content")
	}
	client, _ := clients.Named(get("client"))
	if i := slices.IndexFunc(client.Tools, func(t clients.Tool) bool { return t.Target == target }); i >= 0 {
		tool = client.Tools[i].Name
	}
	return explained(s.Gate.Try(hook.Request{
		Client: client.Name, Tool: tool, Input: input, Workspace: cmp.Or(v.Project, s.Project, v.home), Cwd: strings.TrimSpace(get("cwd")), Explain: true,
	}))
}
