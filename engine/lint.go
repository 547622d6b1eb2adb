package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine/internal/disk"
	"ssg/engine/internal/guard"
	"ssg/engine/internal/loss"
	"ssg/engine/internal/policy"
	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
	"ssg/internal/locate"
)

// LintReport is all that lint found.
type LintReport struct {
	Version  int            `json:"version"`
	Files    int            `json:"files"`
	Rules    int            `json:"rules"`
	Examples int            `json:"examples"`
	Errors   int            `json:"errors"`
	Warnings int            `json:"warnings"`
	Problems rules.Problems `json:"problems"`
}

// Lint checks the policy of a project. An empty home or project leaves its level out.
func Lint(home, project string) LintReport {
	return lint(checker().Load(policy.SourcesOf(home, project)))
}

// LintPath checks a rule file, a catalog, a directory of either, or a project. It is an error to find neither.
func LintPath(path string) (LintReport, error) {
	info, err := os.Stat(path)
	var report LintReport
	switch {
	case err != nil:
		return report, err
	case !info.IsDir():
		source, err := disk.Disk{}.ReadFile(path, policy.MaxFileSize)
		if err != nil {
			return lint(&policy.Policy{Levels: []*policy.Level{{Files: []policy.File{{}}, Faults: []policy.Fault{{Path: path, Err: err}}}}}), nil
		}
		report = lint(checker().Of(path, source, strings.EqualFold(filepath.Ext(path), policy.CatalogSuffix)))
	case filepath.Base(path) == locate.CatalogDirName:
		report = lint(checker().LoadDirs("", path))
	case filepath.Base(path) == locate.DataDirName:
		report = lint(checker().LoadAlone(path))
	default:
		if report = lint(checker().LoadAlone(filepath.Join(path, locate.DataDirName))); report.Files == 0 {
			report = lint(checker().LoadDirs(path, filepath.Join(path, locate.CatalogDirName)), path)
		}
	}
	if report.Files == 0 && report.Errors == 0 {
		return report, fmt.Errorf("%s holds no %s files and no catalogs", path, policy.RulesSuffix)
	}
	return report, nil
}

// LintSource checks the text of one rule file.
func LintSource(name string, source []byte) LintReport {
	return lint(checker().Of(name, source, false))
}

// checker loads a policy whose faults are all that shows in one rule alone, warnings too.
func checker() *policy.Loader {
	known := rules.Vocabulary{Effects: shell.Effects(), Places: paths.Places(), Others: map[string][]string{
		"origin": rules.Origins(), "operation": rules.Operations(), rules.GuardField: guard.Values(),
		rules.LossField: loss.Grades(), rules.ExistsField: {"true", "false"}, rules.GitField: loss.GitStates(), rules.AreaField: loss.Areas(),
		rules.RemoteBranchField: loss.RemoteBranches(),
	}}
	return &policy.Loader{Parse: func(path string, source []byte) ([]rules.Rule, error) {
		parsed, problems := rules.Check(path, source, known)
		if len(problems) == 0 {
			return parsed, nil
		}
		return parsed, problems
	}}
}

// lint checks a policy. It also looks for files that are not loaded in its levels' rule directories, and in more.
func lint(p *policy.Policy, more ...string) LintReport {
	r := LintReport{Version: reportVersion, Problems: rules.Problems{}} // A list in JSON, even when empty.
	for _, level := range p.Levels {
		catalogs, faults := level.Catalogs()
		for _, fault := range slices.Concat(level.Faults, faults) {
			r.fail(fault)
		}
		r.Files += len(catalogs) + len(faults)
		for _, c := range catalogs {
			r.add(c.Warnings()...)
		}
		for _, f := range level.Files {
			if f.Name != BuiltIn {
				r.file(f)
			}
		}
		if level.Dir != "" {
			more = append(more, filepath.Join(level.Dir, locate.RulesDirName))
		}
		r.add(slices.Concat(amongRules(p, level), idleExceptions(p, level), idleSettings(p, level))...)
	}
	for _, dir := range more {
		r.strays(dir)
	}
	slices.SortStableFunc(r.Problems, func(a, b rules.Problem) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return r
}

func (r *LintReport) add(problems ...rules.Problem) {
	for _, problem := range problems {
		if r.Problems = append(r.Problems, problem); problem.Warning {
			r.Warnings++
		} else {
			r.Errors++
		}
	}
}

func (r *LintReport) fail(fault policy.Fault) {
	err := fault.Err
	if problems, ok := errors.AsType[rules.Problems](err); ok {
		r.add(problems...)
		return
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot be read: %w", cause.Err)
	}
	r.add(rules.Errorf(top(fault.Path), "%v", err))
}

func top(path string) rules.Position { return rules.Position{File: path, Line: 1, Column: 1} }

func (r *LintReport) file(f policy.File) {
	r.Files, r.Rules = r.Files+1, r.Rules+len(f.Rules)
	for i := range f.Rules {
		for _, example := range f.Rules[i].Examples {
			r.Examples++
			r.add(tryExample(&f.Rules[i], example)...)
		}
	}
}

// strays finds rules that are silently not in force, the worst kind. Notepad adds .txt by itself.
func (r *LintReport) strays(dir string) {
	for _, pattern := range []string{"*.rule", "*.rules.txt", "*/*.rules"} {
		strays, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are valid, and an unreadable directory is a fault already.
		for _, stray := range strays {
			r.add(rules.Warnf(top(filepath.Join(dir, stray)), "not loaded; only NAME%s directly in %s is", policy.RulesSuffix, dir))
		}
	}
}
