package undo

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ssg/internal/checkpoint"
)

const maxDiffBytes = 1 << 20

// AddDiffs gives each step its diff, from what is there to what would be. It shows nothing of a file that mayRead
// refuses, nor of one with the same content under another name.
func (p *Plan) AddDiffs(ctx context.Context, mayRead func(path string) bool) {
	secret := map[string]bool{}
	for path, chain := range p.chains {
		if !mayRead(path) {
			for _, c := range chain {
				secret[path], secret[c.Before.Hash], secret[c.After.Hash] = true, true, true
			}
		}
	}
	delete(secret, "")
	for path, step := range p.Steps {
		switch now, want := step.Now, step.Want; {
		case now.Hash == want.Hash && now.Link == want.Link:
		case secret[path] || secret[now.Hash] || secret[want.Hash] || p.chains[path] == nil && !mayRead(path):
			step.Diff = "(not shown: the rules keep this file from being read)\n"
		case max(now.Size, want.Size) > maxDiffBytes:
			step.Diff = fmt.Sprintf("(too large to show: %d bytes become %d)\n", now.Size, want.Size)
		default:
			step.Diff = p.diff(ctx, path, step)
		}
	}
}

func (p *Plan) diff(ctx context.Context, path string, step *Step) string {
	var texts [2]bytes.Buffer
	for i, state := range []checkpoint.State{step.Now, step.Want} {
		var err error
		switch {
		case state.Kind == checkpoint.Link:
			texts[i].WriteString("link to " + string(state.Link) + "\n")
		case state.Kind != checkpoint.File:
		case i == 1 && p.donors[state.Hash] == "":
			err = p.Project.WriteContent(ctx, &texts[i], state)
		default:
			var data []byte
			data, err = os.ReadFile([]string{path, p.donors[state.Hash]}[i])
			texts[i].Write(data)
		}
		if err != nil {
			return fmt.Sprintf("(not shown: %v)\n", err)
		}
		if bytes.IndexByte(texts[i].Bytes(), 0) >= 0 {
			return fmt.Sprintf("(binary: %d bytes become %d)\n", step.Now.Size, step.Want.Size)
		}
	}
	// The first two lines name the files.
	if lines := strings.SplitN(udiff.Unified("", "", texts[0].String(), texts[1].String()), "\n", 3); len(lines) == 3 {
		return lines[2]
	}
	return ""
}
