package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"ssg/engine/catalog"
	"ssg/engine/rules"
	"ssg/engine/starter"
	"ssg/internal/config"
	"ssg/internal/locate"
)

// maxKept is about one policy for each project in which an agent is at work.
const maxKept = 8

// The built-in files.
var (
	selfFile = builtIn(SelfRules)
	Starter  = builtIn(starter.Rules)
)

// Sources names the directories of the levels. One that is empty or missing has no rules.
type Sources struct {
	System, User, Project string
	// Draft is a directory of rule files that stand in for the user's and the project's.
	Draft string
}

// SourcesOf gives the sources of a project. An empty home or project leaves its level out.
func SourcesOf(home, project string) Sources {
	sources := Sources{System: locate.SystemDir()}
	if home != "" {
		sources.User = filepath.Join(home, locate.DataDirName)
	}
	if project != "" && project != home {
		sources.Project = filepath.Join(project, locate.DataDirName)
	}
	return sources
}

// Loader keeps parsed files, yet sees a saved one on the very next load. The zero value is ready, and it is safe for
// concurrent use.
type Loader struct {
	// Parse stands in for rules.Parse. The rules that it returns beside an error count.
	Parse func(path string, source []byte) ([]rules.Rule, error)

	ruleFiles    dirCache[[]rules.Rule]
	catalogFiles dirCache[lazyCatalog]
	kept         atomic.Pointer[[]keptPolicy]
}

type keptPolicy struct {
	sources Sources
	digest  string
	indexed func() *Policy // An index pays only from the second call on.
}

// Load reads a policy. What cannot be read is among its faults.
func (l *Loader) Load(sources Sources) *Policy {
	system, user, project := l.level(System, sources.System), l.level(User, sources.User), l.level(Project, sources.Project)
	self := &Level{Name: SelfProtection, Config: config.Config{Rules: user.Config.Rules}, Files: []File{selfFile()}}
	switch {
	case sources.Draft != "":
		for _, level := range []*Level{user, project} {
			level.Config, level.Files, level.Faults = config.Config{}, nil, nil
		}
		if _, err := os.Lstat(sources.Draft); errors.Is(err, fs.ErrNotExist) {
			user.fail(sources.Draft, fmt.Errorf("the rules directory %s does not exist", sources.Draft))
		}
		l.addRules(user, sources.Draft, "")
	case user.Config.WantsStarter() && !user.HasStarterFile() && !project.HasStarterFile():
		user.Files = append(user.Files, Starter())
	}
	levels := []*Level{system, user, project, self}
	return l.keep(sources, &Policy{Levels: levels, Digest: digestOf(levels)})
}

// LoadAlone reads a level's directory with no other level and nothing built in.
func (l *Loader) LoadAlone(dir string) *Policy { return alone(l.level(Project, dir)) }

// LoadDirs is LoadAlone for a directory of rule files and one of catalogs, either of which may be empty.
func (l *Loader) LoadDirs(rulesDir, catalogDir string) *Policy {
	level := &Level{Name: Project}
	l.addRules(level, rulesDir, "")
	l.addCatalogs(level, catalogDir)
	return alone(level)
}

// Of is LoadAlone for the text of one file, which is a catalog if it is named like one.
func (l *Loader) Of(path string, source []byte, isCatalog bool) *Policy {
	level := &Level{Name: Project}
	if isCatalog {
		parsed, _ := deferCatalog(path, source)
		level.catalogs = []*file[lazyCatalog]{{parsed: parsed}}
	} else {
		parsed, err := l.parse(path, source)
		level.Files = []File{{Name: filepath.Base(path), Rules: parsed}}
		level.fail(path, err)
	}
	return alone(level)
}

func alone(level *Level) *Policy {
	level.order()
	return &Policy{Levels: []*Level{level}}
}

// HasStarterFile reports whether the level has a starter of its own.
func (l *Level) HasStarterFile() bool {
	return slices.ContainsFunc(l.Files, func(f File) bool { return f.Name == StarterFile })
}

func (l *Level) fail(path string, err error) {
	if err != nil {
		l.Faults = append(l.Faults, Fault{path, err})
	}
}

