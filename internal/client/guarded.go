package client

import (
	"path"
	"slices"
	"strings"
)

// Guarded is a path that ssg manages for a client, or through which a client's hooks can be switched off.
type Guarded struct {
	Path  string // From the project's root, or starting with "~/" as if no variable had moved it.
	Whole bool   // A directory with all that it holds.
	// Writers names the client's programs, as globs, where the client saves this file itself.
	Writers []string
}

// GuardedPaths lists the files of all rows, each once.
func GuardedPaths() []Guarded {
	all := make([]Guarded, 0, 8*len(All))
	for i := range All {
		c := &All[i]
		for _, name := range slices.Concat(c.Project.all(), c.User.all()) {
			guarded := Guarded{}
			guarded.Path, guarded.Whole = strings.CutSuffix(name, "/")
			if slices.Contains(c.Rewritten, name) {
				guarded.Writers = c.Writers
			}
			if name != "" && !slices.ContainsFunc(all, func(g Guarded) bool { return g.Path == guarded.Path }) {
				all = append(all, guarded)
			}
		}
	}
	return all
}

// GuardedParents lists the directories that take a guarded path with them when they are moved or deleted.
// The project's root, the home, ~/.config and ~/Documents are no client's, and are left out.
func GuardedParents() []string {
	var parents []string
	for _, guarded := range GuardedPaths() {
		for dir := path.Dir(guarded.Path); !slices.Contains([]string{".", "~", "~/.config", "~/Documents"}, dir); dir = path.Dir(dir) {
			if !slices.Contains(parents, dir) {
				parents = append(parents, dir)
			}
		}
	}
	return parents
}

func (f Files) all() []string {
	return slices.Concat([]string{f.Hook, f.Script, f.Plugin, f.After, f.MCP, f.OrMCP, f.Rules}, f.OrHook, f.Switches, f.Others)
}
