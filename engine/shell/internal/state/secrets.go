package state

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ssg/engine/internal/dotenv"
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/val"
)

// maxAsked bounds the files of a line that the rules are asked about. A read of any other stays a read.
const maxAsked = 256

// SecretKind says where a secret comes from.
type SecretKind int

const (
	InVariable    SecretKind = iota
	InStore                  // A program prints it.
	InEnvironment            // The whole of it.
	InFile                   // One that the line names.
	InSearch                 // A file in which a recursive search matches.
)

// Secret is something that is followed through the line's values, to see whether it is shown.
type Secret struct {
	Kind SecretKind
	// Lines are those that a search prints, or samples of the environment, as far as filters have let them through.
	Lines    []string
	Picked   bool // Only some lines of the file are taken, such as that of one key.
	Loaded   bool // A variable or a program has taken it.
	Reshaped bool // Its lines may no longer start as they do in the file.

	shown    bool
	source   *Command
	path     string // Of a search's file.
	from, to int    // The facts of a named file's read.
}

// secrecy is what a line has done with secrets.
type secrecy struct {
	// IsSecret reports whether the rules stop a command from reading a file. It may be nil.
	IsSecret func(fact.Fact) bool
	// SecretGlobs returns globs of all such files.
	SecretGlobs func() []string
	// IsLoadable reports whether a file is named like those that programs load their secrets from.
	IsLoadable func(name string) bool

	Captured bool // What is printed now goes to a pipe, a file or a substitution.
	Piped    bool // The input comes from a pipe.

	secrets  []*Secret
	named    map[string]string // The values of inherited variables.
	opened   []string          // Files that may have filled variables, and have not been looked at yet.
	filled   []string
	asked    int
	latest   *Command
	searched searchBudget
}

// NewSecret returns a value that stands for a secret which c prints.
func (s *secrecy) NewSecret(c *Command, secret Secret) string {
	if len(s.secrets) == val.MaxSecrets {
		return val.Secret(val.MaxSecrets - 1)
	}
	secret.source = c
	s.secrets = append(s.secrets, &secret)
	return val.Secret(len(s.secrets) - 1)
}

// cleared names a variable that is set while the environment holds only what the line has put there.
const cleared = sureMark + "-i"

// ClearEnvironment drops the inherited variables, until the subshell ends.
func (a *State) ClearEnvironment() { a.Set(cleared, "") }

// Environment returns a value that stands for all variables. Its samples tell whether a filter would let secrets through.
func (a *State) Environment(c *Command) string {
	const samples = "API_KEY API_TOKEN SECRET_KEY CLIENT_SECRET PASSWORD DB_PASSWORD AUTH_TOKEN ACCESS_TOKEN PRIVATE_KEY CREDENTIALS DATABASE_URL " +
		"POSTGRES_PASSWORD JWT_SECRET AWS_SECRET_ACCESS_KEY AZURE_CLIENT_SECRET GITHUB_TOKEN GH_TOKEN HF_TOKEN OPENAI_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY " +
		"STRIPE_SECRET_KEY SLACK_BOT_TOKEN SUPABASE_SERVICE_KEY"
	if a.Host != nil && a.Host.Throwaway || a.variables[cleared] != nil && len(a.secrets) == 0 {
		return val.Unknown
	}
	return a.NewSecret(c, Secret{Kind: InEnvironment, Lines: val.Each(strings.Fields(samples), func(name string) string { return name + "=" + val.Unknown })})
}

// SecretsIn lists the secrets of a value.
func (s *secrecy) SecretsIn(value string) (found []*Secret) {
	for n := range val.Secrets(value) {
		if n < len(s.secrets) {
			found = append(found, s.secrets[n])
		}
	}
	return found
}

// Keep returns a value with only some of its secrets.
func (s *secrecy) Keep(value string, keep func(*Secret) bool) string {
	return val.KeepSecrets(value, func(n int) bool { return n < len(s.secrets) && keep(s.secrets[n]) })
}

// Take notes that a variable or a program takes the secrets in values.
func (s *secrecy) Take(values ...string) {
	for i := 0; i < len(values) && len(s.secrets) > 0; i++ {
		for _, secret := range s.SecretsIn(values[i]) {
			secret.Loaded = true
		}
	}
}

// Set gives a variable its values.
func (a *State) Set(name string, values ...string) {
	a.Take(values...)
	a.scope.Set(name, values...)
}

