package programs

import (
	"path"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// workTreeRoot returns the nearest directory that holds a .git, else the project if the line is in it.
func workTreeRoot(a *state.State) string {
	here := a.Key(".")
	for dir := here; a.Host == nil && a.Layout.System.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		if isDir, isFile := a.Stat(dir + "/.git"); isDir || isFile {
			return dir
		}
	}
	if _, inside := a.Layout.System.Within(a.Layout.Project, here); inside && a.Host == nil {
		return a.Layout.Project
	}
	return a.Dir
}

func gitStash(a *state.State, c *state.Command, workTree string) {
	verb, pathspecs := "push", c.Operands
	if len(pathspecs) > 0 && c.Dashes != 0 {
		verb, pathspecs = pathspecs[0], pathspecs[1:]
	}
	if verb == "save" { // Its operands are a message.
		verb, pathspecs = "push", nil
	}
	ignored := c.HasAbbreviated("a all")
	if verb != "push" || !ignored && !c.HasAbbreviated("u include-untracked") {
		return
	}
	if workTree != "" {
		workTree = a.Absolute(workTree)
	} else {
		workTree = workTreeRoot(a)
	}
	if untracked(a, c, fact.Stash, pathspecs, workTree); ignored {
		untracked(a, c, fact.StashIgnored, pathspecs, workTree)
	}
}

func gitClean(a *state.State, c *state.Command) {
	if !c.Has("X") {
		untracked(a, c, fact.Clean, c.Operands, ".")
	}
	if c.Has("x X") {
		untracked(a, c, fact.CleanIgnored, c.Operands, ".")
	}
}

// untracked reports an effect on each pathspec, or on all if none picks files. Those that leave files out do not count.
func untracked(a *state.State, c *state.Command, effect fact.Effect, pathspecs []string, all string) {
	for _, name := range pathspecs {
		dir, magic := ".", ""
		if strings.HasPrefix(name, ":(") {
			magic, name, _ = strings.Cut(name, ")")
		} else if rest := strings.TrimLeft(name, ":/!^"); strings.HasPrefix(name, ":") {
			magic, name = name[:len(name)-len(rest)], rest
		}
		if strings.ContainsAny(magic, "!^") || strings.Contains(magic, "exclude") {
			continue
		}
		if strings.Contains(magic, "/") || strings.Contains(magic, "top") {
			dir = workTreeRoot(a)
			name = dir + "/" + name
		}
		if strings.ContainsAny(name, val.Wildcards) { // In a pathspec a star also takes slashes.
			a.Searches[a.Key(name)] = state.Search{Dir: a.Absolute(dir), Glob: path.Dir(strings.TrimPrefix(name, dir+"/")) + "/**/" + path.Base(name)}
		}
		a.File(c, effect, name)
		all = ""
	}
	a.File(c, effect, all)
}
