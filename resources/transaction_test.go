//go:build unix

package resources_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ssg/fixtures/faulty"
	"ssg/fixtures/scratch"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources"
)

// bench is a scratch machine. Its "gcc" copies the source, since these tests compile hundreds of times.
type bench struct {
	*scratch.World
	resources.Machine
}

func benchAt(root string) (bench, error) {
	world, err := scratch.At(root)
	if err != nil {
		return bench{}, err
	}
	dirs, err := locate.FromEnv(func(name string) string { return map[string]string{"HOME": world.Home, "TMPDIR": world.Temp}[name] })
	return bench{world, resources.Machine{
		OS: "linux", Dirs: dirs, Project: world.Project, Binary: filepath.Join(world.Root, "ssg"),
		LookPath: func(program string) (string, error) { return filepath.Join(world.Root, program), nil },
	}}, err
}

func newBench(t *testing.T) bench {
	t.Helper()
	b, err := benchAt(t.TempDir())
	if err = errors.Join(err, os.WriteFile(filepath.Join(b.Root, "gcc"), []byte("#!/bin/sh\ncp \"$3\" \"$2\"\n"), 0o755)); err != nil {
		t.Fatal(err)
	}
	b.Write(t, b.Binary, "the first release")
	b.Write(t, ".claude/settings.json", "{\n\t\"model\": \"opus\"\n}")
	b.Write(t, ".agents/hooks.json", `{"theirs": {"Stop": [{"type": "command", "command": "true"}]}}`+"\r\n")
	b.Write(t, filepath.Join(b.Home, ".gemini/config/mcp_config.json"), "")
	return b
}

func (b bench) apply(ctx context.Context, disk reconcile.Disk, declare reconcile.Declare) error {
	reconciler := b.Reconciler()
	reconciler.Disk = disk
	_, err := reconciler.Apply(ctx, declare, func(plan.Plan, reconcile.State) error { return nil })
	return err
}

func (b bench) must(t *testing.T, declare reconcile.Declare) {
	t.Helper()
	if err := b.apply(t.Context(), &faulty.Disk{}, declare); err != nil {
		t.Fatal(err)
	}
}

func (b bench) install() reconcile.Declare {
	return b.Init(resources.Install{Clients: []string{"antigravity", "claude-code"}})
}

// upgrade creates, changes and removes files in one run.
func (b bench) upgrade() reconcile.Declare {
	return b.Init(resources.Install{Clients: []string{"codex"}, Portable: new(true), TurnGate: new(true), MCP: new(false)})
}

func (b bench) uninstall() reconcile.Declare { return b.Uninstall(resources.Removal{}) }

// runs are the transactions under test, each with those that lead up to it.
var runs = map[string][]func(bench) reconcile.Declare{
	"install":   {bench.install},
	"upgrade":   {bench.install, bench.upgrade},
	"uninstall": {bench.install, bench.upgrade, bench.uninstall},
}

func (b bench) prepare(t *testing.T, name string) (run reconcile.Declare) {
	t.Helper()
	steps := runs[name]
	for _, earlier := range steps[:len(steps)-1] {
		b.must(t, earlier(b))
	}
	return steps[len(steps)-1](b)
}

// Every run must have at least this many operations, or the loops below prove little.
const fewestOperations = 20

func TestAFailureAtAnyOperationLeavesTheTreeAsItWas(t *testing.T) {
	for name := range runs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			run := b.prepare(t, name)
			before := b.Tree()
			for at := 1; ; at++ {
				disk := &faulty.Disk{At: at, Fault: func() error { return syscall.ENOSPC }}
				err := b.apply(t.Context(), disk, run)
				if disk.Count < at {
					if err != nil || at < fewestOperations {
						t.Fatalf("with no failure, after %d operations: %v", disk.Count, err)
					}
					return
				}
				if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "Nothing was changed") {
					t.Fatalf("operation %d failed, and the error is: %v", at, err)
				}
				if diff := before.Diff(b.Tree()); diff != "" {
					t.Fatalf("operation %d failed (%v):\n%s", at, err, diff)
				}
			}
		})
	}
}

func TestAnInterruptAtAnyOperationRollsBackOrFinishes(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	before := b.Tree()
	for at := 1; ; at++ {
		ctx, interrupt := context.WithCancel(t.Context())
		err := b.apply(ctx, &faulty.Disk{At: at, Fault: func() error { interrupt(); return nil }}, b.install())
		interrupt()
		if err == nil { // It came after the last step.
			b.wantConverged(t, b.install())
			if at < fewestOperations {
				t.Fatalf("an interrupt at operation %d was ignored", at)
			}
			return
		}
		if diff := before.Diff(b.Tree()); diff != "" {
			t.Fatalf("interrupted at operation %d (%v):\n%s", at, err, diff)
		}
	}
}

