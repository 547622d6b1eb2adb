package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCommitWaitsForAFileThatIsHeldOpen(t *testing.T) {
	// Not t.TempDir, whose clean-up fails the test under Wine.
	dir, err := os.MkdirTemp("", "ssg")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "hooks.json")
	scanner, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	staged, err := Stage(path, dir, File{Data: []byte("new")})
	if err != nil {
		t.Fatal(err)
	}
	if err := staged.Commit(); !isHeldOpen(err) {
		t.Fatalf("want a sharing violation while the file stays open, got %v", err)
	}
	time.AfterFunc(20*time.Millisecond, func() { scanner.Close() })
	if err := staged.Commit(); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); string(got) != "new" {
		t.Errorf("the file holds %q: %v", got, err)
	}
}
