package pack

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/internal/display"
	"ssg/plan"
)

// maxProblems is how many of lint's errors, or of its warnings, are shown.
const maxProblems = 10

// lint checks a pack as ssg lint would once it is installed. Problems name the files as the source does.
func (c Content) lint() (warnings []string, err error) {
	dir, err := os.MkdirTemp("", "ssg-pack")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for name, text := range c.Files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			return nil, err
		}
	}
	report, err := engine.LintPath(dir)
	var faults []string
	for _, problem := range report.Problems {
		problem.File = cmp.Or(c.origins[filepath.ToSlash(strings.TrimPrefix(problem.File, dir+string(filepath.Separator)))], problem.File)
		if text := strings.ReplaceAll(problem.Error(), dir+string(filepath.Separator), ""); problem.Warning {
			warnings = append(warnings, text)
		} else {
			faults = append(faults, display.Line(text))
		}
	}
	if len(faults) > 0 {
		return nil, errors.New("the pack was not installed, because it fails lint:\n" + strings.Join(firstFew(faults), "\n"))
	}
	return firstFew(warnings), err
}

func firstFew(problems []string) []string {
	if len(problems) > maxProblems {
		return append(problems[:maxProblems], fmt.Sprintf("and %d more", len(problems)-maxProblems))
	}
	return problems
}

// Rules parses the rule files, as far as they are sound.
func (f Files) Rules() (all []rules.Rule) {
	for _, name := range f.Names() {
		if IsRules(name) {
			parsed, _ := rules.Parse(name, f[name])
			all = append(all, parsed...)
		}
	}
	return all
}

// Compare tells which rules and catalogs an update adds, changes and removes. A rule that only moved is none of them.
func Compare(before, after Files) *plan.Rules {
	old, current := before.meanings(), after.meanings()
	changes := &plan.Rules{Added: []string{}, Changed: []string{}, Removed: []string{}, Allows: []string{}}
	for _, id := range slices.Sorted(maps.Keys(current)) {
		if _, was := old[id]; !was {
			changes.Added = append(changes.Added, id)
		} else if old[id] != current[id] {
			changes.Changed = append(changes.Changed, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(old)) {
		if _, stays := current[id]; !stays {
			changes.Removed = append(changes.Removed, id)
		}
	}
	for _, rule := range after.Rules() {
		if rule.Verdict == rules.Allow {
			changes.Allows = append(changes.Allows, rule.ID)
		}
	}
	return changes
}

// meanings maps each id to all that its rules say, and each catalog's name to its digest.
func (f Files) meanings() map[string]string {
	meanings := map[string]string{}
	for _, rule := range f.Rules() {
		meanings[rule.ID] += rule.Meaning()
	}
	for name, text := range f {
		if !IsRules(name) {
			meanings[name] = Files{name: text}.Digest()
		}
	}
	return meanings
}
