package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestDisksAgree(t *testing.T) {
	files, root := fstest.MapFS{"src/a": {Data: []byte("12345")}, "src/b": {}, "none": {Mode: fs.ModeDir}}, t.TempDir()
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	for dir, disk := range map[string]Disk{filepath.ToSlash(root): {}, "": {files}} {
		if content, err := disk.ReadFile(dir+"/src/a", 5); string(content) != "12345" || err != nil {
			t.Errorf("%T read %q, %v", disk.Root, content, err)
		}
		if _, err := disk.ReadFile(dir+"/src/a", 4); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%T past the limit: %v", disk.Root, err)
		}
		if _, err := disk.ReadFile(dir+"/src", 4); !errors.Is(err, fs.ErrInvalid) {
			t.Errorf("%T read a directory: %v", disk.Root, err)
		}
		for name, want := range map[string]int{"/src/": 1, "/none": 0} {
			if entries, err := disk.ReadDir(dir+name, 1); len(entries) != want || err != nil {
				t.Errorf("%T lists %v, %v in %s", disk.Root, entries, err, name)
			}
		}
	}
	if _, err := Empty().Lstat("/etc"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the empty disk has /etc: %v", err)
	}
}
