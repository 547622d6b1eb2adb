package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ssg/internal/filelock"
)

// evict drops what has expired, and then makes room for files of the current project, as far as that can be done.
func (s Store) evict(ctx context.Context, current string, wanted []job) error {
	leave, err := s.enter(ctx, filelock.Exclusive)
	if err != nil {
		return err
	}
	defer leave()
	return s.sweep(current, wanted)
}

func (s Store) sweep(current string, wanted []job) error {
	// The time comes first, so that a sweep that cannot finish is not tried again by every call.
	if err := s.account(func(u *usage) { u.tidied = time.Now().Unix() }); err != nil {
		return err
	}
	for _, project := range s.Projects() {
		if project.dir != current && project.isIdle() {
			if err := os.RemoveAll(project.dir); err != nil {
				return err
			}
		}
	}
	used := s.measure()
	if used > s.MaxBytes+16*blockSize && current != "" { // The cap was lowered, perhaps below the current project's tree.
		_ = os.Remove(filepath.Join(current, "manifest")) // It may have none.
	}
	inv, err := s.inventory(current)
	if err != nil {
		return err
	}
	counted := map[string]bool{} // A named file comes again with the tree, and another scope's hook may have saved it.
	wanted = slices.DeleteFunc(wanted, func(j job) bool {
		again := counted[cmp.Or(j.state.Hash, j.path)]
		counted[cmp.Or(j.state.Hash, j.path)] = true
		return again || s.Holds(*j.state)
	})
	objects := slices.SortedFunc(maps.Values(inv), func(a, b *object) int { return a.compare(b.use) })
	for _, o := range s.choose(objects, used, current, wanted) {
		for _, project := range o.manifests { // First, so that no manifest says "saved" of what is gone.
			if err := os.Remove(filepath.Join(project, "manifest")); err != nil && !isMissing(err) {
				return err
			}
		}
		if err := os.RemoveAll(s.Object(o.name)); err != nil {
			return err
		}
		used -= o.size
	}
	projects := s.Projects()
	for _, project := range projects {
		err = errors.Join(err, project.trimLog(len(projects), s.MaxBytes-used))
	}
	return errors.Join(err, s.account(func(u *usage) { u.bytes = s.measure() }))
}

// choose picks what goes, from objects in the order of their worth. Nothing goes for a file that would not fit
// anyway, and only a file that a call names can push out the last copy of another project's.
func (s Store) choose(objects []*object, used int64, current string, wanted []job) (chosen []*object) {
	mayGo := func(o *object, named bool) bool {
		return o.worth < lastCopy || o.worth == lastCopy &&
			(named || len(o.deletedIn) > 0 && !slices.ContainsFunc(o.deletedIn, func(dir string) bool { return dir != current }))
	}
	ceiling := used + s.spare(forTree)
	gone := map[*object]bool{}
	shrink := func(target int64, may func(*object) bool) {
		for _, o := range objects {
			if (used > target || o.worth == garbage) && !gone[o] && may(o) {
				chosen, used, gone[o] = append(chosen, o), used-o.size, true
			}
		}
	}
	slices.SortFunc(wanted, func(a, b job) int { return cmp.Compare(a.state.Size, b.state.Size) })
	shrink(s.limit(forNamed), func(o *object) bool { return mayGo(o, true) })
	for _, named := range []bool{true, false} {
		limit, fixed, need := min(s.limit(forTree), ceiling), used, int64(0)
		if named {
			limit = min(s.limit(forNamed), ceiling)
		}
		for _, o := range objects {
			if !gone[o] && mayGo(o, named) {
				fixed -= o.size
			}
		}
		for _, j := range wanted {
			// The blocks beside its content are for its notes and its record.
			if size := onDisk(j.state.Size); j.named == named && fixed+need+size+4*blockSize <= limit {
				need += size
			}
		}
		if need > 0 {
			shrink(limit-need-4*blockSize, func(o *object) bool { return mayGo(o, named) })
			// Some more, or a full store would be swept before every call.
			shrink(limit-need-s.MaxBytes/16, func(o *object) bool { return o.worth == superseded && time.Since(o.time) > running })
			used += need
		}
	}
	return chosen
}

// isIdle reports whether all of a project's checkpoints have expired.
func (p Project) isIdle() bool {
	info, err := os.Stat(p.file("log.jsonl"))
	return isMissing(err) || err == nil && time.Since(info.ModTime()) > p.MaxAge
}

// trimLog drops the records that have expired, and the oldest ones of a log that has outgrown its part of the store.
func (p Project) trimLog(projects int, free int64) error {
	data, err := os.ReadFile(p.file("log.jsonl"))
	if err != nil {
		return nil
	}
	most, kept := max(p.MaxBytes/4/int64(projects), p.MaxBytes/16), data
	if int64(len(data)) > most {
		most = min(most/2, free-2*blockSize)
	}
	for line := range bytes.Lines(data) {
		var record struct{ Time time.Time }
		if int64(len(kept)) <= most && json.Unmarshal(line, &record) == nil && time.Since(record.Time) <= p.MaxAge {
			break
		}
		kept = kept[len(line):]
	}
	if len(kept) >= len(data)-1 || onDisk(int64(len(kept))) > free {
		return nil
	}
	return p.replaceFile(p.file("log.jsonl"), append([]byte{'\n'}, kept...))
}

// tidyIfDue drops what has expired, if that was last done long enough ago and nobody else is in the store.
func (p Project) tidyIfDue(ctx context.Context, last usage, every time.Duration) {
	if last.tidied != 0 && time.Since(time.Unix(last.tidied, 0)) > every {
		ctx, cancel := context.WithTimeout(ctx, tick)
		defer cancel()
		_ = p.evict(ctx, p.dir, nil) // The next call tries again.
	}
}

// Purge removes the project's checkpoints, and all content that no other project has.
func (p Project) Purge(ctx context.Context) error {
	if !p.exists() {
		return nil
	}
	leave, err := p.enter(ctx, filelock.Exclusive)
	if err != nil {
		return err
	}
	defer leave()
	if err := errors.Join(os.RemoveAll(p.dir), os.RemoveAll(p.path("pins"))); err != nil {
		return err
	}
	notes, _ := os.ReadDir(p.path("objects")) // The sweep reports that.
	for _, note := range notes {
		if strings.Contains(note.Name(), "-") { // A part may be of this project's file.
			err = errors.Join(err, os.Remove(p.Object(note.Name())))
		}
	}
	return errors.Join(err, p.sweep("", nil))
}
