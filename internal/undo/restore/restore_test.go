//go:build unix

package restore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"ssg/fixtures/faulty"
	"ssg/fixtures/scratch"
	"ssg/fixtures/seeded"
	"ssg/internal/checkpoint"
	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/internal/undo"
	"ssg/reconcile"
)

func TestMain(m *testing.M) { seeded.Main(m) }

type fataler interface{ Fatal(...any) }

func must(t fataler, errs ...error) {
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

type world struct {
	checkpoint.Project
	calls int
}

func worldAt(root string) *world {
	dirs := locate.Dirs{Home: filepath.Join(root, "home")}
	_ = os.MkdirAll(filepath.Join(root, "project", locate.DataDirName), 0o755) // The first write fails then.
	_ = os.MkdirAll(dirs.Home, 0o755)
	return &world{Project: checkpoint.Of(dirs, config.EffectiveUndo(config.Config{}, config.Config{})).Project(filepath.Join(root, "project"))}
}

func (w *world) call(t fataler, work func(), named ...string) string {
	w.calls++
	id := fmt.Sprintf("%016x", w.calls)
	must(t, w.Take(context.Background(), checkpoint.Call{ID: id, Tree: true, Paths: named}).Problem)
	work()
	must(t, w.Note(context.Background(), id))
	return id
}

func (w *world) undo(ctx context.Context, disk reconcile.Disk, request undo.Request) (*undo.Plan, string, error) {
	return Undo{
		Reconciler: reconcile.Reconciler{Home: w.Home, DataDir: filepath.Dir(w.Dir), Disk: disk}, Project: w.Project,
		Plan:    func(history *undo.History) (*undo.Plan, error) { return history.Plan(ctx, request) },
		Approve: func(*undo.Plan) error { return nil },
	}.Run(ctx)
}

func (w *world) tree() scratch.Tree { return scratch.ReadTree(w.Root) }

// mutate makes a few random changes below the named top directories.
func (w *world) mutate(t *rapid.T, tops ...string) {
	for range rapid.IntRange(1, 5).Draw(t, "changes") {
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "-c d", "é\n"}), 0, 2).Draw(t, "names")
		path := filepath.Join(append([]string{w.Root, rapid.SampledFrom(tops).Draw(t, "top")}, names...)...)
		for dir := filepath.Dir(path); dir != w.Root; dir = filepath.Dir(dir) {
			if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
				path = dir
			}
		}
		info, err := os.Lstat(path)
		isFile := err == nil && info.Mode().IsRegular()
		content := []byte(rapid.SampledFrom([]string{"", "one", "two", "a\r\n\x00"}).Draw(t, "content"))
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		switch action := rapid.IntRange(0, 7).Draw(t, "action"); {
		case action == 0:
			must(t, os.RemoveAll(path))
		case action == 1:
			must(t, os.RemoveAll(path), os.Mkdir(path, 0o750))
		case action == 2:
			must(t, os.RemoveAll(path), os.Symlink(w.Home+string(content[:min(1, len(content))]), path))
		case action == 3 && isFile:
			must(t, os.Chmod(path, info.Mode()^0o111))
		case isFile:
			must(t, os.WriteFile(path, content, 0o644))
		default:
			must(t, os.RemoveAll(path), os.WriteFile(path, content, 0o644))
		}
	}
}

func same(a, b scratch.Node) bool { return a.Mode == b.Mode && a.Content == b.Content }

// The user works in "user" and the calls in "calls". In "both" they get in each other's way.
func TestUndoGivesBackExactlyTheCallsChanges(t *testing.T) {
	checks := 0
	rapid.Check(t, func(t *rapid.T) {
		if checks++; checks > 150 && !t.Failed() { // Each case syncs the disk.
			return
		}
		root, err := os.MkdirTemp("", "undo")
		must(t, err)
		defer os.RemoveAll(root)
		w := worldAt(root)
		w.mutate(t, "calls", "user", "both")
		start, usersWork := w.tree(), map[string]bool{}
		var first string
		for i := range rapid.IntRange(1, 4).Draw(t, "calls") {
			var named []string
			if rapid.Bool().Draw(t, "named") {
				named = []string{filepath.Join(w.Root, "calls"), filepath.Join(w.Root, "calls", "*")}
			}
			if id := w.call(t, func() { w.mutate(t, "calls", "calls", "both") }, named...); i == 0 {
				first = id
			}
			before := w.tree()
			w.mutate(t, "user", "both")
			after := w.tree()
			for _, tree := range []scratch.Tree{before, after} {
				for path := range tree {
					usersWork[path] = usersWork[path] || !same(before[path], after[path])
				}
			}
		}
		end := w.tree()
		history, err := undo.Load(t.Context(), w.Project)
		must(t, err)
		call, err := history.Find(first)
		must(t, err)
		plan, id, err := w.undo(t.Context(), &faulty.Disk{}, undo.Request{Since: call.Time})
		must(t, err)

		now, all := w.tree(), maps.Clone(start)
		maps.Copy(all, end)
		maps.Copy(all, now)
		for path := range all {
			_, left := plan.Left[path]
			switch top, _, _ := strings.Cut(string(w.Name(path)), "/"); {
			case top == "calls" && !same(now[path], start[path]), top == "user" && !same(now[path], end[path]):
				t.Fatalf("%q is %s; it was %s, then %s", path, now[path], start[path], end[path])
			case top == "both" && left && !same(now[path], end[path]) && !now[path].Mode.IsDir():
				t.Fatalf("%q was to be left alone", path)
			case top == "both" && !usersWork[path] && !left && !same(now[path], start[path]) && !now[path].Mode.IsDir():
				t.Fatalf("%q is not restored, and the plan does not say so", path)
			}
		}
		if id != "" {
			_, _, err = w.undo(t.Context(), &faulty.Disk{}, undo.Request{ID: id})
			must(t, err)
		}
		if diff := end.Diff(w.tree()); diff != "" {
			t.Fatalf("after undoing the undo:\n%s", diff)
		}
	})
}

