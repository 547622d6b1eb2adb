//go:build unix

package checkpoint

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"ssg/internal/config"
	"ssg/internal/filelock"
	"ssg/internal/locate"
)

type bench struct {
	Project
	t testing.TB
}

var calls atomic.Int64

func newBench(t testing.TB, user config.Config) bench {
	home := t.TempDir()
	t.Setenv("HOME", home)
	return bench{Project{Store: Of(locate.Dirs{Home: home}, config.EffectiveUndo(user, config.Config{}))}, t}.other("project")
}

func (b bench) other(name string) bench {
	b.must(os.MkdirAll(filepath.Join(b.Home, name, locate.DataDirName), 0o755))
	return bench{b.Store.Project(filepath.Join(b.Home, name)), b.t}
}

func (b bench) must(errs ...error) {
	b.t.Helper()
	if err := errors.Join(errs...); err != nil {
		b.t.Fatal(err)
	}
}

func (b bench) sh(script string) {
	b.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = b.Root
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatal(err, string(out))
	}
}

// put writes a file whose content the seed decides, and returns its state.
func (b bench) put(name string, size int, seed any) State {
	data := bytes.Repeat(fmt.Append(nil, seed, "\n"), size)[:size]
	path := filepath.Join(b.Root, name)
	b.must(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
	return State{Kind: File, Size: int64(size), Hash: fmt.Sprintf("%x", sha256.Sum256(data))}
}

func (b bench) call(work func(), named ...string) Outcome {
	id := fmt.Sprintf("%016x", calls.Add(1))
	for i := range named {
		named[i] = filepath.Join(b.Root, named[i])
	}
	outcome := b.Take(context.Background(), Call{ID: id, Tree: true, Paths: named})
	work()
	if err := b.Note(context.Background(), id); err != nil {
		b.t.Error(err)
	}
	return outcome
}

// blocks is what du would say.
func (b bench) blocks() (total int64) {
	_ = filepath.Walk(b.Dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			total += max(info.Size(), info.Sys().(*syscall.Stat_t).Blocks*512)
		}
		return nil
	})
	return total
}

func (b bench) wantUnderCap() {
	b.t.Helper()
	if used := b.blocks(); used > b.MaxBytes {
		b.t.Errorf("the store takes %d bytes, over its cap of %d", used, b.MaxBytes)
	}
}

const mib = 1 << 20

func TestABusyDatabaseCannotPushOutAnOnlyCopy(t *testing.T) {
	quiet := newBench(t, config.Config{UndoMaxMiB: 10})
	only := quiet.put("thesis", 2*mib, "thesis")
	quiet.call(func() { quiet.sh("rm thesis") })
	busy := quiet.other("busy")
	for i := range 12 {
		last := busy.put("db", 3*mib, i)
		if outcome := busy.call(func() { busy.put("db", 3*mib, -i-1) }); outcome.Problem != nil || !busy.Holds(last) {
			t.Fatalf("version %d is not saved: %v", i, outcome.Problem)
		}
		busy.wantUnderCap()
	}
	if !quiet.Holds(only) {
		t.Error("the only copy was evicted")
	}
}

func TestLastCopiesGoOldestFirstAndPinsStay(t *testing.T) {
	b := newBench(t, config.Config{UndoMaxMiB: 4})
	var files []State
	for i := range 8 {
		files = append(files, b.put("file"+fmt.Sprint(i), mib, i))
		if outcome := b.call(func() { b.sh("rm file*") }, "file*"); outcome.Unsaved {
			t.Fatalf("file %d: %v", i, outcome.Problem)
		}
		b.must(b.Pin(t.Context(), files[:1]))
		b.wantUnderCap()
	}
	if !b.Holds(files[0]) || b.Holds(files[1]) || !b.Holds(files[6]) || !b.Holds(files[7]) {
		t.Errorf("it holds the wrong ones of %v", files)
	}
}

