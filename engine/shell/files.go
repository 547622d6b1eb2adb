package shell

import (
	"path"
	"strings"

	"ssg/engine/paths"
)

// maxPath is the longest path that any system opens.
const maxPath = 4096

// contents holds what the line itself has written, by file.
type contents map[string]*strings.Builder

func (c contents) get(key string) (string, bool) {
	if c[key] == nil {
		return "", false
	}
	return c[key].String(), true
}

// record notes text that is written to a file. It replaces what was there unless the effect is Append.
func (a *analyzer) record(name string, effect Effect, text string) {
	key := a.key(name)
	if consume := a.consumers[key]; consume != nil {
		consume(text)
		return
	}
	if a.written[key] == nil || effect != Append {
		a.written[key] = new(strings.Builder)
	}
	if a.spend(len(text)) {
		a.written[key].WriteString(text)
	}
}

// absolute makes a name absolute. It stays relative where its start is unknown.
func (a *analyzer) absolute(name string) string {
	system := a.env.Layout.System
	switch {
	case startsUnknown(name):
		return name
	case strings.HasPrefix(name, "~/"): // Many programs expand it themselves.
		return a.home() + system.Slashes(name[1:])
	case system != paths.Windows && paths.HasDrive(name): // Windows as seen from WSL, or another host.
		return "/" + paths.Windows.Slashes(name)
	}
	name = system.Join(a.dir, name)
	for _, prefix := range [...]string{"/proc/self/cwd/", "/proc/1/cwd/"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return a.dir + "/" + rest
		}
	}
	return name
}

// key names a file in the records of what the line itself has written.
func (a *analyzer) key(name string) string { return path.Clean(a.absolute(name)) }

func (a *analyzer) placeOf(name string) string {
	place, _ := a.env.Layout.Locate(a.key(name))
	return place
}

// isStream reports whether a path is no file at all.
func isStream(name string) bool {
	device, ok := strings.CutPrefix(name, "/dev/")
	if !ok {
		return strings.EqualFold(path.Base(name), "nul") || strings.HasPrefix(name, "/proc/self/fd/")
	}
	kind, _, _ := strings.Cut(device, "/")
	return among(kind, "null zero full random urandom stdin stdout stderr tty console fd pts tcp udp clipboard")
}

// read reports that files are read, and returns what they hold as far as the line tells.
func (a *analyzer) read(c *command, names ...string) string {
	var content strings.Builder
	for _, name := range names {
		a.file(c, Read, name)
		if text := a.content(c, name); a.spend(len(text)) {
			content.WriteString(text)
		}
	}
	return content.String()
}

func (a *analyzer) content(c *command, name string) string {
	if among(name, "- /dev/stdin /dev/fd/0 /proc/self/fd/0") {
		return c.stdin
	}
	if text, ok := a.written.get(a.key(name)); ok {
		return text
	}
	return unknown
}

// file reports an effect on the file, or the files, that name stands for.
func (a *analyzer) file(c *command, effect Effect, name string) {
	if name == "" || name == "-" || !a.spend(len(name)) {
		return
	}
	if (effect == Delete || effect == DeleteTree) && strings.HasSuffix(name, untrackedFile) {
		a.report(c, GitDiscard)
	}
	name = a.throughLinks(a.absolute(name), effect)
	if isStream(path.Clean(name)) && effect != Delete && effect != DeleteTree {
		return
	}
	if a.host != nil {
		if name = a.elsewhere(c, effect, name); name == "" {
			return
		}
	}
	if a.isUnplaced(name) {
		if effect == Delete && strings.HasSuffix(name, "/*") {
			effect = DeleteTree // With an empty variable, that is all of /.
		}
		a.addFile(c, effect, path.Clean(name), paths.Unknown)
		return
	}
	if dir, base := path.Split(name); base == "*" && effect == Overwrite && !strings.ContainsAny(dir, "*?[") {
		// An archive or a copy fills the directory with names that the line does not show.
		a.addFile(c, effect, dir+someName, "")
		if a.placeOf(dir+someName) != paths.Temp {
			a.addFile(c, effect, dir, "")
		}
		return
	}
	a.addFile(c, effect, name, "")
	if !strings.ContainsAny(name, "*?[") || len(name) > maxPath {
		return
	}
	if dir, ok := a.emptiedDir(name); ok && effect != Read && effect != Source {
		a.addFile(c, effect, dir, "")
		return
	}
	for _, match := range a.glob(name) {
		a.addFile(c, effect, match, "")
	}
}

func (a *analyzer) addFile(c *command, effect Effect, name, place string) {
	fact := Fact{Effect: effect, Path: shown(name), Place: place}
	a.add(c, fact)
	switch effect {
	case DeleteTree:
		fact.Effect = Delete
	case ChmodTree:
		fact.Effect = Chmod
	default:
		return
	}
	a.add(c, fact)
}

// isUnplaced reports whether the unknown parts of a path decide its place. They do not in build/$X or /tmp/$X.
func (a *analyzer) isUnplaced(name string) bool {
	at := strings.IndexAny(name, unknown+downloaded)
	if at <= 0 {
		return at == 0
	}
	if strings.Contains(name[at:]+"/", "/../") {
		return true
	}
	system := a.env.Layout.System
	rel, _ := system.Within(a.env.Layout.Project, system.Clean(name))
	return rel != "" && strings.Trim(rel, unknown+downloaded+"/*") == ""
}

// throughLinks follows the links that the line itself has made.
func (a *analyzer) throughLinks(name string, effect Effect) string {
	if len(a.links) == 0 || len(name) > maxPath {
		return name
	}
	clean := path.Clean(name)
	dir := clean
	if OnLinkItself(effect) && !strings.HasSuffix(name, "/") {
		dir = path.Dir(clean)
	}
	for ; len(dir) > 1; dir = path.Dir(dir) {
		if target, ok := a.links[dir]; ok {
			return target + clean[len(dir):]
		}
	}
	return name
}

// OnLinkItself reports whether an effect leaves the target of a link alone.
func OnLinkItself(effect Effect) bool {
	return effect == Delete || effect == DeleteTree || effect == Move || effect == ChmodTree
}

// emptiedDir returns the directory of a glob that takes everything in it.
func (a *analyzer) emptiedDir(pattern string) (string, bool) {
	system := a.env.Layout.System
	clean := system.Clean(pattern)
	dir := clean
	for takesAll(path.Base(dir)) {
		dir = system.Clean(path.Dir(dir))
	}
	if dir == clean {
		return "", false
	}
	return dir, a.placeOf(clean) != paths.Temp
}

// takesAll recognises *, .*, *.*, .[!.]* and their kin.
func takesAll(element string) bool {
	return strings.Contains(element, "*") && (strings.Trim(element, "*?.[]!^") == "" || among(element, "[a-z]* [a-zA-Z]* [A-Za-z]*"))
}

// wipe reports a disk tool. On an image file it is only a write.
func (a *analyzer) wipe(c *command, names []string) {
	for _, name := range names {
		if full := a.key(name); strings.HasPrefix(full, "/dev/") && !strings.HasPrefix(full, "/dev/shm/") || startsUnknown(name) {
			a.report(c, WipeDisk)
			return
		}
	}
	for _, name := range names {
		a.file(c, Overwrite, name)
	}
}

func (a *analyzer) stat(name string) (isDir, isFile bool) {
	if a.host != nil {
		return false, false
	}
	info, err := a.env.Layout.Stat(a.absolute(name))
	return err == nil && info.IsDir(), err == nil && !info.IsDir()
}
