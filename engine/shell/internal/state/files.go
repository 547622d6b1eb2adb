package state

import (
	"path"
	"slices"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/val"
	"ssg/internal/locate"
)

// contents holds what the line itself has written, by file.
type contents map[string]*strings.Builder

func (c contents) Get(key string) (string, bool) {
	if c[key] == nil {
		return "", false
	}
	return c[key].String(), true
}

// Record notes text that is written to a file. It replaces what was there unless the effect is Append.
func (a *State) Record(name string, effect fact.Effect, text string) {
	key := a.Key(name)
	if consume := a.Consumers[key]; consume != nil {
		consume(text)
		return
	}
	if a.written(key, text); a.Written[key] == nil || effect != fact.Append {
		a.Written[key] = new(strings.Builder)
	}
	if a.Spend(len(text)) {
		a.Written[key].WriteString(text)
	}
}

// Pipe returns the name of a new stream that holds a text.
func (a *State) Pipe(text string) string {
	name := a.Fresh("/dev/fd", "6")
	a.Record(name, fact.Overwrite, text)
	return name
}

// Absolute makes a name absolute. It stays relative where its start is unknown.
func (a *State) Absolute(name string) string {
	system := a.Layout.System
	switch {
	case val.StartsUnknown(name):
		return name
	case strings.HasPrefix(name, "~/"): // Many programs expand it themselves.
		return a.Home() + system.Slashes(name[1:])
	case system != paths.Windows && paths.HasDrive(name): // Windows as seen from WSL, or another host.
		return "/" + paths.Windows.Slashes(name)
	}
	name = system.Join(a.Dir, name)
	for _, prefix := range [...]string{"/proc/self/cwd/", "/proc/1/cwd/"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return a.Dir + "/" + rest
		}
	}
	return name
}

// Key names a file in the records of what the line itself has written.
func (a *State) Key(name string) string { return path.Clean(a.Absolute(name)) }

func (a *State) PlaceOf(name string) string {
	place, _ := a.Layout.Locate(a.Key(name))
	return place
}

// IsStream reports whether a path is no file at all.
func IsStream(name string) bool {
	device, ok := strings.CutPrefix(name, "/dev/")
	if !ok {
		return strings.EqualFold(path.Base(name), "nul") || strings.HasPrefix(name, "/proc/self/fd/")
	}
	kind, _, _ := strings.Cut(device, "/")
	return val.Among(kind, "null zero full random urandom stdin stdout stderr tty console fd pts tcp udp clipboard")
}

// Read reports that files are read, and returns what they hold as far as the line tells.
func (a *State) Read(c *Command, names ...string) string {
	if len(names) == 1 { // Not copied, so a log that the line keeps adding to costs nothing here.
		return a.read(c, names[0])
	}
	var content strings.Builder
	for _, name := range names {
		if text := a.read(c, name); a.Spend(len(text)) {
			content.WriteString(text)
		}
	}
	return content.String()
}

func (a *State) read(c *Command, name string) string {
	secret, text := a.Open(c, fact.Read, name), a.Content(c, name)
	if secret != "" && text == val.Unknown {
		return secret
	}
	if secret != "" && val.IsKnown(text) && a.Host == nil && !a.isBlind() {
		if _, exists := a.Stat(name); !exists { // All that it will hold stands in the line.
			a.Take(secret)
		}
	}
	return text
}

const inputNames = "- /dev/stdin /dev/fd/0 /proc/self/fd/0"

// Content is what a file holds, as far as the line tells.
func (a *State) Content(c *Command, name string) string {
	if val.Among(name, inputNames) {
		return c.Stdin
	}
	if text, ok := a.Written.Get(a.Key(name)); ok {
		return text
	}
	return val.Unknown
}

// File reports an effect on the files that names stand for.
func (a *State) File(c *Command, effect fact.Effect, names ...string) {
	for _, name := range names {
		a.file(c, effect, name)
	}
}

func (a *State) file(c *Command, effect fact.Effect, name string) {
	if name == "" || name == "-" || !a.Spend(len(name)) {
		return
	}
	if (effect == fact.Delete || effect == fact.DeleteTree) && strings.HasSuffix(name, val.UntrackedFile) {
		a.Report(c, fact.GitDiscard)
	}
	search, isSearch := a.Searches[a.Key(name)]
	name = a.throughLinks(a.Absolute(name), effect)
	if IsStream(path.Clean(name)) && effect != fact.Delete && effect != fact.DeleteTree {
		return
	}
	if a.Host != nil {
		if name = a.elsewhere(c, effect, name); name == "" {
			return
		}
	}
	if a.isUnplaced(name) {
		if effect == fact.Delete && strings.HasSuffix(name, "/*") {
			effect = fact.DeleteTree // With an empty variable, that is all of /.
		}
		a.addFile(c, effect, path.Clean(name), paths.Unknown)
		return
	}
	if dir, base := path.Split(name); base == "*" && effect == fact.Overwrite && !strings.ContainsAny(dir, val.Wildcards) {
		// An archive or a copy fills the directory with names that the line does not show.
		a.addFile(c, effect, dir+val.SomeName, "")
		if a.PlaceOf(dir+val.SomeName) != paths.Temp {
			a.addFile(c, effect, dir, "")
		}
		return
	}
	if a.addFile(c, effect, name, ""); effect == fact.DeleteTree {
		a.deleteSecrets(c, name)
	}
	if isSearch && a.Host == nil && len(name) <= val.MaxPath {
		a.addFound(c, effect, search)
	}
	if !strings.ContainsAny(name, val.Wildcards) || len(name) > val.MaxPath {
		return
	}
	if dir, ok := a.emptiedDir(name); ok && effect != fact.Read && effect != fact.Source {
		a.addFile(c, effect, dir, "")
		return
	}
	a.addMatches(c, effect, name, a.glob(name), firstOfGlob)
}

