//go:build unix

package policy

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func keepText(_ string, source []byte) (string, error) { return string(source), nil }

// Settled files and directories are trusted by their stamps, so even an edit that restores a file's size and
// modification time must show there.
func TestSettledDirectoryIsReadAgainAfterAChange(t *testing.T) {
	root, old := t.TempDir(), time.Unix(1e9, 0)
	var last snapshot[string]
	expect := func(want string) {
		t.Helper()
		dir, err := openDir(root)
		if err != nil {
			t.Fatal(err)
		}
		defer dir.Close()
		reader := dirReader[string]{dir: dir, now: time.Now().Add(time.Hour), parse: keepText}
		last, err = reader.snapshot(".x", last)
		got := ""
		for _, f := range last.files {
			got += f.parsed
		}
		if got != want || err != nil || !last.settled {
			t.Fatalf("got %q, %v, want %q", got, err, want)
		}
	}
	write := func(name, text string) {
		t.Helper()
		time.Sleep(50 * time.Millisecond) // A real file settles only after the clock has moved on.
		path := filepath.Join(root, name)
		if err := errors.Join(os.WriteFile(path, []byte(text), 0o644), os.Chtimes(path, old, old)); err != nil {
			t.Fatal(err)
		}
	}
	write("a.x", "old")
	expect("old")
	first := last.files[0]
	if expect("old"); last.files[0] != first {
		t.Error("an unchanged file was read again")
	}
	write("a.x", "new")
	expect("new")
	write("b.x", "er")
	expect("newer")
}

func TestNamedPipeIsRefusedAtOnce(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "a.rules")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{filepath.Dir(pipe): "not a regular file", pipe: "cannot read the directory"} {
		files, err := new(dirCache[string]).load(path, RulesSuffix, keepText)
		if err == nil {
			err = files[0].err
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
