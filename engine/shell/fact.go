package shell

import (
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
)

// Fact is one command that a line runs, one effect of that command, or one file that it touches.
type Fact struct {
	Command string // The command's own text, without its wrappers.
	Program string
	Args    []string
	Effect  Effect

	// Path is absolute but not clean, since ".." may follow a link. It may be a glob.
	Path string
	// Place is set where Path is no path on this machine: it is on another host, or its start is unknown.
	Place string
}

// exported copies the facts, since a released type cannot become an alias of an internal one.
func exported(a *state.State) ([]Fact, error) {
	if a.Err != nil {
		return nil, a.Err
	}
	facts := make([]Fact, len(a.Facts))
	for i, f := range a.Facts {
		facts[i] = Fact{f.Command, f.Program, f.Args, Effect(f.Effect), f.Path, f.Place}
	}
	return facts, nil
}

// Effect is what an action does, as the effect field of a rule shows it.
type Effect string

// The effects, which docs/analysis.md describes.
const (
	Read             = Effect(fact.Read)
	Source           = Effect(fact.Source)
	Create           = Effect(fact.Create)
	Append           = Effect(fact.Append)
	Overwrite        = Effect(fact.Overwrite)
	Move             = Effect(fact.Move)
	Delete           = Effect(fact.Delete)
	DeleteTree       = Effect(fact.DeleteTree)
	Chmod            = Effect(fact.Chmod)
	ChmodTree        = Effect(fact.ChmodTree)
	Stash            = Effect(fact.Stash)
	StashIgnored     = Effect(fact.StashIgnored)
	Clean            = Effect(fact.Clean)
	CleanIgnored     = Effect(fact.CleanIgnored)
	GitDiscard       = Effect(fact.GitDiscard)
	GitRewriteRemote = Effect(fact.GitRewriteRemote)
	GitLeaseRemote   = Effect(fact.GitLeaseRemote)
	GitDeleteRemote  = Effect(fact.GitDeleteRemote)
	WipeDisk         = Effect(fact.WipeDisk)
	RunDownload      = Effect(fact.RunDownload)
	DestroyInfra     = Effect(fact.DestroyInfra)
	DestroyData      = Effect(fact.DestroyData)
	PrintSecret      = Effect(fact.PrintSecret)
	ChangeGuard      = Effect(fact.ChangeGuard)
)

// Effects lists every effect, as rules spell it.
func Effects() []string {
	var names []string
	for _, effect := range []Effect{
		Read, Source, Create, Append, Overwrite, Move, Delete, DeleteTree, Chmod, ChmodTree, Stash, StashIgnored, Clean, CleanIgnored,
		GitDiscard, GitRewriteRemote, GitLeaseRemote, GitDeleteRemote, WipeDisk, RunDownload, DestroyInfra, DestroyData, PrintSecret, ChangeGuard,
	} {
		names = append(names, string(effect))
	}
	return names
}

// TakesUntracked reports whether an effect is on those files only that git does not track.
func TakesUntracked(effect Effect) bool { return fact.TakesUntracked(fact.Effect(effect)) }
