package allow

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/display"
	"ssg/internal/git"
	"ssg/internal/jsonline"
	"ssg/internal/locate"
)

const (
	maxRuleBytes = 16 << 10
	// savedFor starts the message of a saved rule. The id of the stopped call follows.
	savedFor = "The user allowed this for good, after call "
)

// Rule is an ALLOW that is saved, or is about to be.
type Rule struct {
	ID        string `json:"id"`
	Call      string `json:"call,omitempty"` // The id of the stopped call that it was saved for.
	Condition string `json:"condition"`
	File      string `json:"file"`
	Text      string `json:"-"` // As it will be written.
}

// Rules drafts the narrowest rules that let a stopped call through for good: one for each level and kind of stop.
func (e Exceptions) Rules(stop audit.Record) ([]Rule, error) {
	if err := e.checkForGood(stop); err != nil {
		return nil, err
	}
	type draft struct{ file, target, condition string }
	var drafts []draft
	priorities := map[draft]int{}
	for _, action := range stop.Details().Actions {
		target, tests, err := subject(stop, action)
		if err != nil {
			return nil, err
		}
		root, name := stop.Project, engine.AllowedFile
		if action.Level != engine.ProjectLevel {
			root, tests = e.Dirs.Home, append(tests, equals("project", filepath.ToSlash(stop.Project)))
		}
		if action.Path == "" || stop.Target == rules.Execution { // A relative path means another file elsewhere.
			tests = append(tests, equals("cwd", engine.Call{Project: stop.Project, Dir: stop.Cwd}.Cwd()))
		}
		if stop.Branch != "" { // What git does depends on where it stands.
			tests = append(tests, equals("branch", stop.Branch))
		}
		if action.Verdict == rules.Ask && action.Level != engine.SelfProtection {
			name = engine.ApprovalsFile
		}
		d := draft{filepath.Join(locate.RulesDir(root), name), string(target), strings.Join(tests, "\n  AND ")}
		if _, known := priorities[d]; !known {
			drafts = append(drafts, d)
		}
		priorities[d] = max(priorities[d], action.Priority+1)
	}
	var list []Rule
	for _, d := range drafts {
		// A rule with invisible characters could not be shown as it is saved.
		if len(d.condition) > maxRuleBytes || display.Block(d.condition) != d.condition {
			return nil, errors.New("the call is too long for a rule, or holds invisible characters")
		}
		body := fmt.Sprintf("  priority %d\n  ALLOW %s\n  IF %s\n", priorities[d], d.target, d.condition)
		id := fmt.Sprintf("approved-%.6x", sha256.Sum256([]byte(filepath.Base(d.file)+body)))
		text := fmt.Sprintf("rule %s {\n%s  MESSAGE %s\n}", id, body, rules.Quote(savedFor+stop.ID+"."))
		if _, err := rules.Parse(d.file, []byte(text)); err != nil {
			return nil, fmt.Errorf("no rule can name this call: %w", err)
		}
		list = append(list, Rule{ID: id, Call: stop.ID, Condition: d.condition, File: d.file, Text: text})
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("no saved rule can lift %s", stop.RuleID)
	}
	return list, nil
}

func (e Exceptions) checkForGood(stop audit.Record) error {
	if err := e.Check(stop); err != nil {
		return err
	}
	for _, action := range stop.Details().Actions {
		if strings.HasPrefix(action.RuleID, "catalog:") {
			return fmt.Errorf("%s comes from a tool catalog, which no saved rule answers", action.RuleID)
		}
		if action.AlwaysAsk {
			return fmt.Errorf("the rule %s says APPROVAL always, so it has to be answered each time", action.RuleID)
		}
	}
	switch {
	case stop.Redacted:
		return errors.New("a secret was redacted from its record, so no rule can name the call exactly")
	case stop.Cut:
		return errors.New("text was cut from its record, so no rule can name the call exactly")
	}
	return nil
}

// Branch is the one checked out in the project, if a git command was stopped there.
func Branch(call engine.Call, decision engine.Decision) string {
	runsGit := func(a engine.Step) bool {
		return strings.HasPrefix(a.Effect, "git-") || strings.HasPrefix(a.Command, "git ")
	}
	if call.Project == "" || !slices.ContainsFunc(decision.Deciding, runsGit) {
		return ""
	}
	repo, inGit := git.Find(call.Project)
	if !inGit {
		return ""
	}
	return repo.Branch()
}

// subject names the whole line of a shell call, and otherwise what the action was about.
func subject(stop audit.Record, action engine.Step) (target rules.Target, tests []string, err error) {
	switch {
	case stop.Target == rules.Execution:
		return stop.Target, []string{equals("command", stop.Command)}, nil
	case action.Path != "" && action.Target != "":
		tests = []string{equals("path", action.Path)}
		if action.Effect != "" {
			tests = append(tests, equals("effect", action.Effect))
		}
		if stop.Program != "" {
			tests = append(tests, equals("program", stop.Program))
		}
		return action.Target, tests, nil
	case stop.MCPTool != "":
		tests = []string{equals("mcp.server", stop.MCPServer), equals("mcp.tool", stop.MCPTool)}
		arguments := stop.Details().Arguments
		for _, key := range slices.Sorted(maps.Keys(arguments)) {
			if strings.ContainsFunc(key, func(r rune) bool { return !strings.ContainsRune(nameCharacters, r) }) {
				return "", nil, fmt.Errorf("no rule can name the argument %q", key)
			}
			text, isText := arguments[key].(string)
			if !isText {
				text = jsonline.Text(arguments[key])
			}
			if arguments[key] != nil {
				tests = append(tests, equals("input."+key, text))
			}
		}
		return rules.Any, tests, nil
	case stop.Target != "" && stop.Target != rules.Agent && stop.Command != "":
		return stop.Target, []string{equals("command", stop.Command)}, nil
	}
	return "", nil, errors.New("its record leaves out the tool's arguments, so no rule can name the call exactly")
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

func equals(field, value string) string { return field + " EQUALS " + rules.Quote(value) }
