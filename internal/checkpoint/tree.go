package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ssg/internal/git"
)

// tree is one walk of a project against its manifest.
type tree struct {
	walk
	manifest manifest
	updates  map[string]string
	found    []Change
	moves    []Move
}

// scan walks the project, saves what is new, and finds what differs from the manifest.
func (p Project) scan(saver *saver, named []string, endangersGit bool) *tree {
	t := &tree{manifest: p.readManifest(), updates: map[string]string{}}
	t.walk = walk{Project: p, ctx: saver.ctx, root: p.Root, old: t.manifest.listings, copied: named}
	repo, isRepo := git.At(p.Root)
	if isRepo {
		t.packs = stampAt(filepath.Join(repo.Common, "objects", "pack")) | 1
	}
	if endangersGit = endangersGit || !isRepo || slices.ContainsFunc(named, func(path string) bool {
		return Within(repo.Common, path) || path == filepath.Join(p.Root, ".git") || Within(path, filepath.Join(repo.Common, "objects"))
	}); endangersGit {
		t.copied = []string{p.Root}
	}
	if _, err := lstat(p.Root); isMissing(err) {
		t.remove("", State{}, true)
		return t
	}
	start := time.Now()
	deadline, limited := saver.ctx.Deadline()
	if limited {
		t.lastLeft, t.lastNew = start.Add(deadline.Sub(start)/8), start.Add(deadline.Sub(start)/2)
	}
	t.run()
	// Writing down a large walk takes time too, and a checkpoint that is cut off there makes no progress.
	outer := saver.ctx
	if limited && len(t.fresh) > manyFiles {
		var cancel func()
		saver.ctx, cancel = context.WithDeadline(outer, deadline.Add(-time.Since(start)/3))
		defer cancel()
	}
	saver.saveAll(t.jobs(repo, named))
	saver.ctx, saver.unsaved = outer, saver.unsaved+t.left
	t.compare()
	t.compareRefs(saver.ctx)
	return t
}

// Git is counted on only where copying would be felt. A copy also survives a script that deletes .git.
const (
	manyFiles = 1000
	manyBytes = 32 << 20
)

// jobs lists the files whose content has to be read.
func (t *tree) jobs(repo git.Repo, named []string) []*job {
	var jobs []*job
	var size int64
	doubted := false
	for key, dir := range t.fresh {
		parent := t.path(key)
		isNamed, mustCopy := withinAny(parent, named), t.mustCopy(parent)
		doubt := dir.packs != 0 && (dir.packs != t.packs || mustCopy)
		wanted := func(s State) bool { return s.Kind == File && (!s.Why.lasts() || s.Blob != "" && doubt) }
		for i := range dir.entries {
			if e := &dir.entries[i]; wanted(e.State) || e.Kind == File && e.Why == "" && wanted(dir.find(Partner(e.name))) {
				next := &job{path: filepath.Join(parent, e.name), state: &e.State, named: isNamed}
				if !mustCopy {
					next.key = childKey(key, e.name)
				}
				jobs, size, doubted = append(jobs, next), size+e.Size, doubted || doubt && !mustCopy
			}
		}
	}
	if repo.Root != "" && !t.mustCopy(t.Root) && (doubted || len(jobs) > manyFiles || size > min(manyBytes, t.MaxBytes/8)) {
		offerBlobs(t.ctx, repo, jobs)
	}
	return jobs
}

// offerBlobs tells each job the id that HEAD has for its path.
func offerBlobs(ctx context.Context, repo git.Repo, jobs []*job) {
	byKey := make(map[string]*job, len(jobs))
	for _, next := range jobs {
		byKey[next.key] = next
	}
	out, _ := repo.Output(ctx, "ls-tree", "-r", "-z", "HEAD") // Then all is copied.
	for line := range strings.SplitSeq(string(out), "\x00") {
		facts, key, _ := strings.Cut(line, "\t")
		if _, id, isBlob := strings.Cut(facts, " blob "); isBlob && byKey[key] != nil {
			byKey[key].blob = id
		}
	}
}

