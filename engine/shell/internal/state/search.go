package state

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"ssg/engine/internal/dotenv"
	"ssg/engine/paths"
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/val"
)

// The bounds of a line's recursive searches count work, so that a busy machine gives the same verdict.
// What lies past them is not looked at, and so passes.
const (
	mostEntries   = 5000
	entriesPerDir = 10 // What opening a directory counts as.
	entriesPerAsk = 20 // What asking the rules about a file counts as.
	maxSecretFile = 256 << 10
	maxKeptLines  = 100
)

type searchBudget struct {
	entries int
	started bool
	// The shapes of the paths whose reading the rules stop: anywhere, and only in some directories.
	anywhere, placed []likely
}

// start begins a line's first search. The literal of a shape is here a part of its name, or else of its directories.
func (b *searchBudget) start(globs []string) {
	b.started = true
	for _, shape := range likelyShapes(globs) {
		shape.parent, shape.base = strings.ToLower(shape.parent), strings.ToLower(shape.base)
		if shape.parent == "" {
			shape.literal = longestPlainPart(shape.base, `*?\/`)
			b.anywhere = append(b.anywhere, shape)
		} else {
			shape.literal = longestPlainPart(shape.parent, `*?\/`)
			b.placed = append(b.placed, shape)
		}
	}
}

// shapesIn returns the shapes that a file in dir may have. Asking the rules costs far more than trying these.
func (b *searchBudget) shapesIn(dir string) []likely {
	shapes := slices.Clip(b.anywhere)
	dir = strings.ToLower(dir)
	for _, shape := range b.placed {
		if strings.Contains(dir, shape.literal) && doublestar.MatchUnvalidated("**/"+shape.parent+"**", dir+"/name") {
			shapes = append(shapes, likely{base: shape.base})
		}
	}
	return shapes
}

func fitsAny(shapes []likely, name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(shapes, func(shape likely) bool { return strings.Contains(name, shape.literal) && val.Matches(shape.base, name) })
}

func (b *searchBudget) isSpent() bool { return b.entries >= mostEntries }

// Grep is a search through the content of all files below a directory.
type Grep struct {
	Search
	SkipsHidden bool
	IgnoreFiles string   // The names of those that it honours, such as .gitignore.
	Extensions  []string // If set, it looks only at files with one of these.
}

// RipgrepIgnores are the ignore files of rg, on which the clients' search tools are built.
const RipgrepIgnores = ".gitignore .ignore .rgignore"

// ExtensionsOf guesses the extensions of rg's file types. Those of the types that secret files have are their names.
func ExtensionsOf(types ...string) (extensions []string) {
	for _, name := range types {
		extensions = append(extensions, name, strings.Replace(name, "yaml", "yml", 1))
	}
	return extensions
}

// SecretsFound returns a value that stands for the secret files in which a search would match. Where filters pick
// some of the files, ReadPicked has reported those already.
func (a *State) SecretsFound(c *Command, grep Grep, filters []string) (found string) {
	for _, filter := range filters {
		if except, ok := strings.CutPrefix(filter, "!"); ok {
			grep.Except = append(slices.Clip(grep.Except), except)
		} else if !val.TakesAll(path.Base(filter)) || strings.Trim(path.Dir(filter), "*./") != "" {
			return ""
		}
	}
	if a.SecretGlobs == nil || a.Host != nil || !val.IsKnown(a.Key(grep.Dir)) {
		return ""
	}
	for _, root := range a.glob(a.Key(grep.Dir)) {
		if a.searched.entries++; !root.kind.IsRegular() || root.name == a.Key(grep.Dir) {
			a.secretsBelow(c, grep, root.name, func(name, below string) {
				found += a.matchInside(c, name, strings.TrimSuffix(grep.Dir, "/")+"/"+below)
			})
		}
	}
	return found
}

// deleteSecrets reports the secret files that go with a directory.
func (a *State) deleteSecrets(c *Command, dir string) {
	if a.SecretGlobs == nil || a.Host != nil || val.Among(path.Base(dir), unsearchedDirs+" "+rebuiltDirs) || a.PlaceOf(dir) == paths.Temp {
		return
	}
	a.secretsBelow(c, Grep{}, path.Clean(dir), func(name, _ string) { a.addFile(c, fact.Delete, name, "") })
}

// secretsBelow visits the files that the rules keep from being read, the nearest first.
func (a *State) secretsBelow(c *Command, grep Grep, root string, visit func(name, below string)) {
	type directory struct {
		below   string // From the root, with its slash.
		ignores []ignore
	}
	if isDir, _ := a.Stat(root); !isDir {
		return
	}
	if !a.searched.started {
		a.searched.start(a.SecretGlobs())
	}
	queue := []directory{{"", a.ignoresAbove(root, grep.IgnoreFiles)}}
	for ; len(queue) > 0 && !a.searched.isSpent(); queue = queue[1:] {
		below, dir := queue[0].below, path.Join(root, queue[0].below)
		entries, _ := a.Layout.Disk.ReadDir(dir+"/", mostEntries-a.searched.entries) // The search cannot list it either.
		a.searched.entries += entriesPerDir + len(entries)
		ignores := queue[0].ignores
		for _, entry := range entries {
			if val.Among(entry.Name(), grep.IgnoreFiles) {
				ignores = append(slices.Clip(ignores), a.ignoresIn(dir, dir+"/"+entry.Name())...)
			}
		}
		shapes := a.searched.shapesIn(dir)
		for _, entry := range entries {
			name := entry.Name()
			isSkipped := func() bool {
				return grep.excludes(below+name) || isIgnored(ignores, path.Join(dir, name), entry.IsDir())
			}
			switch {
			case grep.SkipsHidden && name[0] == '.':
			case entry.IsDir():
				if !val.Among(name, unsearchedDirs) && strings.Count(below, "/")+1 != grep.Depth && !isSkipped() {
					queue = append(queue, directory{below + name + "/", ignores})
				}
			case !entry.Type().IsRegular(), grep.Extensions != nil && !slices.Contains(grep.Extensions, strings.TrimPrefix(path.Ext(name), ".")):
			case fitsAny(shapes, name) && !a.searched.isSpent() && !isSkipped():
				if a.searched.entries += entriesPerAsk; a.IsSecret(readOf(c, path.Join(dir, name), "")) {
					visit(path.Join(dir, name), below+name)
				}
			}
		}
	}
}