func (b bench) wantConverged(t *testing.T, run reconcile.Declare) {
	t.Helper()
	if planned, err := b.Reconciler().Plan(run); err != nil || len(planned.Pending()) > 0 {
		t.Fatalf("still pending: %v\n%s", err, planned.Text(plan.Style{}))
	}
}

func TestAWriteBySomeoneElseIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	settings := filepath.Join(b.Machine.Project, ".claude/settings.json")
	for at := 1; ; at++ {
		key := fmt.Sprintf(`"written-at-%d": true,`, at)
		var racing bool
		disk := &watchedDisk{path: settings}
		disk.Disk = faulty.Disk{At: at, Fault: func() error {
			// Nothing can see a write between the last look at a file and its rename.
			if racing = disk.committing; racing {
				return nil
			}
			text, err := os.ReadFile(settings)
			return errors.Join(err, os.WriteFile(settings, []byte("{"+key+string(text[1:])), 0o644))
		}}
		if err := b.apply(t.Context(), disk, b.install()); err != nil {
			t.Fatalf("a write at operation %d: %v", at, err)
		}
		if disk.Count < at {
			return
		}
		b.wantConverged(t, b.install())
		b.must(t, b.uninstall())
		if text := b.Tree()[settings].Content; !racing && !strings.Contains(text, key) {
			t.Fatalf("the write at operation %d is lost:\n%s", at, text)
		}
	}
}

// watchedDisk knows when one file is about to be renamed.
type watchedDisk struct {
	faulty.Disk
	path       string
	committing bool
}

func (d *watchedDisk) Stage(path string, file *reconcile.File) (reconcile.Staged, error) {
	staged, err := d.Disk.Stage(path, file)
	if err != nil || path != d.path {
		return staged, err
	}
	return watchedStaged{staged, d}, nil
}

type watchedStaged struct {
	reconcile.Staged
	disk *watchedDisk
}

func (s watchedStaged) Commit() error {
	s.disk.committing = true
	defer func() { s.disk.committing = false }()
	return s.Staged.Commit()
}

// TestMain lets the test binary be the process that is killed.
func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "die" {
		m.Run()
		return
	}
	b, err := benchAt(os.Args[2])
	if err == nil {
		at, _ := strconv.Atoi(os.Args[4])
		steps := runs[os.Args[3]]
		die := func() error { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL); select {} }
		err = b.apply(context.Background(), &faulty.Disk{At: at, Fault: die}, steps[len(steps)-1](b))
	}
	if err != nil {
		panic(err)
	}
}

func (b bench) killAt(t *testing.T, name string, at int) (killed bool) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	said, err := b.Command(self, "die", b.Root, name, strconv.Itoa(at)).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.Exited()) {
		t.Fatalf("%v\n%s", err, said)
	}
	return err != nil
}

func TestAKillAtAnyOperationTearsNothing(t *testing.T) {
	for name := range runs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBench(t)
			original := b.Tree()
			run := b.prepare(t, name)
			before := b.Tree()
			b.must(t, run)
			after := b.Tree()
			for at := 1; ; at++ {
				b.must(t, b.uninstall())
				if diff := original.Diff(b.Tree()); diff != "" {
					t.Fatalf("uninstall after a kill at operation %d:\n%s", at-1, diff)
				}
				b.prepare(t, name)
				if !b.killAt(t, name, at) {
					if at < fewestOperations {
						t.Fatalf("only %d operations", at)
					}
					return
				}
				if fault := b.damage(before, after); fault != "" {
					t.Fatalf("killed at operation %d: %s", at, fault)
				}
				// Each rename is followed by a sync, so both ways on meet every state of the files.
				if at%2 == 0 {
					b.must(t, run)
					if diff := after.Diff(b.Tree()); diff != "" {
						t.Fatalf("the run after a kill at operation %d:\n%s", at, diff)
					}
				}
			}
		})
	}
}

// damage finds a file that is neither old nor new, or an entry that names a missing target.
func (b bench) damage(before, after scratch.Tree) string {
	targets := regexp.MustCompile(`/\.sigmashake/bin/ssg|/\.claude/hooks/ssg-check\.sh`)
	now := b.Tree()
	for path, node := range now {
		if strings.Contains(path, ".ssg-staging") || filepath.Dir(path) == b.Dirs.Data() {
			continue
		}
		holds := func(tree scratch.Tree) bool { known, ok := tree[path]; return ok && known.Content == node.Content }
		if !holds(before) && !holds(after) {
			return path + " is torn: " + node.String()
		}
		for _, target := range targets.FindAllString(node.Content, -1) {
			if filepath.Ext(path) == ".json" && now[b.Home+target].Content == "" && now[b.Machine.Project+target].Content == "" {
				return path + " names the missing " + target
			}
		}
	}
	for path := range before {
		if _, stays := after[path]; stays && now[path].Mode == 0 {
			return path + " is gone"
		}
	}
	return ""
}
