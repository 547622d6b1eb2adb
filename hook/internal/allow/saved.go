package allow

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/atomicfile"
	"ssg/internal/locate"
	"ssg/internal/owner"
)

const savedHeader = "# Saved by ssg allow --always, or by \"Always allow\" in the dashboard.\n" +
	"# To take a rule back, run ssg allow --revoke with its id, or delete it here.\n"

// ruleFile is a file of saved rules, as it is on disk.
type ruleFile struct {
	path   string
	source []byte
	mode   fs.FileMode
	rules  []rules.Rule
}

// Save adds the rules that Rules drafted for a call to their files: all of them, or none. The bytes already there
// stay as they are. A call that is still waiting has its hook record the answer; for any other, Save does.
func (e Exceptions) Save(stop audit.Record, list []Rule, waiting bool) error {
	return locked(e.Dirs, func() (err error) {
		var added []Rule
		defer func() {
			for _, rule := range slices.Backward(added) {
				if err != nil {
					err = errors.Join(err, removeRule(rule))
				}
			}
		}()
		var ids []string
		for _, rule := range list {
			isNew, err := addRule(rule)
			if err != nil {
				return err
			}
			if ids = append(ids, rule.ID); isNew {
				added = append(added, rule)
			}
		}
		call, _ := stop.Call(e.Dirs)
		d := e.Evaluator.Evaluate(call)
		// It proves nothing on another branch, or where a new rule objects to content that the record lacks.
		telling := (stop.Branch == "" || cmp.Or(Branch(call, d), stop.Branch) == stop.Branch) && (!stop.Omitted || slices.Contains(stop.Rules(), d.RuleID))
		if d.Verdict.Stricter(rules.Log) && telling {
			return fmt.Errorf("%s would still stop the call, so nothing was saved: %s", d.RuleID, strings.TrimSuffix(d.Reason, "."))
		}
		if waiting {
			return nil
		}
		return e.record(stop, audit.RuleSaved, stop.ID, "The user allowed this call for good, with "+strings.Join(ids, ", ")+".")
	})
}

// Saved lists the user's saved rules, then the project's.
func (e Exceptions) Saved(project string) (list []Rule, err error) {
	for _, root := range slices.Compact([]string{e.Dirs.Home, project}) {
		for _, name := range []string{engine.ApprovalsFile, engine.AllowedFile} {
			if root == "" {
				continue
			}
			file, readErr := readRuleFile(filepath.Join(locate.RulesDir(root), name))
			err = errors.Join(err, readErr)
			for _, rule := range file.rules {
				saved := Rule{ID: rule.ID, Condition: rule.Condition(), File: file.path}
				if call, says := strings.CutPrefix(rule.Message, savedFor); says {
					saved.Call = strings.TrimSuffix(call, ".")
				}
				if rule.Verdict == rules.Allow && rule.Enabled {
					list = append(list, saved)
				}
			}
		}
	}
	return list, err
}

func addRule(rule Rule) (isNew bool, err error) {
	file, err := readRuleFile(rule.File)
	if err != nil {
		return false, err
	}
	if saved := file.find(rule.ID); saved != nil {
		if !saved.Enabled {
			return false, fmt.Errorf("%s holds this rule, switched off", saved.Position)
		}
		return false, nil
	}
	return true, file.write(fmt.Appendf(file.source, "\n%s\n", rule.Text))
}

// removeRule cuts out the rule's lines, and the empty line that addRule put before them.
func removeRule(rule Rule) error {
	file, err := readRuleFile(rule.File)
	saved := file.find(rule.ID)
	if saved == nil {
		return err
	}
	lines := slices.Collect(bytes.Lines(file.source))
	start := saved.Position.Line - 1
	for end := start + 1; end <= len(lines); end++ {
		if alone, err := rules.Parse(file.path, bytes.Join(lines[start:end], nil)); err != nil || len(alone) != 1 || alone[0].ID != rule.ID {
			continue
		}
		if start > 0 && len(bytes.TrimSpace(lines[start-1])) == 0 {
			start--
		}
		return file.write(bytes.Join(slices.Delete(lines, start, end), nil))
	}
	return fmt.Errorf("%s: the rule has no lines to itself; delete it by hand", saved.Position)
}

func readRuleFile(path string) (file ruleFile, err error) {
	file = ruleFile{path: path, source: []byte(savedHeader), mode: 0o600}
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file, nil
	case err != nil:
		return file, err
	case !info.Mode().IsRegular():
		// A cloned repository could link it to the rules of another level.
		return file, fmt.Errorf("%s is a link or a directory; edit its rules by hand", path)
	}
	file.mode = info.Mode().Perm()
	if file.source, err = os.ReadFile(path); err == nil {
		file.rules, err = rules.Parse(path, file.source)
	}
	return file, err
}

func (f ruleFile) find(id string) *rules.Rule {
	if i := slices.IndexFunc(f.rules, func(rule rules.Rule) bool { return rule.ID == id }); i >= 0 {
		return &f.rules[i]
	}
	return nil
}

func (f ruleFile) write(source []byte) error {
	if f.mode&0o200 == 0 {
		return fmt.Errorf("%s is read-only", f.path)
	}
	if string(source) == savedHeader {
		return os.Remove(f.path)
	}
	if _, err := rules.Parse(f.path, source); err != nil {
		return err
	}
	if err := owner.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(f.path, source, f.mode)
}
