package dashboard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/approval"
	"ssg/hook/audit"
	"ssg/internal/atomicfile"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/internal/owner"
)

const (
	approvalsHeader = "# Saved by \"Always allow\" in the dashboard. These rules answer an ask and never lift a deny.\n" +
		"# Delete one to be asked again.\n"
	maxRuleValue = 16 << 10
)

// offer is the rule that "always allow" would save.
type offer struct {
	id         string
	Rule, File string
	ShortFile  string
	Sensitive  bool // It holds something that the audit log would leave out.
}

// offerFor judges the call again, so that the file to be written is never one that a message merely named.
func (s *server) offerFor(request approval.Request) *offer {
	call := request.Call
	call.Dirs, call.RulesDir, call.Explain = s.Gate.Dirs, "", true
	decision := s.Gate.Evaluator.Evaluate(call)
	asked := slices.IndexFunc(decision.Steps, func(step engine.Step) bool {
		return step.Verdict == rules.Ask && step.RuleID == request.Decision.RuleID && step.Source == decision.Source
	})
	if request.Decision.AlwaysAsk || decision.AlwaysAsk || decision.Verdict != rules.Ask || asked < 0 {
		return nil
	}
	target, field, value := subjectOf(call, decision.Steps[asked])
	// A rule with invisible characters could not be shown as it is saved.
	if target == "" || value == "" || len(value) > maxRuleValue || display.Block(value) != value {
		return nil
	}
	dir := locate.RulesDir(call.Dirs.Home)
	if decision.Source != "" {
		dir = filepath.Dir(decision.Source)
	}
	body := fmt.Sprintf("  priority 100\n  ALLOW %s\n  IF %s EQUALS %s\n", target, field, rules.Quote(value))
	id := fmt.Sprintf("approved-%.6x", sha256.Sum256([]byte(body)))
	file := filepath.Join(dir, engine.ApprovalsFile)
	return &offer{
		id: id, Rule: "rule " + id + " {\n" + body + "}", File: file, ShortFile: short(call.Dirs.Home, file),
		Sensitive: audit.Redact(value) != value,
	}
}

// subjectOf names the whole line of a shell call, and otherwise what the asking rule was about.
func subjectOf(call engine.Call, asked engine.Step) (target rules.Target, field, value string) {
	line, _ := call.Input["command"].(string)
	switch {
	case call.Target == rules.Execution:
		return call.Target, "command", line
	case asked.Path != "":
		return asked.Target, "path", asked.Path
	case call.Target == rules.Agent:
		return "", "", "" // Its command is a prompt, which is never stored.
	}
	return call.Target, "command", line
}

// save adds the rule to its file. The bytes already there stay as they are.
func (o *offer) save() error {
	if o == nil {
		return errors.New("this call cannot be allowed for good")
	}
	source, mode, err := readApprovals(o.File)
	if err != nil {
		return err
	}
	saved, err := rules.Parse(o.File, source)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(saved, func(rule rules.Rule) bool { return rule.ID == o.id }); i >= 0 {
		if !saved[i].Enabled {
			return fmt.Errorf("%s holds this rule, switched off", saved[i].Position)
		}
		return nil // Another card for the same call was answered first.
	}
	source = fmt.Appendf(source, "\n%s\n", o.Rule)
	if _, err := rules.Parse(o.File, source); err != nil {
		return err
	}
	if err := owner.MkdirAll(filepath.Dir(o.File), 0o700); err != nil {
		return err
	}
	return atomicfile.Write(o.File, source, mode)
}

func readApprovals(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return []byte(approvalsHeader), 0o600, nil
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		// A cloned repository could link it to rules where an ALLOW does more than answer an ask.
		return nil, 0, fmt.Errorf("%s is a link or a directory; add the rule by hand", path)
	case info.Mode()&0o200 == 0:
		return nil, 0, fmt.Errorf("%s is read-only", path)
	}
	source, err := os.ReadFile(path)
	return source, info.Mode().Perm(), err
}
