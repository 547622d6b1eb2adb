package undo

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ssg/internal/checkpoint"
)

// clearDirectories plans to remove all from the directories that stand where a file or a link belongs.
func (p *Plan) clearDirectories(ctx context.Context) {
	var inside []string
	for dir, step := range p.Steps {
		if step.Now.Kind == checkpoint.Dir && isLeaf(step.Want) {
			_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { // What is missed keeps the directory.
				if p.chains[path] == nil {
					inside = append(inside, path)
				}
				return nil
			})
		}
	}
	for path, now := range p.Project.Look(ctx, inside) {
		if cannotSave(now) == "" {
			p.Steps[path] = &Step{Now: now, Forced: "the call did not make it"}
		}
	}
}

// clockLag is how far the clock from which file systems take their times may be behind.
const clockLag = 10 * time.Millisecond

// keepMoved leaves the files that a call may have moved from a place that cannot be restored, since they would then be
// nowhere. Such a file is older than the call, and the plan brings its content back under no other name.
func (p *Plan) keepMoved() {
	lost := map[*Call]checkpoint.Name{}
	for _, path := range slices.Sorted(maps.Keys(p.Left)) {
		for _, c := range p.chains[path] {
			if c.Before.Kind != checkpoint.Absent && c.Before.Why != checkpoint.GitDir && c.Before.Why != "" && lost[c.call] == "" {
				lost[c.call] = c.Path
			}
		}
	}
	restored := map[string]bool{}
	for _, step := range p.Steps {
		restored[step.Want.Hash] = true
	}
	for path, step := range p.Steps {
		if len(lost) == 0 || step.Now.Kind != checkpoint.File || restored[step.Now.Hash] {
			continue
		}
		info, err := os.Lstat(path)
		for _, c := range p.chains[path] {
			if err == nil && lost[c.call] != "" && c.Before.Hash != step.Now.Hash && info.ModTime().Before(c.call.Time.Add(-clockLag)) {
				p.leave(path, Conflict, "it may have been moved here from "+string(lost[c.call])+", which cannot be restored")
			}
		}
	}
}

// settle leaves out the steps that depend on one that is left out, and adds the directories that steps need.
func (p *Plan) settle() {
	for count := -1; count != len(p.Left); {
		count = len(p.Left)
		paths := slices.Sorted(maps.Keys(p.Steps))
		for _, path := range slices.Backward(paths) {
			if left, ok := p.Left[checkpoint.Partner(path)]; ok && left.Kind != Harmless {
				p.leave(path, left.Kind, "it goes together with "+filepath.Base(checkpoint.Partner(path)))
			} else if step := p.Steps[path]; step.Now.Kind == checkpoint.Dir && step.Want.Kind != checkpoint.Dir {
				p.checkEmptied(path, step)
			}
		}
		sound := map[string]bool{}
		for _, path := range paths {
			if step := p.Steps[path]; step != nil && step.Want.Kind != checkpoint.Absent {
				if obstacle := p.provide(filepath.Dir(path), sound); obstacle != "" {
					p.leave(path, Conflict, string(p.Project.Name(obstacle))+" is no longer a directory")
				}
			}
		}
	}
}

func (p *Plan) checkEmptied(dir string, step *Step) {
	entries, err := os.ReadDir(dir)
	if err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return p.Steps[filepath.Join(dir, entry.Name())] == nil }) {
		return
	}
	if step.Want.Kind == checkpoint.Absent {
		p.leave(dir, Harmless, "it holds files that stay")
	} else {
		p.leave(dir, Conflict, "a directory stands there, with files that stay")
	}
}

// provide sees to it that dir will be a directory, and else returns what is in the way. It never goes through a link.
func (p *Plan) provide(dir string, sound map[string]bool) (obstacle string) {
	if sound[dir] || dir == filepath.Dir(dir) {
		return ""
	}
	if obstacle := p.provide(filepath.Dir(dir), sound); obstacle != "" {
		return obstacle
	}
	step, parent := p.Steps[dir], p.Steps[filepath.Dir(dir)]
	info, err := os.Lstat(dir)
	switch {
	case step != nil && step.Want.Kind != checkpoint.Dir:
		return dir
	case step != nil:
	case os.IsNotExist(err) || parent != nil && parent.Now.Kind != checkpoint.Dir:
		p.Steps[dir] = &Step{Want: checkpoint.State{Kind: checkpoint.Dir, Mode: 0o755}}
	case err != nil || !info.IsDir():
		return dir
	}
	sound[dir] = true
	return ""
}
