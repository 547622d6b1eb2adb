package undo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ssg/internal/checkpoint"
)

const (
	maxDiffBytes = 1 << 20
	secretNote   = "(not shown: the rules keep this file from being read)\n"
)

// AddDiffs gives each step its diff, from what is there to what would be. It shows nothing of a file that mayRead
// refuses, nor of one with the same content under another name.
func (p *Plan) AddDiffs(ctx context.Context, mayRead func(path string) bool) {
	var hashes []string
	for _, step := range p.Steps {
		hashes = append(hashes, step.Now.Hash, step.Want.Hash)
	}
	secret := p.history.secrets(hashes, mayRead)
	for path, step := range p.Steps {
		switch now, want := step.Now, step.Want; {
		case now.Hash == want.Hash && now.Link == want.Link:
		case secret[now.Hash] || secret[want.Hash] || !mayRead(path):
			step.Diff = secretNote
		case max(now.Size, want.Size) > maxDiffBytes:
			step.Diff = tooLarge(now, want)
		default:
			step.Diff = p.diff(ctx, path, step)
		}
	}
}

// secrets picks the hashes whose content a file that mayRead refuses has, or has had.
func (h *History) secrets(hashes []string, mayRead func(path string) bool) map[string]bool {
	secret := map[string]bool{}
	for _, hash := range hashes {
		secret[hash] = false
	}
	judged := map[checkpoint.Name]bool{}
	judge := func(name checkpoint.Name, file checkpoint.State) {
		if known, wanted := secret[file.Hash]; wanted && !known && file.Size > 0 && file.Hash != "" {
			if _, ok := judged[name]; !ok {
				judged[name] = mayRead(h.Project.Path(name))
			}
			secret[file.Hash] = !judged[name]
		}
	}
	for name, file := range h.Project.Tree() {
		judge(name, file)
	}
	for _, record := range h.records {
		for _, found := range slices.Concat(record.Found, record.Changed) {
			judge(found.Path, found.Before)
			judge(found.Path, found.After)
		}
	}
	return secret
}

func (p *Plan) diff(ctx context.Context, path string, step *Step) string {
	return between(step.Now, step.Want, func(state checkpoint.State) ([]byte, error) {
		if state == step.Now {
			return os.ReadFile(path)
		} else if donor := p.donors[state.Hash]; donor != "" {
			return os.ReadFile(donor)
		}
		var saved bytes.Buffer
		err := p.Project.WriteContent(ctx, &saved, state)
		return saved.Bytes(), err
	})
}

func tooLarge(from, to checkpoint.State) string {
	return fmt.Sprintf("(too large to show: %d bytes become %d)\n", from.Size, to.Size)
}

func between(from, to checkpoint.State, read func(checkpoint.State) ([]byte, error)) string {
	var texts [2]string
	for i, state := range []checkpoint.State{from, to} {
		switch state.Kind {
		case checkpoint.Link:
			texts[i] = "link to " + string(state.Link) + "\n"
		case checkpoint.Unknown:
			return "(not shown: no checkpoint saw this file)\n"
		case checkpoint.File:
			data, err := read(state)
			if err != nil {
				return fmt.Sprintf("(not shown: %v)\n", err)
			}
			texts[i] = string(data)
		}
	}
	return Diff(texts[0], texts[1])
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

// Diffs says what a call did to each of its files, from before to after. It shows nothing of a file that mayRead
// refuses, nor of content that such a file has had.
func (h *History) Diffs(ctx context.Context, call *Call, names []checkpoint.Name, mayRead func(path string) bool) map[checkpoint.Name]string {
	holders := map[string][]checkpoint.Change{} // By the hash of what they had before or after.
	for _, name := range names {
		holders[call.changes[name].Before.Hash], holders[call.changes[name].After.Hash] = nil, nil
	}
	delete(holders, "")
	for _, record := range h.records {
		for _, found := range slices.Concat(record.Found, record.Changed) {
			for _, hash := range []string{found.Before.Hash, found.After.Hash} {
				if list, wanted := holders[hash]; wanted {
					holders[hash] = append(list, found)
				}
			}
		}
	}
	diffs, secret := map[checkpoint.Name]string{}, h.secrets(slices.Collect(maps.Keys(holders)), mayRead)
	for _, name := range names {
		c := call.changes[name]
		related := slices.Concat([]checkpoint.Change{c.Change}, holders[c.Before.Hash], holders[c.After.Hash])
		switch {
		case secret[c.Before.Hash] || secret[c.After.Hash] || !mayRead(h.Project.Path(name)):
			diffs[name] = secretNote
		case max(c.Before.Size, c.After.Size) > maxDiffBytes:
			diffs[name] = tooLarge(c.Before, c.After)
		default:
			diffs[name] = between(c.Before, c.After, func(state checkpoint.State) ([]byte, error) { return h.content(ctx, state, related) })
		}
	}
	return diffs
}

// content looks in the store, which holds what a call left behind only once a later call has saved it, and on the disk.
func (h *History) content(ctx context.Context, state checkpoint.State, related []checkpoint.Change) ([]byte, error) {
	for _, other := range related {
		for _, seen := range []checkpoint.State{other.Before, other.After} {
			if state.Hash == "" || seen.Hash != state.Hash {
				continue
			}
			var saved bytes.Buffer
			if h.Project.WriteContent(ctx, &saved, seen) == nil {
				return saved.Bytes(), nil
			}
			path := h.Project.Path(other.Path)
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == state.Size {
				if data, _ := os.ReadFile(path); fmt.Sprintf("%x", sha256.Sum256(data)) == state.Hash {
					return data, nil
				}
			}
		}
	}
	return nil, errors.New("no checkpoint holds that content")
}