// Expand is Variable for a value that may be printed: an inherited one that holds a secret stands for that.
func (a *State) Expand(name string) []string {
	if values := a.Variable(name); values != nil || !val.IsTellingName(name) && !a.isFilled(name) {
		return values
	}
	if a.named[name] == "" {
		a.named[name] = a.NewSecret(nil, Secret{Kind: InVariable})
	}
	return []string{a.named[name]}
}

// plainValue matches the settings that share a file with secrets: a short word, a path, a host or a bare address.
var plainValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.{0,7}|[a-z]{0,12}|[.~]*/[\w./-]*|[a-z0-9-]+(\.[a-z0-9-]+)+|[a-z]+(-[a-z]+)+-\d|https?://[\w.:-]+(/[a-z0-9]{0,12})*)$`)
})

// isFilled reports whether a secret file that the line has loaded sets a variable.
func (a *State) isFilled(name string) bool {
	for ; len(a.opened) > 0; a.opened = a.opened[1:] {
		a.filled = append(a.filled, a.SecretKeys(a.opened[0])...)
	}
	return slices.Contains(a.filled, name)
}

// SecretKeys lists the keys of a dotenv file whose values may be secrets.
func (a *State) SecretKeys(file string) (keys []string) {
	for _, entry := range dotenv.Read(a.Layout.Disk, a.Key(file)) {
		if value := strings.Trim(entry.Value, `"'`); !plainValue().MatchString(value) || value != "" && val.IsTellingName(entry.Key) {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

// Open reports a read or a source of a file. It returns a value that stands for its secrets, or "" if the rules see none.
func (a *State) Open(c *Command, effect fact.Effect, name string) string {
	from := len(a.Facts)
	a.File(c, effect, name)
	for _, found := range a.Facts[from:] {
		if a.asked++; a.IsSecret == nil || a.asked > maxAsked || len(a.secrets) >= val.MaxSecrets-1 {
			break
		}
		if a.IsSecret(found) {
			if found.Place == "" {
				a.opened = append(a.opened, found.Path)
			}
			return a.NewSecret(c, Secret{Kind: InFile, from: from, to: len(a.Facts)})
		}
	}
	return ""
}

// PlainLines returns the lines of a named file, if all its secrets are sure to stand behind a "=".
func (a *State) PlainLines(secret *Secret) (lines []string, ok bool) {
	for _, read := range a.Facts[secret.from:secret.to] {
		more, plain := dotenv.PlainLines(a.Layout.Disk, read.Path)
		if !plain || read.Place != "" || strings.Contains(read.Path, "$") || more == nil && !a.IsHiddenName(path.Base(read.Path)) {
			return nil, false
		}
		lines = append(lines, more...)
	}
	return lines, !secret.Reshaped
}

// Capture runs commands whose output the model does not get to see, if captured is set.
func (s *secrecy) Capture(captured bool, run func()) {
	defer Swap(&s.Captured, s.Captured || captured)()
	run()
}

// Print notes what a command prints.
func (a *State) Print(c *Command, text string) {
	if a.latest = c; !a.Captured {
		a.Show(c, text)
	}
}

// Show reports that the secrets in a text reach the model, or leave the machine.
func (a *State) Show(c *Command, text string) {
	if len(a.secrets) == 0 {
		return
	}
	for _, secret := range a.SecretsIn(text) {
		switch {
		case secret.shown || secret.Kind == InFile:
		case secret.Kind == InSearch:
			a.addFile(secret.source, fact.Read, secret.path, "")
		case secret.source != nil:
			a.Report(secret.source, fact.PrintSecret)
		case c != nil:
			a.Report(c, fact.PrintSecret)
			continue // Each command that prints a variable is reported.
		}
		secret.shown = true
	}
}

// written notes the secrets in what is written to a file. A copy of a whole secret file is a read of it.
func (a *State) written(key, text string) {
	switch device, _, _ := strings.Cut(strings.TrimPrefix(key, "/dev/"), "/"); {
	case val.Among(device, "stdout stderr tty console pts tcp udp") || val.Among(key, "/dev/fd/1 /dev/fd/2"):
		a.Show(a.latest, text)
	case device == "null":
		a.Take(a.Keep(text, func(s *Secret) bool { return s.Picked }))
	case !IsStream(key):
		a.Show(a.latest, a.Keep(text, func(s *Secret) bool { return s.Kind == InFile && !s.Picked }))
	}
}

// SettleSecrets ends the line. A read of a file whose secrets were only loaded becomes a source.
func (a *State) SettleSecrets() {
	for _, secret := range slices.DeleteFunc(a.secrets, func(s *Secret) bool { return !s.Loaded || s.shown }) {
		for i := secret.from; i < secret.to; i++ {
			a.Facts[i].Effect = fact.Source
		}
	}
}
