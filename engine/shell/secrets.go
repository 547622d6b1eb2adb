package shell

import (
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// Secrets are the files whose reading the caller's rules stop. Only their content is followed to where it is shown
// or loaded, and only they are tried with the pattern of a recursive search.
type Secrets interface {
	IsSecret(read Fact) bool
	// SecretGlobs returns globs that between them match every such file.
	SecretGlobs() []string
	// IsLoadable reports whether a file is named like those that programs load their secrets from. Such a file is
	// not followed as a script, and a script that reads it without printing it only loads it.
	IsLoadable(name string) bool
}

// Match is the operation of a read that IsSecret is asked about once more, because a search has matched in the file.
const Match = fact.Match

// Grep is a tool's search through the content of files. Like rg --hidden, it leaves out what git ignores.
type Grep struct {
	Pattern       string
	Type          string // The extension of the files, if it is limited to one.
	Fixed, NoCase bool
	Context       bool // It also shows the lines around a match.
	Ignored       bool // It also looks into ignored files.
}

// Reads lists what the tool reads below dir: the files that its globs pick, and the secret ones in which it matches.
// A glob that starts with "!" leaves files out. Without a pattern, it reads all that they pick.
func (g Grep) Reads(dir string, globs []string, env Env) ([]Fact, error) {
	a := state.New(nil, env.Layout, env.Dir, nil, env.Likely, 0)
	env.tellSecrets(a)
	c, grep := &state.Command{ShowsContext: g.Context}, state.Grep{Search: state.Search{Dir: dir}}
	if !g.Ignored {
		grep.IgnoreFiles = state.RipgrepIgnores
	}
	if g.Type != "" {
		grep.Extensions = state.ExtensionsOf(g.Type)
	}
	if g.Pattern != "" {
		find := val.Pattern{Texts: []string{g.Pattern}, Fixed: g.Fixed, NoCase: g.NoCase}.Finder()
		c.Finds = func(line string) bool { _, found := find(line); return found }
		a.Show(c, a.SecretsFound(c, grep, globs))
	}
	a.ReadPicked(c, grep.Search, globs)
	return exported(a)
}

func (env Env) tellSecrets(a *state.State) {
	if env.Secrets == nil {
		return
	}
	a.SecretGlobs, a.IsLoadable = env.Secrets.SecretGlobs, env.Secrets.IsLoadable
	a.IsSecret = func(read fact.Fact) bool {
		return env.Secrets.IsSecret(Fact{Command: read.Command, Program: read.Program, Args: read.Args, Path: read.Path, Place: read.Place, Detail: read.Detail})
	}
}
