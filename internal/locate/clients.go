package locate

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"ssg/internal/client"
)

// Movable is a directory that an environment variable can move.
type Movable struct {
	Variable string
	Value    string // What the variable says, or would say for the default.
	Dir      string // Where the directory is.
	Default  string // Its usual spelling, starting with "~/".
}

// movable lists ssg's own directory, the one that others count from, and then each client's.
var movable = func() []client.Dir {
	dirs := append(make([]client.Dir, 0, 2+len(client.All)),
		client.Dir{Variable: "SSG_HOOKS_DIR", Default: "~/" + DataDirName + "/hooks"},
		client.Dir{Variable: "XDG_CONFIG_HOME", Default: "~/.config"})
	for i := range client.All {
		if dir := client.All[i].Dir; dir.Variable != "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}()

// Variables lists the environment variables that FromEnv reads.
var Variables = func() []string {
	names := append(make([]string, 0, 4+len(movable)), "HOME", "USERPROFILE", "TMPDIR", "TEMP")
	for _, dir := range movable {
		names = append(names, dir.Variable)
	}
	return names
}()

// field is where Dirs keeps a variable's directory, or nil if that is in Others.
func (d *Dirs) field(variable string) *string {
	switch variable {
	case "SSG_HOOKS_DIR":
		return &d.Hooks
	case "XDG_CONFIG_HOME":
		return &d.XDGConfig
	case "CLAUDE_CONFIG_DIR":
		return &d.Claude
	case "CODEX_HOME":
		return &d.Codex
	case "GEMINI_CLI_HOME":
		return &d.Gemini
	case "COPILOT_HOME":
		return &d.Copilot
	case "PI_CODING_AGENT_DIR":
		return &d.Pi
	case "OPENCODE_CONFIG_DIR":
		return &d.OpenCode
	}
	return nil
}

// move notes where a directory is, given its variable's value.
func (d *Dirs) move(dir client.Dir, value string) {
	where := value
	switch {
	case value == "":
		where = d.inHome(dir.Default)
	case dir.Parent:
		where = filepath.Join(value, path.Base(dir.Default))
	}
	// A relative value would name another directory for every caller, so it counts from the home.
	where = From(d.Home, where)
	if field := d.field(dir.Variable); field != nil {
		*field = where
	} else if value != "" {
		d.Others += "\x00" + dir.Variable + "=" + where
	}
}

func (d Dirs) where(dir client.Dir) string {
	if field := d.field(dir.Variable); field != nil {
		return *field
	}
	_, rest, _ := strings.Cut(d.Others, "\x00"+dir.Variable+"=")
	where, _, _ := strings.Cut(rest, "\x00")
	return cmp.Or(where, d.inHome(dir.Default))
}

func (d Dirs) inHome(name string) string {
	if below, ok := strings.CutPrefix(name, "~/.config/"); ok && d.XDGConfig != "" {
		return filepath.Join(d.XDGConfig, below)
	}
	return filepath.Join(d.Home, strings.TrimPrefix(name, "~/"))
}

// Movables lists the directories that a variable can move, whether or not it did.
func (d Dirs) Movables() []Movable {
	all := make([]Movable, len(movable))
	for i, dir := range movable {
		where := d.where(dir)
		if all[i] = (Movable{dir.Variable, where, where, dir.Default}); dir.Parent {
			all[i].Value = filepath.Dir(where)
		}
	}
	return all
}

// UserFile says where a file of a client's row is, which the row spells from "~/".
func (d Dirs) UserFile(c client.Client, name string) string {
	if c.Dir.Variable == "" {
		return d.inHome(name)
	}
	dir := d.where(c.Dir)
	if below, ok := strings.CutPrefix(name, c.Dir.Default+"/"); ok {
		return filepath.Join(dir, below)
	}
	if name == "~/"+c.Dir.Beside && dir != d.inHome(c.Dir.Default) {
		return filepath.Join(dir, c.Dir.Beside)
	}
	return d.inHome(name)
}

// ShellVariables gives the variables whose value ssg knows where a shell line uses them.
func (d Dirs) ShellVariables(project string) map[string]string {
	values := make(map[string]string, len(movable)+len(client.All))
	values["SSG_WORKSPACE"] = project
	for i := range client.All {
		if name := client.All[i].WorkspaceVariable; name != "" {
			values[name] = project
		}
	}
	for _, dir := range d.Movables() {
		values[dir.Variable] = dir.Value
	}
	return values
}