// damaged is a project after a call that needs every kind of step to take back.
func damaged(t *testing.T) (w *world, before, after scratch.Tree) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	w = worldAt(root)
	run := func(script string) {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir = w.Root
		must(t, cmd.Run())
	}
	run("mkdir -p gone/deep dir shut; echo 1 >gone/deep/a; echo 2 >dir/b; echo 3 >file; echo 4 >edited; echo 5 >mode; ln -s file link; echo 6 >shut/c; chmod 555 shut")
	t.Cleanup(func() { run("chmod -R u+w .") })
	before = w.tree()
	w.call(t, func() {
		run(`rm -r gone dir file link; echo x >dir; mkdir -p file/in made; echo y >file/in/z; echo 7 >edited; chmod 755 mode shut; echo 8 >shut/c
			chmod 555 shut; ln -s .. link; echo 9 >made/new`)
	})
	return w, before, w.tree()
}

func TestAFailureAtAnyStepChangesNothing(t *testing.T) {
	for at := 1; ; at++ {
		w, before, after := damaged(t)
		ctx, interrupt := context.WithCancel(t.Context())
		disk := &faulty.Disk{At: at, Fault: func() error { return syscall.ENOSPC }}
		if at%2 == 0 {
			disk.Fault = func() error { interrupt(); return nil }
		}
		_, _, err := w.undo(ctx, disk, undo.Request{})
		interrupt()
		want := after
		if err == nil || strings.Contains(err.Error(), "journal.json") && len(before.Diff(w.tree())) == 0 {
			want = before
		}
		if diff := want.Diff(w.tree()); diff != "" {
			t.Fatalf("after a fault at step %d (%v):\n%s", at, err, diff)
		}
		if disk.Count < at {
			return
		}
	}
}

func TestAKillAtAnyStepLosesNothing(t *testing.T) {
	if root := os.Getenv("KILLED_ROOT"); root != "" {
		at, _ := strconv.Atoi(os.Getenv("KILLED_AT"))
		_, _, err := worldAt(root).undo(t.Context(), &faulty.Disk{At: at, Fault: func() error {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}}, undo.Request{})
		must(t, err)
		return
	}
	for at := 1; ; at++ {
		w, before, after := damaged(t)
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{"KILLED_ROOT=" + filepath.Dir(w.Root), "KILLED_AT=" + strconv.Itoa(at)}
		out, err := child.CombinedOutput()
		if err == nil && at > 20 {
			return
		} else if child.ProcessState.ExitCode() != -1 {
			t.Fatalf("step %d: %v\n%s", at, err, out)
		}
		for path, node := range w.tree() {
			if node.Mode&fs.ModeDir == 0 && !strings.Contains(path, ".ssg-staging") && !same(node, before[path]) && !same(node, after[path]) {
				t.Fatalf("a kill at step %d left %s as %s", at, path, node)
			}
		}
		plan, _, err := w.undo(t.Context(), &faulty.Disk{}, undo.Request{})
		must(t, err)
		if diff := before.Diff(w.tree()); diff != "" || slices.ContainsFunc(plan.Notes, func(note string) bool { return strings.Contains(note, "left alone") }) {
			t.Fatalf("after a kill at step %d and another undo: %q\n%s", at, plan.Notes, diff)
		}
	}
}

func TestADamagedCopyIsNeverRestored(t *testing.T) {
	w, _, _ := damaged(t)
	must(t, os.WriteFile(w.Object(reconcile.Digest([]byte("4\n"))), []byte("X\n"), 0o600))
	plan, _, err := w.undo(t.Context(), &faulty.Disk{}, undo.Request{})
	must(t, err)
	if path := filepath.Join(w.Root, "edited"); w.tree()[path].Content != "7\n" || !strings.Contains(plan.Left[path].Reason, "damaged") {
		t.Errorf("it holds %s, and the plan says %v", w.tree()[path], plan.Left)
	}
}
