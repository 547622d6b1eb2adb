package engine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"ssg/engine/internal/dotenv"
	"ssg/engine/internal/loss"
	"ssg/engine/internal/policy"
	"ssg/engine/rules"
	"ssg/engine/shell"
)

// maxKeyNames bounds the list in a reason.
const maxKeyNames = 40

// secretRules are those of the starter that keep files from being read.
var secretRules = []string{"no-env-files", "no-private-keys", "no-credential-files"}

// IsSecret reports whether the rules would stop a read. A file that only git excuses counts here, and passes when
// its action is judged.
func (l *actionList) IsSecret(read shell.Fact) bool {
	action := l.base
	action.Target, action.Effect, action.Inner = rules.Read, string(shell.Read), l.call.Target == rules.Execution
	action.Command, action.Program, action.Args = read.Command, read.Program, read.Args
	if action.Place, action.Paths = read.Place, []string{read.Path}; read.Place == "" {
		action.Place, action.Paths = l.layout.Locate(l.layout.System.Clean(read.Path))
	}
	action.Look = func(field string, _ func(string) bool) string {
		if field == rules.GuardField {
			return l.guard.Of(&action)
		}
		return ""
	}
	judgement, err := l.policy.Judge([]rules.Action{action})
	if err != nil {
		return false
	}
	// The first starter cannot excuse a committed test secret, and it let every search pass.
	if rule := judgement.Final.Rule; read.Operation == shell.Match && rule != nil && slices.Contains(secretRules, rule.ID) && !rule.Tests(rules.GitField) {
		return l.survey().InGit(action.Paths[0]) != loss.Committed
	}
	return judgement.Final.Interrupts() || judgement.Observed.Interrupts()
}

// SecretGlobs returns globs of the paths whose reading a rule stops.
func (l *actionList) SecretGlobs() []string {
	return l.pathGlobs(func(rule *rules.Rule) bool { return rule.Target.Covers(rules.Read) && rule.Verdict.Stricter(rules.Log) })
}

// IsLoadable goes by names and not by the rules, so that a script cannot read what a user's own rule protects.
func (*actionList) IsLoadable(name string) bool {
	const globs = ".env* *.env .flaskenv .dev.vars .secrets secrets secrets.* credentials.* client_secret* service*account*.json *adminsdk*.json *.pem *.key *.p8 *.p12 *.pfx"
	base := strings.ToLower(path.Base(name))
	if slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".sql", ".mk"}, path.Ext(base)) || strings.Contains(name, "/.ssh/") || strings.Contains(name, "/.aws/") {
		return false
	}
	return slices.ContainsFunc(strings.Fields(globs), func(glob string) bool { matches, _ := path.Match(glob, base); return matches })
}

// grep says what a client's search tool looks for.
func (l *actionList) grep() shell.Grep {
	isSet := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return l.call.Input[key] == true })
	}
	return shell.Grep{
		Pattern: l.base.Command, Type: inputText(l.call, "type"),
		Fixed:   isSet("literal", "fixed_strings") || l.call.Input["IsRegex"] == false,
		NoCase:  isSet("-i", "ignoreCase", "CaseInsensitive") || l.call.Client == "gemini" && !isSet("case_sensitive"),
		Ignored: isSet("no_ignore"),
		Context: slices.ContainsFunc([]string{"-A", "-B", "-C", "context", "before", "after"}, func(key string) bool { return l.call.Input[key] != nil }),
	}
}

// keyNames tells the model which keys a file of secrets sets, which is often all that it wanted to know.
func (l *actionList) keyNames(m policy.Match) string {
	if m.Verdict() != rules.Block || m.Action.Effect != string(shell.Read) || m.Level.Name == SelfProtection || !m.Rule.Tests("path") ||
		!l.detailOf(m.Action).onThisDisk {
		return ""
	}
	var names []string
	for _, entry := range dotenv.Read(l.layout.Disk, pathOf(m.Action)) {
		if !slices.Contains(names, entry.Key) {
			names = append(names, entry.Key)
		}
	}
	if len(names) == 0 {
		return ""
	}
	if more := len(names) - maxKeyNames; more > 0 {
		names = append(names[:maxKeyNames], fmt.Sprintf("and %d more", more))
	}
	return " Its keys are: " + strings.Join(names, ", ") + "."
}
