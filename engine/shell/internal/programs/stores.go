package programs

import (
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// store is a row of subcommands that print a secret which the program keeps or fetches. Its fields are a destruction's.
type store struct{ names, valued, verbs, except string }

var stores = []store{
	{names: "gpg", verbs: "-export-secret-keys|export-secret-key|export-secret-subkeys"},
	{names: "security", verbs: "dump-keychain, find-*-password -w|g"},
	{names: "aws", valued: cloudValued, verbs: "configure export-credentials, configure get *secret*, secretsmanager get-secret-value"},
	{names: "kubectl", valued: kubectlValued, verbs: "config view -raw, get secret|secrets * -o|output"},
	{names: "git", valued: "C c", verbs: "credential fill"},
}

func reportStoredSecret(a *state.State, c *state.Command) {
	for _, row := range stores {
		if !val.Among(family(c.Name), row.names) {
			continue
		}
		if given := opt.Parse(c.Args(), row.valued, opt.Anywhere); isOneOf(given, row.verbs) && !isOneOf(given, row.except) && !isPreview(c, given) {
			a.Report(c, fact.PrintSecret)
		}
	}
}