func (l *Loader) level(name LevelName, dir string) *Level {
	level := &Level{Name: name, Dir: dir}
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return level
	}
	// A misspelt option must not stop all work. It does where the rules that the owner means cannot be known.
	var err error
	path := filepath.Join(dir, locate.ConfigFileName)
	level.Config, err = config.LoadFile(path)
	if faults, ok := errors.AsType[*config.Error](err); ok && (faults.TooOld || name == System && faults.Unreadable) {
		level.fail(path, err)
	} else if ok {
		level.ConfigFaults = faults.Faults
	}
	l.addRules(level, filepath.Join(dir, locate.RulesDirName), "")
	l.addCatalogs(level, filepath.Join(dir, locate.CatalogDirName))
	l.addPacks(level)
	return level
}

// addPacks loads every pack that lies there, so that a config that cannot be read drops none.
func (l *Loader) addPacks(level *Level) {
	packs, loaded := filepath.Join(level.Dir, locate.PacksDirName), map[string]int{}
	entries, err := os.ReadDir(packs)
	if !isAbsent(packs, err) {
		level.fail(packs, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && !entry.Type().IsRegular() {
			before := len(level.Files) + len(level.catalogs)
			l.addRules(level, filepath.Join(packs, name), name+"/")
			l.addCatalogs(level, filepath.Join(packs, name, locate.CatalogDirName))
			loaded[name] = len(level.Files) + len(level.catalogs) - before
		}
	}
	for _, pack := range level.Config.Packs {
		if dir := filepath.Join(packs, pack.Name); loaded[pack.Name] < max(1, pack.Files) {
			restore := map[LevelName]string{System: "sudo ssg init --scope=system", User: "ssg init", Project: "ssg init"}[level.Name]
			level.fail(dir, fmt.Errorf("files of the pack %s are missing from %s; %s restores them", pack.Name, dir, restore))
		}
	}
}

func (l *Loader) addRules(level *Level, dir, prefix string) {
	files, err := l.ruleFiles.load(dir, RulesSuffix, l.parse)
	level.fail(dir, err)
	level.Files = slices.Grow(level.Files, len(files))
	for _, f := range files {
		level.Files = append(level.Files, File{Name: prefix + f.name, Rules: f.parsed, sum: f.sum})
		if f.err != nil {
			level.fail(filepath.Join(dir, f.name), f.err)
		}
	}
}

func (l *Loader) addCatalogs(level *Level, dir string) {
	files, err := l.catalogFiles.load(dir, CatalogSuffix, deferCatalog)
	if err != nil {
		level.catalogFault = append(level.catalogFault, Fault{dir, err})
	}
	for _, f := range files {
		if f.err != nil {
			level.catalogFault = append(level.catalogFault, Fault{filepath.Join(dir, f.name), f.err})
		} else {
			level.catalogs = append(level.catalogs, f)
		}
	}
}

func (l *Loader) parse(path string, source []byte) ([]rules.Rule, error) {
	if l.Parse != nil {
		return l.Parse(path, source)
	}
	return rules.Parse(path, source)
}

func deferCatalog(path string, source []byte) (lazyCatalog, error) {
	source = bytes.Clone(source)
	return lazyCatalog{path, sync.OnceValues(func() (catalog.Catalog, error) { return catalog.Parse(path, source) })}, nil
}

// keep returns the same policy as before where nothing has changed, and otherwise puts the new one in order.
func (l *Loader) keep(sources Sources, fresh *Policy) *Policy {
	var recent []keptPolicy
	if stored := l.kept.Load(); stored != nil {
		recent = *stored
	}
	sound := !slices.ContainsFunc(fresh.Levels, func(level *Level) bool { return len(level.Faults)+len(level.catalogFault) > 0 })
	for _, known := range recent {
		if sound && known.sources == sources && known.digest == fresh.Digest {
			return known.indexed()
		}
	}
	for _, level := range fresh.Levels {
		level.order()
	}
	if sound {
		l.kept.Store(new(append([]keptPolicy{{sources, fresh.Digest, sync.OnceValue(fresh.Indexed)}}, recent[:min(len(recent), maxKept-1)]...)))
	}
	return fresh
}
