package undo

import (
	"context"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/internal/git"
)

// Ref is a branch or a stash that a call moved or dropped. Undo leaves it as it is.
type Ref struct {
	Call    string `json:"call"`
	Name    string `json:"name"`
	Old     string `json:"old"`
	New     string `json:"new,omitempty"` // Empty if it was dropped.
	Command string `json:"command"`       // It brings the old one back.

	committed bool
}

func (h *History) refsOf(ctx context.Context, call *Call) []Ref {
	h.dropFollowers(ctx, call)
	var refs []Ref
	for _, move := range call.moves {
		ref := Ref{Call: call.ID, Name: "a stash", Old: move.Old, New: move.New}
		words := []string{"git"}
		if move.Repo != "." {
			words = append(words, "-C", h.Project.Path(move.Repo))
		}
		branch, isBranch := strings.CutPrefix(string(move.Ref), git.BranchPrefix)
		for _, head := range call.moves {
			ref.committed = ref.committed || head.Committed && head.Old == move.Old && head.New == move.New
		}
		repo, _ := git.At(h.Project.Path(move.Repo))
		switch {
		case move.Ref == "HEAD":
			continue
		case !isBranch:
			words = append(words, "stash", "store", move.Old)
		case move.New == "":
			words = append(words, "branch", branch, move.Old)
		case repo.Branch() != branch:
			words = append(words, "branch", "-f", branch, move.Old)
		case ref.committed:
			words = append(words, "reset", "--soft", move.Old)
		case call.dirty: // With --keep, git would refuse.
			words = append(words, "reset", move.Old)
		default:
			words = append(words, "reset", "--keep", move.Old)
		}
		if isBranch {
			ref.Name = "the branch " + branch
		}
		for i, word := range words {
			words[i], _ = syntax.Quote(word, syntax.LangBash) // Only a NUL cannot be quoted, and no name has one.
		}
		ref.Command = strings.Join(words, " ")
		refs = append(refs, ref)
	}
	return refs
}
