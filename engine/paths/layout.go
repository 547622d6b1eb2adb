package paths

import (
	"path"
	"strings"

	"ssg/engine/internal/disk"
	"ssg/internal/locate"
)

// The places, as the place field of a rule shows them.
const (
	ProjectRoot = "project-root"
	Project     = "project"
	Temp        = "temp"
	Home        = "home"
	Elsewhere   = "system"
	Unknown     = "unknown"
)

// Places lists every place.
func Places() []string { return []string{ProjectRoot, Project, Temp, Home, Elsewhere, Unknown} }

// Layout holds the directories that give a path its place. It serves one call and is not safe for concurrent use.
type Layout struct {
	System  System
	Project string // Empty outside a project.
	Home    string
	Temp    string
	Disk    disk.Disk // The zero value is this machine's.

	moved []alias // Directories that a variable can move, with their default spelling.
	real  []alias // Where links lead that stand for the directories above. Nil until needed.
}

// alias says that what lies in dir is also known as lying in name.
type alias struct{ dir, name string }

// NewLayout describes the caller's machine.
func NewLayout(system System, project string, dirs locate.Dirs) *Layout {
	clean := func(dir string) string {
		if dir == "" {
			return ""
		}
		return system.Clean(system.Slashes(dir))
	}
	layout := &Layout{System: system, Project: clean(project), Home: clean(dirs.Home), Temp: clean(dirs.Temp)}
	for _, movable := range dirs.Movables() {
		layout.moved = append(layout.moved, alias{clean(movable.Dir), movable.Default})
	}
	return layout
}

// Locate returns the place of a clean absolute path, and its spellings: itself, relative to the project, and from ~.
func (l *Layout) Locate(name string) (place string, spellings []string) {
	spellings = append(make([]string, 0, 4), name)
	if _, ok := l.System.Within(l.Project, name); !ok {
		if declared := l.declared(name); declared != name {
			name, spellings = declared, append(spellings, declared)
		}
	}
	place = l.place(name)
	if rel, ok := l.System.Within(l.Project, name); ok {
		if strings.HasPrefix(rel, "~") { // A file of that name is not the home directory.
			rel = "./" + rel
		}
		spellings = append(spellings, rel)
	}
	fromHome := ""
	if rel, ok := l.System.Within(l.Home, name); ok {
		fromHome = path.Join("~", rel)
		spellings = append(spellings, fromHome)
	}
	for _, moved := range l.moved {
		if rel, ok := l.System.Within(moved.dir, name); ok && path.Join(moved.name, rel) != fromHome {
			spellings = append(spellings, path.Join(moved.name, rel))
			if place == Temp {
				place = Home
			}
		}
	}
	return place, spellings
}

// declared undoes the resolving of a link that the project, home or temp directory is reached through.
func (l *Layout) declared(name string) string {
	if l.real == nil {
		l.real = []alias{}
		for _, dir := range []string{l.Project, l.Home, l.Temp} {
			if resolved, _ := l.Resolve(dir, true); dir != "" && resolved != dir {
				l.real = append(l.real, alias{resolved, dir})
			}
		}
	}
	for _, link := range l.real {
		if rel, ok := l.System.Within(link.dir, name); ok {
			return path.Join(link.name, rel)
		}
	}
	return name
}

// place picks the innermost directory that holds name.
func (l *Layout) place(name string) string {
	place, depth := Elsewhere, 0
	try := func(dir, candidate string) {
		if _, ok := l.System.Within(dir, name); ok && len(dir) > depth {
			place, depth = candidate, len(dir)
		}
	}
	try(l.Project, Project)
	try(l.Home, Home)
	for _, dir := range [...]string{l.Temp, "/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/var/folders"} {
		if !l.System.same(dir, name) { // The temp directory itself is not temporary.
			try(dir, Temp)
		}
	}
	switch {
	case place == Project && l.System.same(l.Project, name):
		return ProjectRoot
	case place == Temp && (l.covers(name, l.Project) || l.covers(name, l.Home)):
		return Elsewhere
	}
	return place
}

// covers reports whether name, which may be a glob, is dir or one of its parents.
func (l *Layout) covers(name, dir string) bool {
	for ; strings.Count(dir, "/") > 1; dir = path.Dir(dir) {
		if matched, _ := path.Match(name, dir); matched || l.System.same(name, dir) {
			return true
		}
	}
	return false
}