func (a *State) addFile(c *Command, effect fact.Effect, name, place string) {
	if effect == fact.Overwrite && slices.Contains(a.Missing, path.Clean(name)) {
		effect = fact.Create
	}
	found := fact.Fact{Effect: effect, Path: val.Shown(name), Place: place}
	a.add(c, found)
	switch effect {
	case fact.DeleteTree:
		found.Effect = fact.Delete
	case fact.ChmodTree:
		found.Effect = fact.Chmod
	default:
		return
	}
	a.add(c, found)
}

// isUnplaced reports whether the unknown parts of a path decide its place. They do not in build/$X or /tmp/$X.
func (a *State) isUnplaced(name string) bool {
	at := strings.IndexAny(name, val.Unknown+val.Downloaded)
	if at <= 0 {
		return at == 0
	}
	if at == 1 && a.Script != nil {
		return true
	}
	if strings.Contains(name[at:]+"/", "/../") {
		return true
	}
	system := a.Layout.System
	rel, _ := system.Within(a.Layout.Project, system.Clean(name))
	return rel != "" && strings.Trim(rel, val.Unknown+val.Downloaded+"/*") == ""
}

// throughLinks follows the links that the line itself has made.
func (a *State) throughLinks(name string, effect fact.Effect) string {
	if len(a.Links) == 0 || len(name) > val.MaxPath {
		return name
	}
	clean := path.Clean(name)
	dir := clean
	if fact.OnLinkItself(effect) && !strings.HasSuffix(name, "/") {
		dir = path.Dir(clean)
	}
	for ; len(dir) > 1; dir = path.Dir(dir) {
		if target, ok := a.Links[dir]; ok {
			return target + clean[len(dir):]
		}
	}
	return name
}

// emptiedDir returns the directory of a glob that takes everything in it.
func (a *State) emptiedDir(pattern string) (string, bool) {
	system := a.Layout.System
	clean := system.Clean(pattern)
	dir := clean
	for val.TakesAll(path.Base(dir)) {
		dir = system.Clean(path.Dir(dir))
	}
	if dir == clean {
		return "", false
	}
	return dir, a.PlaceOf(clean) != paths.Temp
}

func (a *State) Stat(name string) (isDir, isFile bool) {
	if a.Host != nil {
		return false, false
	}
	info, err := a.Layout.Stat(a.Absolute(name))
	return err == nil && info.IsDir(), err == nil && !info.IsDir()
}

const RemoteHome = "/home/remote"

// rebuiltDirs hold what a build makes again, wherever a container keeps its copy of the project.
const rebuiltDirs = "node_modules __pycache__ cache .cache tmp dist build target .next"

// Host is another machine or a container.
type Host struct {
	Container bool
	Throwaway bool                   // A new container, in which only the mounted files matter.
	Mounts    []Mount                // Of a throwaway container.
	IsScratch func(name string) bool // It picks out the host's temporary files, and may be nil.
}

type Mount struct{ Inside, Outside string }

func (a *State) OnHost(h *Host, dir string, run func()) {
	defer Swap(&a.Host, h)()
	a.Subshell(func() {
		a.Dir = dir
		a.Set("HOME", RemoteHome)
		a.Set(cleared)
		run()
	})
}

// elsewhere reports a file on another host. If it is really one of this machine, it returns that path instead.
func (a *State) elsewhere(c *Command, effect fact.Effect, name string) string {
	name = path.Clean(name)
	for _, mount := range a.Host.Mounts {
		if rel, ok := paths.System("").Within(mount.Inside, name); ok {
			return mount.Outside + "/" + rel
		}
	}
	switch {
	case a.Host.Throwaway, a.Host.Container && effect == fact.Overwrite && !strings.HasPrefix(name, "/dev/"):
	case effect == fact.Overwrite && strings.HasPrefix(name, RemoteHome+"/") && val.Among(path.Ext(name), ".log .out .pid"), // Of a job that starts there.
		a.Host.IsScratch != nil && a.Host.IsScratch(name),
		a.Host.Container && slices.ContainsFunc(strings.Split(name, "/"), func(dir string) bool { return val.Among(dir, rebuiltDirs+" log logs") }):
		a.addFile(c, effect, name, paths.Temp)
	case val.StartsUnknown(name):
		a.addFile(c, effect, name, paths.Unknown)
	default:
		place, _ := paths.NewLayout("", "", locate.Dirs{Home: RemoteHome}).Locate(name)
		a.addFile(c, effect, name, place)
	}
	return ""
}
