// Package guard says what a path is to ssg, for the guard field of a rule. It knows clients only by their rows.
package guard

import (
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
	"ssg/internal/client"
	"ssg/internal/locate"
)

// The values of the guard field.
const (
	Binary    = "binary"
	Own       = "ssg"       // Rules, settings and state.
	Hook      = "hook"      // A file through which a client's hooks can be switched off.
	Directory = "directory" // One that holds such a file.
	// Other goes before Own or Hook for a file of that name in another directory, where a client may be started too.
	Other = "other-"
	// Uncommitted is a place from which git would take files of the guard that no commit holds.
	Uncommitted = "uncommitted"
	// Switch is an editor's settings, in a write that may turn hooks off.
	Switch = "switch"
)

// Values lists the values of the guard field.
func Values() []string {
	return []string{Binary, Own, Hook, Directory, Other + Own, Other + Hook, Uncommitted, Switch}
}

// maxRuleFiles bounds the search for rule files that are links.
const maxRuleFiles = 4096

// Packages may ship such files, and no client is started among them.
var unpacked = []string{"/node_modules/", "/site-packages/", "/pkg/mod/", "/.cache/", "/plugins/cache/", "/marketplaces/"}

// OwnBinary is "" where the system cannot tell.
var OwnBinary = sync.OnceValue(func() string {
	name, _ := os.Executable()
	return name
})

type file struct {
	client.Guarded
	kind string
}

var files = sync.OnceValue(func() []file {
	list := []file{{client.Guarded{Path: locate.DataDirName, Whole: true}, Own}, {client.Guarded{Path: "~/" + locate.DataDirName, Whole: true}, Own}}
	for _, guarded := range client.GuardedPaths() {
		list = append(list, file{guarded, Hook})
	}
	return list
})

// Guard answers for one machine. Once Targets has been called, it only reads itself.
type Guard struct {
	Layout *paths.Layout
	Dirs   locate.Dirs

	targets  []file // What links among the guarded files lead to. Nil until needed.
	resolved map[string]string
}

// Of gives the value of the guard field for an action that writes.
func (g *Guard) Of(a *rules.Action) string {
	if len(a.Paths) == 0 || !rules.Write.Covers(a.Target) {
		return ""
	}
	system, name := g.Layout.System, a.Paths[0]
	base := strings.TrimSuffix(fold(a, path.Base(name)), ".exe")
	if g.IsBinary(a) || base == "ssg" && path.Base(path.Dir(name)) == "bin" && a.Place != paths.Project && a.Place != paths.Temp {
		return Binary
	}
	if _, inside := system.Within(system.Slashes(locate.SystemDir()), name); inside {
		return Own
	}
	if kind := g.managed(a); kind != "" {
		return kind
	}
	if kind := byName(a); kind != "" && a.Place != paths.Temp {
		return kind
	}
	for _, target := range g.Targets() {
		if rel, inside := system.Within(target.Path, name); inside && (rel == "." || target.Whole) && !savesItself(a, target) {
			return target.kind
		}
		if _, holds := system.Within(name, target.Path); holds && removes(a) && a.Place != paths.ProjectRoot && name != g.Layout.Home {
			return Directory
		}
	}
	return ""
}

// Installed reports whether ssg has put something into a client's file below a directory of the project.
func (g *Guard) Installed(dir string) bool {
	return slices.ContainsFunc(files(), func(f file) bool {
		name := g.Layout.Project + "/" + f.Path
		return strings.HasPrefix(name, dir+"/") && strings.Contains(g.read(name), "ssg")
	})
}

// managed is Of for the configs in which an administrator sets hooks.
func (g *Guard) managed(a *rules.Action) string {
	if a.Place == paths.Project || a.Place == paths.Temp {
		return ""
	}
	for i := range client.All {
		m := &client.All[i].Managed
		if m.Hook == "" {
			continue
		}
		switch rel, inside := g.Layout.System.Within(g.Layout.System.Slashes(m.Dir(runtime.GOOS)), a.Paths[0]); {
		case !inside:
		case fold(a, rel) == m.Hook, m.DropIns != "" && strings.HasPrefix(fold(a, rel)+"/", m.DropIns+"/"):
			return Hook
		case rel == "." || fold(a, rel) == path.Dir(m.Hook):
			return Directory
		}
	}
	return ""
}

// IsBinary reports whether an action changes the running ssg, wherever that is installed.
func (g *Guard) IsBinary(a *rules.Action) bool {
	rel, holds := g.Layout.System.Within(a.Paths[0], g.Layout.System.Slashes(OwnBinary()))
	return holds && (rel == "." || removes(a) && (a.Place == paths.Project || a.Place == paths.Temp))
}

