package shell

import (
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/programs"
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

	fact.Detail
}

// exported copies the facts, since a released type cannot become an alias of an internal one.
func exported(a *state.State) ([]Fact, error) {
	if a.Err != nil {
		return nil, a.Err
	}
	facts := make([]Fact, len(a.Facts))
	for i, f := range a.Facts {
		f.Contained = f.Path == "" && programs.IsContained(f.Command, f.Program, f.Args)
		facts[i] = Fact{f.Command, f.Program, f.Args, Effect(f.Effect), f.Path, f.Place, f.Detail}
	}
	return facts, nil
}

// Script is a file, or a task in one, that a line starts.
type Script = fact.Script

// Git is what a git command that discards, stashes or pushes works on.
type Git = fact.Git

// Effect is what an action does, as the effect field of a rule shows it.
type Effect string

// The effects, which docs/reference/analysis.md describes.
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
	GitDiscard       = Effect(fact.GitDiscard)
	GitStash         = Effect(fact.GitStash)
	GitRewriteRemote = Effect(fact.GitRewriteRemote)
	GitLeaseRemote   = Effect(fact.GitLeaseRemote)
	GitDeleteRemote  = Effect(fact.GitDeleteRemote)
	WipeDisk         = Effect(fact.WipeDisk)
	RunDownload      = Effect(fact.RunDownload)
	DestroyInfra     = Effect(fact.DestroyInfra)
	DestroyData      = Effect(fact.DestroyData)
	ApplyInfra       = Effect(fact.ApplyInfra)
	DeleteRemote     = Effect(fact.DeleteRemote)
	Publish          = Effect(fact.Publish)
	PrintSecret      = Effect(fact.PrintSecret)
	ChangeGuard      = Effect(fact.ChangeGuard)
	Undo             = Effect(fact.Undo)
)

// Effects lists every effect, as rules spell it.
func Effects() []string {
	var names []string
	for _, effect := range []Effect{
		Read, Source, Create, Append, Overwrite, Move, Delete, DeleteTree, Chmod, ChmodTree,
		GitDiscard, GitStash, GitRewriteRemote, GitLeaseRemote, GitDeleteRemote, WipeDisk, RunDownload,
		DestroyInfra, DestroyData, ApplyInfra, DeleteRemote, Publish, PrintSecret, ChangeGuard, Undo,
	} {
		names = append(names, string(effect))
	}
	return names
}