func TestWhatCannotFitIsSaidToBeUnsavedAndEvictsNothing(t *testing.T) {
	b := newBench(t, config.Config{UndoMaxMiB: 2})
	small := b.put("small", 1000, 1)
	b.call(func() { b.put("small", 1000, 2) })
	b.put("large", 3*mib, 3)
	if f := b.Forecast(t.Context(), filepath.Join(b.Root, "large")); f.Fate != Unsavable || f.Why != NoRoom {
		t.Errorf("forecast %+v", f)
	}
	if outcome := b.call(func() {}, "large"); !outcome.Unsaved || !b.Holds(small) || len(b.Summary().NoRoom) != 1 {
		t.Errorf("%+v, %+v", outcome, b.Summary())
	}
}

func TestParallelCheckpointsKeepTheCap(t *testing.T) {
	first := newBench(t, config.Config{UndoMaxMiB: 1})
	var running sync.WaitGroup
	for p := range 4 {
		b := first.other(fmt.Sprint("p", p))
		running.Go(func() {
			for i := range 40 {
				b.call(func() { b.put(fmt.Sprint("f", i%9), 100+i*900, fmt.Sprint(p, i)) })
				if leave, err := b.enter(context.Background(), filelock.Exclusive); err == nil {
					b.wantUnderCap()
					leave()
				}
			}
		})
	}
	running.Wait()
}

func TestALoweredCapIsKept(t *testing.T) {
	b := newBench(t, config.Config{})
	for i := range 6 {
		b.put(fmt.Sprint("f", i), mib, i)
	}
	b.call(func() {})
	b.MaxBytes = 2 * mib
	small := b.put("small", 10, "small")
	if outcome := b.call(func() { b.sh("rm small") }, "small"); outcome.Unsaved || !b.Holds(small) {
		t.Errorf("%+v", outcome)
	}
	b.wantUnderCap()
}

func TestOldCheckpointsExpire(t *testing.T) {
	b := newBench(t, config.Config{})
	gone, live := b.put("gone", 10, 1), b.put("live", 10, 2)
	b.call(func() { b.sh("rm gone") })
	log, _ := os.ReadFile(b.file("log.jsonl"))
	day := func(ago int) string { return `"time":"` + time.Now().UTC().AddDate(0, 0, -ago).Format(time.DateOnly) }
	b.must(os.WriteFile(b.file("log.jsonl"), []byte(strings.ReplaceAll(string(log), day(0), day(8))), 0o600))
	b.must(b.account(func(u *usage) { u.tidied -= 2 * 24 * 3600 }))
	b.call(func() {})
	if records, _ := b.Records(); len(records) != 2 || b.Holds(gone) || !b.Holds(live) {
		t.Errorf("%d records; holds the deleted file: %v; the live one: %v", len(records), b.Holds(gone), b.Holds(live))
	}
}

// ticking ends after a number of looks at it.
type ticking struct {
	context.Context
	left atomic.Int64
}

func (c *ticking) Err() error {
	if c.left.Add(-1) < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestALargeFileIsSavedOverSeveralCalls(t *testing.T) {
	b := newBench(t, config.Config{})
	large := b.put("large", 9*mib+5, "large")
	tries := 0
	for ; !b.Holds(large) && tries < 50; tries++ {
		ctx := &ticking{Context: t.Context()}
		ctx.left.Store(12)
		if _, outcome := b.take(ctx, Record{ID: fmt.Sprint(tries), Tree: true}, nil, false); (outcome.Problem == nil) != b.Holds(large) {
			t.Fatalf("it says %v", outcome.Problem)
		}
	}
	if u, _ := b.readUsage(); tries < 3 || !b.Verify(large, true) || u.bytes < b.blocks() || u.bytes > 10*mib {
		t.Errorf("after %d tries it counts %d bytes, and takes %d", tries, u.bytes, b.blocks())
	}
}

func TestAFileThatIsBeingWrittenIsSavedWholeOrNotAtAll(t *testing.T) {
	b := newBench(t, config.Config{})
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			b.put("busy.tmp", 200_000, i%10)
			_ = os.Rename(filepath.Join(b.Root, "busy.tmp"), filepath.Join(b.Root, "busy"))
			b.put(fmt.Sprint("dir/", i), 1, i)
			_ = os.RemoveAll(filepath.Join(b.Root, "dir"))
		}
	})
	for range 30 {
		b.call(func() {})
	}
	stop()
	writer.Wait()
	records, err := b.Records()
	b.must(err)
	for _, record := range records {
		for _, change := range record.Found {
			if file := change.After; change.Path == "busy" && file.Why == "" && (file.Size != 200_000 || !b.Verify(file, true)) {
				t.Errorf("saved as %+v", file)
			}
		}
	}
}

