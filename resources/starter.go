package resources

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aymanbagabas/go-udiff"

	"ssg/internal/locate"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/site"
)

// Starter is security.rules as init writes it. Saved as that file, it counts as unedited.
func Starter() string { return string(kind.Stamp([]byte(site.StarterText()))) }

// StarterCopy is a security.rules, with no byte order mark and no CRLF.
type StarterCopy struct{ Path, Text string }

// StarterCopies reads the copies that those roots have. An empty root has none.
func StarterCopies(roots ...string) (copies []StarterCopy, err error) {
	for _, root := range roots {
		path := filepath.Join(locate.RulesDir(root), site.StarterName)
		if text, readErr := os.ReadFile(path); root != "" && readErr == nil {
			copies = append(copies, StarterCopy{path, string(kind.PlainText(text))})
		} else if root != "" && !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
	}
	return copies, err
}

// Diff leads from the current starter to the copy. It is empty if they are the same.
func (c StarterCopy) Diff(name string) string {
	return udiff.Unified("starter", name, Starter(), c.Text)
}
