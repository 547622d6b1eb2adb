package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ssg/internal/checkpoint"
)

const maxDiffBytes = 1 << 20

// AddDiffs gives each step its diff, from what is there to what would be.
func (p *Plan) AddDiffs(ctx context.Context, mayRead func(path string) bool) {
	var changes []checkpoint.Change
	for path, step := range p.Steps {
		if step.Now.Hash != step.Want.Hash || step.Now.Link != step.Want.Link {
			changes = append(changes, checkpoint.Change{Path: p.Project.Name(path), Before: step.Now, After: step.Want})
		}
	}
	for name, diff := range p.history.diffs(ctx, changes, mayRead) {
		p.Steps[p.Project.Path(name)].Diff = diff
	}
}

// Diffs says what a call did to each of those files, from before to after.
func (h *History) Diffs(ctx context.Context, call *Call, names []checkpoint.Name, mayRead func(path string) bool) map[checkpoint.Name]string {
	var changes []checkpoint.Change
	for _, name := range names {
		changes = append(changes, call.changes[name].Change)
	}
	return h.diffs(ctx, changes, mayRead)
}

// diffs shows nothing of a file that mayRead refuses, nor of content that such a file has, or has had.
func (h *History) diffs(ctx context.Context, changes []checkpoint.Change, mayRead func(path string) bool) map[checkpoint.Name]string {
	holders, secret := h.holdersOf(changes), map[string]bool{}
	for hash, files := range holders {
		for name, state := range files {
			secret[hash] = secret[hash] || state.Size > 0 && !mayRead(h.Project.Path(name))
		}
	}
	diffs := map[checkpoint.Name]string{}
	for _, c := range changes {
		switch {
		case secret[c.Before.Hash] || secret[c.After.Hash] || !mayRead(h.Project.Path(c.Path)):
			diffs[c.Path] = "(not shown: the rules keep this file from being read)\n"
		case max(c.Before.Size, c.After.Size) > maxDiffBytes:
			diffs[c.Path] = fmt.Sprintf("(too large to show: %d bytes become %d)\n", c.Before.Size, c.After.Size)
		default:
			from, fromErr := h.text(ctx, c.Before, holders[c.Before.Hash])
			to, toErr := h.text(ctx, c.After, holders[c.After.Hash])
			if err := cmp.Or(fromErr, toErr); err != nil {
				diffs[c.Path] = fmt.Sprintf("(not shown: %v)\n", err)
			} else {
				diffs[c.Path] = Diff(from, to)
			}
		}
	}
	return diffs
}

// holders are the paths that have some content, or have had it.
type holders map[checkpoint.Name]checkpoint.State

// holdersOf finds the holders of each hash in the changes.
func (h *History) holdersOf(changes []checkpoint.Change) map[string]holders {
	byHash := map[string]holders{}
	for _, c := range changes {
		byHash[c.Before.Hash], byHash[c.After.Hash] = holders{}, holders{}
	}
	note := func(name checkpoint.Name, states ...checkpoint.State) {
		for _, state := range states {
			// Of a path's states, one that was left to git says where else the content is.
			if files := byHash[state.Hash]; files != nil && state.Hash != "" && files[name].Blob == "" {
				files[name] = state
			}
		}
	}
	for name, state := range h.Project.Tree() {
		note(name, state)
	}
	for _, record := range append(slices.Clip(h.records), checkpoint.Record{Changed: changes}) {
		for _, c := range record.Changes() {
			note(c.Path, c.Before, c.After)
		}
	}
	return byHash
}

// text looks in the store, which holds what a call left behind only once a later call has saved it, and on the disk.
func (h *History) text(ctx context.Context, state checkpoint.State, files holders) (string, error) {
	switch state.Kind {
	case checkpoint.Link:
		return "link to " + string(state.Link) + "\n", nil
	case checkpoint.Unknown:
		return "", errors.New("no checkpoint saw this file")
	case checkpoint.Absent, checkpoint.Dir, checkpoint.Special:
		return "", nil
	}
	for name, seen := range files {
		var saved strings.Builder
		if h.Project.WriteContent(ctx, &saved, seen) == nil {
			return saved.String(), nil
		}
		path := h.Project.Path(name)
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == state.Size {
			if data, _ := os.ReadFile(path); hashOf(data) == state.Hash {
				return string(data), nil
			}
		}
	}
	return "", errors.New("no checkpoint holds that content")
}

// Diff is a unified diff without the lines that name the files.
func Diff(from, to string) string {
	if strings.Contains(from, "\x00") || strings.Contains(to, "\x00") {
		return fmt.Sprintf("(binary: %d bytes become %d)\n", len(from), len(to))
	}
	if lines := strings.SplitN(udiff.Unified("", "", from, to), "\n", 3); len(lines) == 3 {
		return lines[2]
	}
	return ""
}
