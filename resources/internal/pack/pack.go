// Package pack reads a rule pack from its source, and turns it into the flat set of files that is installed.
// A source is somebody else's data: nothing of it is checked out or run.
package pack

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"ssg/internal/locate"
)

// The limits. Every call is judged by all of a pack's files.
const (
	maxFileBytes = 1 << 20
	maxBytes     = 8 << 20
	maxFiles     = 2000
	maxEntries   = 100_000
	maxNameBytes = 120
)

// Files maps the names of a pack's installed files, with forward slashes, to their content.
type Files map[string][]byte

// Names lists the files in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// Digest identifies the files, whatever line ends or byte order mark a checkout gave them.
func (f Files) Digest() string {
	sum := sha256.New()
	for _, name := range f.Names() {
		text := bytes.TrimPrefix(f[name], []byte("\uFEFF"))
		fmt.Fprintf(sum, "%x  %s\n", sha256.Sum256(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))), name)
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

// IsRules reports whether a name is that of a rule file.
func IsRules(name string) bool { return strings.EqualFold(path.Ext(name), ".rules") }

// IsCatalog reports whether a path is that of a tool catalog.
func IsCatalog(name string) bool {
	return strings.EqualFold(path.Ext(name), ".json") && slices.Contains(strings.Split(path.Dir(name), "/"), locate.CatalogDirName)
}

// Content is a pack as its source has it.
type Content struct {
	Commit   string // Empty for a directory that no commit holds.
	Files    Files
	Warnings []string // Of lint.
	// origins maps each installed name to its path in the source.
	origins map[string]string
}

// picker decides which entries of the chosen folder belong to the pack, and holds them to the limits.
type picker struct {
	folder         string
	entries, bytes int64
	picked         []string
}

// isHidden leaves out what belongs to the source's own tools, such as .git and its own .sigmashake.
func isHidden(name string) bool { return strings.Contains("/"+name, "/.") }

// pick takes the path of an entry that is no directory, counted from the folder.
func (p *picker) pick(name string, size int64, regular bool) (bool, error) {
	shown := path.Join(p.folder, name)
	if p.entries++; p.entries > maxEntries {
		return false, fmt.Errorf("the source is too large: it has more than %d files; pick a folder with --path", maxEntries)
	}
	switch {
	case slices.Contains(strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' }), ".."):
		return false, fmt.Errorf("the path %q leaves the pack", name)
	case isHidden(name):
		return false, nil
	case !regular:
		return false, fmt.Errorf("%q is a link or a special file, which a pack cannot hold; pick a folder without it with --path", shown)
	case !IsRules(name) && !IsCatalog(shown):
		return false, nil
	case size > maxFileBytes:
		return false, fmt.Errorf("%q is too large: the limit for a pack's file is %d MiB", shown, maxFileBytes>>20)
	}
	if p.picked, p.bytes = append(p.picked, name), p.bytes+size; len(p.picked) > maxFiles || p.bytes > maxBytes {
		return false, fmt.Errorf("the pack is too large: the limit is %d files and %d MiB; pick a folder with --path", maxFiles, maxBytes>>20)
	}
	return true, nil
}

// content gives each picked file its installed name. The texts are in the order of picking.
func (p *picker) content(commit string, texts [][]byte) (Content, error) {
	if len(p.picked) == 0 {
		return Content{}, fmt.Errorf("%s holds no .rules file and no catalogs/*.json outside hidden folders; --path picks a folder", cmp.Or(p.folder, "it"))
	}
	uses := map[string]int{}
	for _, name := range p.picked {
		uses[strings.ToLower(flatName(name, false))]++
	}
	content := Content{Commit: commit, Files: Files{}, origins: map[string]string{}}
	for i, name := range p.picked {
		flat := flatName(name, uses[strings.ToLower(flatName(name, false))] > 1)
		content.Files[flat], content.origins[flat] = texts[i], path.Join(p.folder, name)
	}
	return content, nil
}

// flatName joins a file's folders and name into one name that every system can hold. Where that may not tell it from
// another's, it ends in a hash of the path.
func flatName(name string, ambiguous bool) string {
	dir, usual, suffix := "", locate.RulesDirName, ".rules"
	if !IsRules(name) {
		dir, usual, suffix = locate.CatalogDirName+"/", locate.CatalogDirName, ".json"
	}
	stem := strings.ReplaceAll(strings.TrimPrefix(name[:len(name)-len(suffix)], usual+"/"), "/", "--")
	plain := strings.Map(func(r rune) rune {
		if r < '0' && r != '-' && r != '.' || r > 'z' || strings.ContainsRune(":;<=>?@[\\]^`", r) {
			return '_'
		}
		return r
	}, stem)
	if isDevice, _ := regexp.MatchString(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`, plain); isDevice {
		plain = "_" + plain // Windows keeps these names for itself.
	}
	if sum := sha256.Sum256([]byte(name)); ambiguous || plain != stem || len(plain) > maxNameBytes {
		plain = fmt.Sprintf("%s-%x", plain[:min(len(plain), maxNameBytes)], sum[:6])
	}
	return dir + plain + suffix
}