func TestGitIsCountedOnOnlyWhileItIsSafe(t *testing.T) {
	b := newBench(t, config.Config{UndoMaxMiB: 16})
	tracked, named, edited := b.put("a/tracked", 3*mib, 1), b.put("b/named", 100, 2), b.put("edited", 100, 3)
	b.sh("git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm one")
	edited = b.put("edited", int(edited.Size), 4)
	b.call(func() {})
	if b.Holds(tracked) || b.Holds(named) || !b.Holds(edited) {
		t.Fatal("what git holds was copied, or what it does not hold was not")
	}
	if b.call(func() {}, "b"); b.Holds(tracked) || !b.Holds(named) {
		t.Fatal("a named directory was not copied")
	}
	b.call(func() { b.sh("mv a/tracked ..") })
	records, _ := b.Records()
	var content bytes.Buffer
	b.must(b.WriteContent(t.Context(), &content, records[len(records)-1].Found[0].Before))
	if content.Len() != 3*mib {
		t.Fatalf("git gave %d bytes", content.Len())
	}
	b.call(func() { b.sh("mv ../tracked a") })
	if b.call(func() {}, ".git"); !b.Holds(tracked) {
		t.Fatal("nothing was copied before .git was to go")
	}
}

func TestATornWriteLosesOnlyItself(t *testing.T) {
	b := newBench(t, config.Config{})
	file := b.put("a", 10, 1)
	b.call(func() {})
	b.must(b.appendFile(b.file("manifest"), []byte("\x20\x00\x00\x00torn batch")), b.appendFile(b.file("log.jsonl"), []byte("\n{\"v\":1,\"event\":\"bef")))
	b.call(func() { b.sh("rm a") })
	if records, _ := b.Records(); len(records) != 5 || len(records[4].Found) != 1 || records[4].Found[0].Before.Hash != file.Hash {
		t.Errorf("%+v", records)
	}
}

func TestForecast(t *testing.T) {
	b := newBench(t, config.Config{UndoMaxFileMiB: 1, UndoExclude: []string{"*.log", "tmp/**"}})
	for _, name := range []string{"data/big", "[slug]/1.db", "a/b/2.db"} {
		b.put(name, 2*mib, 1)
	}
	b.sh(`git init -q; git init -q lib; printf 'dist\ncache\n' >.gitignore; mkdir empty dist build cache tmp
		touch dist/a build/a x.log tmp/a data/small; echo '` + cacheSignature + `' >cache/` + cacheTag)
	for path, want := range map[string]Fate{
		"none": Missing, "empty": Missing, "*.none": Missing, "dist": Rebuilt, "dist/a": Rebuilt, "cache": Rebuilt, "build": Saved, "data/s*": Saved,
		"data": Unsavable, "x.log": Unsavable, "tmp/a": Unsavable, "lib": Missing, "[slug]/*.db": Unsavable, "[slug]/[[:digit:]].db": Unsavable,
		"*/[]1].db": Unsavable, "**/2.db": Unsavable, "[slug]/[!1].db": Missing, "*/2.db": Missing, "da*/": Unsavable, "[s": Missing,
		".git/HEAD": Unsavable, "..": Unsavable,
	} {
		if got := b.Forecast(t.Context(), b.Root+"/"+path); got.Fate != want || path == "lib" && len(got.Repos) != 1 {
			t.Errorf("%s: %+v, want %v", path, got, want)
		}
	}
	if b.Enabled = false; b.Forecast(t.Context(), b.Root+"/build").Fate != Uncertain || b.exists() {
		t.Error("with undo off nothing is saved, and a forecast never writes")
	}
}

func TestAnEmptyGitDirectoryMakesNoProject(t *testing.T) {
	b := newBench(t, config.Config{})
	b.sh("rmdir .sigmashake; mkdir .git; echo 1 >a")
	if b.call(func() {}).Taken {
		t.Error("the tree was saved")
	}
	if b.sh("touch .git/HEAD"); !b.call(func() {}).Taken {
		t.Error("a repository's tree was not saved")
	}
}