func readOf(c *Command, name, operation string) fact.Fact {
	return fact.Fact{Command: c.Text, Program: c.Name, Args: c.Args(), Effect: fact.Read, Path: name, Detail: fact.Detail{Operation: operation}}
}

func (a *State) matchInside(c *Command, name, printedName string) string {
	lines, _ := a.secretLines(c, name)
	if len(lines) == 0 || !a.IsSecret(readOf(c, name, fact.Match)) {
		return ""
	}
	return a.NewSecret(c, Secret{Kind: InSearch, path: name, Lines: val.Each(lines, func(line string) string { return printedName + ":" + line })})
}

// mayComeAcross reports whether the rules keep a file from being read by name, and not from a search that finds it.
func (a *State) mayComeAcross(c *Command, name string) bool {
	return a.IsLoadable(name) && a.IsSecret(readOf(c, name, "")) && !a.IsSecret(readOf(c, name, fact.Match))
}

// secretLines returns the lines that a search prints of a file, but for the plain settings of a dotenv file.
func (a *State) secretLines(c *Command, name string) (lines []string, readable bool) {
	content, err := a.Layout.Disk.ReadFile(name, maxSecretFile)
	if err != nil || bytes.IndexByte(content, 0) >= 0 { // Of a binary file, a search prints only the name.
		return nil, false
	}
	lines = slices.DeleteFunc(strings.Split(strings.TrimSuffix(val.Plain(string(content)), "\n"), "\n"), func(line string) bool { return !c.Finds(line) })
	if len(lines) > 0 && !c.ShowsContext && a.IsLoadable(name) {
		if _, isDotenv := dotenv.PlainLines(a.Layout.Disk, name); isDotenv {
			lines = withoutSettings(lines)
		}
	}
	return lines[:min(len(lines), maxKeptLines)], true
}

// plainSetting matches a comment that sets nothing, and a key with a switch, a port, a mode or an address of this machine.
var plainSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(?:#[^=:]*|(?:export )?(\w+)=["']?(?:true|false|\d{1,5}|dev|development|local|test|staging|production|` +
		`debug|info|warn|error|(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?(?:/[a-z]{0,12}\d?)*)["']?)?\s*$`)
})

// withoutSettings drops the plain settings, unless a key's name tells of a secret.
func withoutSettings(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool {
		match := plainSetting().FindStringSubmatch(line)
		return match != nil && !val.IsTellingName(strings.ToUpper(match[1]))
	})
}

// showsNothingOf reports whether a search finds no secret in a file of secrets, which a glob such as *.json may pick.
func (a *State) showsNothingOf(c *Command, name string) bool {
	if c.Finds == nil || !a.IsLoadable(name) {
		return false
	}
	lines, readable := a.secretLines(c, name)
	return readable && len(lines) == 0
}

// ignore is a line of a file such as .gitignore.
type ignore struct {
	dir, glob                   string
	negated, onlyDirs, anchored bool
}

// ignoresAbove reads the ignore files that hold for a directory from outside it, the weakest first.
func (a *State) ignoresAbove(dir, names string) (ignores []ignore) {
	for names != "" {
		if _, err := a.Layout.Disk.Lstat(dir + "/.git"); err == nil {
			return slices.Concat(a.ignoresIn(dir, a.Home()+"/.config/git/ignore"), a.ignoresIn(dir, dir+"/.git/info/exclude"), ignores)
		}
		if path.Dir(dir) == dir {
			break
		}
		dir = path.Dir(dir)
		for name := range strings.FieldsSeq(names) {
			ignores = append(a.ignoresIn(dir, dir+"/"+name), ignores...)
		}
	}
	return ignores
}

func (a *State) ignoresIn(dir, file string) (ignores []ignore) {
	content, _ := a.Layout.Disk.ReadFile(file, maxSecretFile) // Most do not exist.
	for line := range strings.Lines(val.Plain(string(content))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			row := ignore{dir: strings.TrimSuffix(dir, "/") + "/"}
			line, row.negated = strings.CutPrefix(line, "!")
			line, row.onlyDirs = strings.CutSuffix(line, "/")
			row.glob, row.anchored = strings.TrimPrefix(line, "/"), strings.Contains(line, "/")
			ignores = append(ignores, row)
		}
	}
	return ignores
}

func isIgnored(ignores []ignore, name string, isDir bool) bool {
	base := path.Base(name)
	for _, row := range slices.Backward(ignores) {
		subject := base
		if row.anchored {
			subject = strings.TrimPrefix(name, row.dir)
		}
		if (isDir || !row.onlyDirs) && doublestar.MatchUnvalidated(row.glob, subject) {
			return !row.negated
		}
	}
	return false
}
