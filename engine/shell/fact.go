package shell

import "ssg/engine/shell/internal/fact"

// Fact is one command that a line runs, one effect of that command, or one file that it touches.
type Fact = fact.Fact

// Effect is what an action does, as the effect field of a rule shows it.
type Effect = fact.Effect

// The effects, which docs/analysis.md describes.
const (
	Read             = fact.Read
	Source           = fact.Source
	Create           = fact.Create
	Append           = fact.Append
	Overwrite        = fact.Overwrite
	Move             = fact.Move
	Delete           = fact.Delete
	DeleteTree       = fact.DeleteTree
	Chmod            = fact.Chmod
	ChmodTree        = fact.ChmodTree
	Stash            = fact.Stash
	StashIgnored     = fact.StashIgnored
	Clean            = fact.Clean
	CleanIgnored     = fact.CleanIgnored
	GitDiscard       = fact.GitDiscard
	GitRewriteRemote = fact.GitRewriteRemote
	GitLeaseRemote   = fact.GitLeaseRemote
	GitDeleteRemote  = fact.GitDeleteRemote
	WipeDisk         = fact.WipeDisk
	RunDownload      = fact.RunDownload
	DestroyInfra     = fact.DestroyInfra
	DestroyData      = fact.DestroyData
	PrintSecret      = fact.PrintSecret
	ChangeGuard      = fact.ChangeGuard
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
func TakesUntracked(effect Effect) bool { return fact.TakesUntracked(effect) }