func nameOf(key string) Name { return Name(cmp.Or(key, ".")) }

func (t *tree) add(key string, before, after State) {
	if !before.Same(after) {
		t.found = append(t.found, Change{nameOf(key), before, after})
	}
}

// compare finds the changes. Where nobody had looked before, nothing counts as one.
func (t *tree) compare() {
	replaced := map[string]State{} // What stood in the place of each new directory.
	for _, key := range slices.Sorted(maps.Keys(t.fresh)) {
		now, was := t.fresh[key], decodeListing(t.old[key])
		now.packs = 0
		if slices.ContainsFunc(now.entries, func(e entry) bool { return e.Blob != "" }) {
			now.packs = t.packs | 1
			if slices.ContainsFunc(now.entries, func(e entry) bool { return e.Blob != "" && !e.Why.lasts() }) {
				now.packs = 2 // No stamp is even, so git is asked again.
			}
		}
		t.updates[key] = now.encode()
		before, proven := replaced[key]
		if !proven {
			before, proven = was.self, was.self.Kind == Dir
		}
		if proven {
			t.add(key, before, now.self)
		}
		proven = proven && now.self.Why == "" && was.self.Why == ""
		for _, e := range was.entries {
			switch after := now.find(e.name); {
			case e.Kind == Dir && after.Kind != Dir:
				t.remove(childKey(key, e.name), after, proven)
			case proven && e.Kind != Dir && after.Kind == Absent:
				t.add(childKey(key, e.name), e.State, after)
			}
		}
		for _, e := range now.entries {
			child, before := childKey(key, e.name), was.find(e.name)
			switch {
			case !proven || before.Kind == Dir || e.Kind == Absent:
			case e.Kind != Dir:
				t.add(child, before, e.State)
			case t.fresh[child] != nil:
				replaced[child] = before
			default:
				t.add(child, before, State{Kind: Dir, Why: Later})
			}
		}
	}
}

// remove takes a directory and all below it out of the manifest.
func (t *tree) remove(key string, after State, report bool) {
	was := decodeListing(t.old[key])
	t.updates[key] = ""
	if was.self.Kind != Dir {
		was.self = State{Kind: Unknown, Why: Later}
	}
	if report {
		t.add(key, was.self, after)
	}
	for _, e := range was.entries {
		if e.Kind == Dir {
			t.remove(childKey(key, e.name), State{}, report)
		} else if report {
			t.add(childKey(key, e.name), e.State, State{})
		}
	}
}

// compareRefs finds the moves in the project's repository and in those below it.
func (t *tree) compareRefs(ctx context.Context) {
	for key := range t.old {
		if !t.partial && strings.HasPrefix(key, refsKey) {
			t.updates[key] = ""
		}
	}
	slices.Sort(t.repos)
	seen := map[string]bool{}
	for _, key := range slices.Compact(t.repos) {
		repo, ok := git.At(t.path(key))
		if !ok {
			continue
		}
		now := repo.Refs(ctx)
		if seen[repo.Common] { // Another work tree has the same branches.
			now = map[string]string{"HEAD": now["HEAD"]}
		}
		seen[repo.Common] = true
		data := []byte{0} // An empty value would remove the key.
		for _, ref := range slices.Sorted(maps.Keys(now)) {
			data = appendText(appendText(data, ref), now[ref])
		}
		t.updates[refsKey+key] = string(data)
		if old := t.old[refsKey+key]; old != "" {
			for d := (decoder{old[1:]}); d.rest != ""; {
				if ref, id := d.text(), d.text(); id != now[ref] {
					t.moves = append(t.moves, Move{nameOf(key), Name(ref), id, now[ref], ref == "HEAD" && repo.OnlyCommitted(id)})
				}
			}
		}
	}
}