func removes(a *rules.Action) bool {
	return a.Effect == string(shell.Delete) || a.Effect == string(shell.Move) || a.Origin == rules.OriginOpen && a.Operation == "rename"
}

func fold(a *rules.Action, name string) string {
	if a.FoldCase {
		return strings.ToLower(name)
	}
	return name
}

// byName takes a project's file in the home, and the home's in a project, as guarded too: the home can be a workspace.
func byName(a *rules.Action) string {
	if slices.ContainsFunc(files(), func(f file) bool { return savesItself(a, f) && slices.Contains(a.Paths, f.Path) }) {
		return ""
	}
	whole, other := fold(a, a.Paths[0])+"/", ""
	for _, f := range files() {
		name := fold(a, strings.TrimPrefix(f.Path, "~/"))
		if slices.ContainsFunc(a.Paths, func(spelling string) bool {
			rest, ok := strings.CutPrefix(strings.TrimPrefix(fold(a, spelling), "~/"), name)
			return ok && (rest == "" || f.Whole && rest[0] == '/')
		}) {
			return f.kind
		}
		if at := strings.LastIndex(whole, name); other == "" && at > 0 && whole[at-1] == '/' {
			if rest := whole[at+len(name):]; rest == "/" || f.Whole && strings.HasPrefix(rest, "/") {
				other = Other + f.kind
			}
		}
	}
	if other != "" && !slices.ContainsFunc(unpacked, func(dir string) bool { return strings.Contains(strings.TrimPrefix(whole, a.Project), dir) }) {
		return other
	}
	for _, parent := range parents() {
		name := fold(a, strings.TrimPrefix(parent, "~/"))
		if slices.ContainsFunc(a.Paths, func(spelling string) bool { return strings.TrimPrefix(fold(a, spelling), "~/") == name }) {
			return Directory
		}
	}
	return ""
}

var parents = sync.OnceValue(client.GuardedParents)

// savesItself picks out a client that rewrites its own file.
func savesItself(a *rules.Action, f file) bool {
	return a.Origin == rules.OriginOpen && slices.ContainsFunc(f.Writers, func(glob string) bool {
		matched, _ := path.Match(glob, a.Program)
		return matched
	})
}

// Targets lists where guarded files really lie, if links lead elsewhere, as into a repository of dotfiles.
func (g *Guard) Targets() []file {
	if g.targets != nil {
		return g.targets
	}
	g.targets, g.resolved = []file{}, map[string]string{}
	movables := g.Dirs.Movables()
	for _, f := range files() {
		root, name := g.Layout.Project, f.Path
		if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
			root, name = g.Layout.Home, rest
			for _, movable := range movables {
				dir := g.Layout.System.Slashes(movable.Dir)
				if rest, moved := strings.CutPrefix(f.Path, movable.Default+"/"); moved && dir != "" && dir != root+movable.Default[1:] {
					g.follow(path.Dir(dir), path.Base(dir)+"/"+rest, f)
				}
			}
		}
		if root == "" || g.follow(root, name, f) == "" || f.kind != Own {
			continue
		}
		for _, entry := range []string{locate.ConfigFileName, locate.CatalogDirName, locate.PacksDirName} {
			g.follow(root, name+"/"+entry, f)
		}
		if dir := g.follow(root, name+"/"+locate.RulesDirName, f); dir != "" {
			entries, _ := g.Layout.Disk.ReadDir(dir, maxRuleFiles) // The policy reports what cannot be read.
			for _, entry := range entries {
				if entry.Type()&fs.ModeSymlink != 0 {
					g.follow(root, name+"/"+locate.RulesDirName+"/"+entry.Name(), f)
				}
			}
		}
	}
	g.resolved = nil
	return g.targets
}

// follow notes where a guarded name below root leads, and returns that. It is "" where nothing is there.
func (g *Guard) follow(root, name string, f file) string {
	if _, known := g.resolved[root]; !known {
		g.resolved[root], _ = g.Layout.Resolve(root, true)
	}
	root = g.resolved[root]
	at := root
	for element := range strings.SplitSeq(name, "/") {
		next := at + "/" + element
		if _, known := g.resolved[next]; !known {
			switch info, err := g.Layout.Disk.Lstat(next); {
			case err == nil && info.Mode()&fs.ModeSymlink != 0:
				g.resolved[next], _ = g.Layout.Resolve(next, true)
			case err == nil || !strings.HasPrefix(root+"/"+name, next): // Behind a link, a file may yet be made.
				g.resolved[next] = next
			default:
				g.resolved[next] = ""
			}
		}
		if at = g.resolved[next]; at == "" {
			return ""
		}
	}
	if f.Path = at; at != root+"/"+name {
		g.targets = append(g.targets, f)
	}
	return at
}
