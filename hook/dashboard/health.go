package dashboard

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
)

// The states of a project. None says "guarded": only ssg doctor can show that.
const (
	notGuarded  = "not guarded"
	brokenRules = "broken rules"
	observing   = "observing"
	installed   = "installed"
	gone        = "gone"
)

// projectHealth is the state of one project or, with no root, of what lies outside all projects.
type projectHealth struct {
	Health
	Root, State string
}

// projects lists those that have calls or an install, the one where the dashboard was started, and the given one.
func (s *server) projects(picked string) []string {
	known := []string{s.Project, picked}
	if s.Installed != nil {
		known = append(known, s.Installed()...)
	}
	return s.tally.projects(known...)
}

// healthOf lists the picked project or else all that still exist, those that need a look first.
func (s *server) healthOf(v visit) (list []projectHealth) {
	if v.Project != "" {
		return []projectHealth{s.health.get(v.Project, s.examine)}
	}
	for _, root := range append(slices.Clone(v.projects), "") {
		// Without a user-scope install, there is nothing outside the projects that could be wrong.
		if health := s.health.get(root, s.examine); health.State != gone && (root != "" || len(health.Clients) > 0 || list == nil) {
			list = append(list, health)
		}
	}
	order := []string{notGuarded, brokenRules, observing, installed}
	slices.SortStableFunc(list, func(a, b projectHealth) int { return slices.Index(order, a.State) - slices.Index(order, b.State) })
	return list
}

func (s *server) examine(root string) projectHealth {
	home := s.Gate.Dirs.Home
	if _, err := os.Stat(cmp.Or(root, home)); os.IsNotExist(err) {
		return projectHealth{Root: root, State: gone}
	}
	health, err := s.Health(root)
	if err != nil {
		health.Problems = append(health.Problems, err.Error())
	}
	faults := s.faults.get(root, s.lint)
	for _, fault := range faults {
		if !slices.ContainsFunc(health.Problems, func(problem string) bool { return strings.Contains(problem, fault.Message) }) {
			health.Problems = append(health.Problems, fault.Error())
		}
	}
	found, policy := projectHealth{health, root, installed}, s.Gate.Evaluator.Inspect(home, root)
	switch {
	case policy.Err != nil:
		found.State = brokenRules
	case !hooksWork(health.Clients):
		found.State = notGuarded
	case len(policy.Observing) > 0:
		found.State = observing
	case len(policy.Void) > 0:
		found.State = notGuarded
	case len(faults) > 0:
		found.State = brokenRules
	}
	return found
}

// hooksWork reports whether there are clients, and each is installed in some scope.
func hooksWork(clients []Component) bool {
	return len(clients) > 0 && !slices.ContainsFunc(clients, func(c Component) bool {
		return !slices.ContainsFunc(clients, func(other Component) bool {
			return other.Name == c.Name && other.Installed && !strings.HasPrefix(other.Detail, "not ") // As until Codex trusts it.
		})
	})
}

// lint finds what loading the rules does not, such as a pattern that is compiled only when a call needs it.
func (s *server) lint(root string) []rules.Problem {
	return slices.DeleteFunc(engine.Lint(s.Gate.Dirs.Home, root).Problems, func(p rules.Problem) bool { return p.Warning })
}

// mayRead says which files' content a page may show: none that the rules keep from an agent, or would if they did
// not merely observe.
func (s *server) mayRead(project string) func(path string) bool {
	return func(path string) bool { return s.Gate.MayRead(cmp.Or(project, s.Gate.Dirs.Home), path) }
}

// recent keeps a page that is refreshed every second from examining each project as often.
type recent[T any] struct {
	mutex sync.Mutex
	found map[string]dated[T] // By project.
}

type dated[T any] struct {
	value   T
	expires time.Time
}

func (r *recent[T]) get(project string, load func(string) T) T {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.found == nil {
		r.found = map[string]dated[T]{}
	}
	if began := time.Now(); began.After(r.found[project].expires) {
		value := load(project)
		// With many projects or rules, it still takes only a small share of the time.
		r.found[project] = dated[T]{value, time.Now().Add(min(max(2*time.Second, time.Duration(5*len(r.found))*time.Since(began)), 30*time.Second))}
	}
	return r.found[project].value
}
