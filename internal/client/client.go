// Package client holds one row of plain data for each agent client: its abilities, variables, files and entries.
// The installer, the hook, self-protection and doctor all read the rows. A client's payloads are in hook/clients.
package client

import "slices"

// EntryName is ssg's key in other people's files.
const EntryName = "ssg-governance"

// Client is the row of one agent client.
type Client struct {
	Name, Title string
	// Programs on PATH, and Signs below the project or the home, show that the client is in use.
	Programs, Signs []string

	Asks     bool // It can show its user a prompt on a hook's behalf.
	Rewrites bool // It can run another command in place of the one sent.
	Breaker  bool // The circuit breaker applies.
	RootOnly bool // It loads a project's hook only when it is started in the project's root.
	// StartsInWorkspace says that the hook's own directory is the workspace, while the model chooses the payload's cwd.
	StartsInWorkspace bool
	Layers            Layers

	// WorkspaceVariable names the environment variable that holds the directory the client was started in.
	WorkspaceVariable string
	Dir               Dir

	// The paths of Project count from the project's root. Those of User start with "~/", as if Dir were not moved.
	// A client that takes no hook from a project has the user's in both, where it serves all projects.
	Project, User Files
	// Rewritten lists the files that the client saves itself, and Writers the programs that do so, as globs.
	Rewritten, Writers []string

	Hook    Hook
	Managed Managed
	Server  Server
	// Step is what the user has to do after an install, where that is not to restart and trust the folder.
	Step string
	// Caveat is what status adds, because an intact install is not enough.
	Caveat string
}

// HasOneHook reports whether the client takes hooks from the user's config alone.
func (c *Client) HasOneHook() bool { return c.Project.Hook != "" && c.Project.Hook == c.User.Hook }

// Layers says which of the runtime and C layers a client comes with.
type Layers int

// Each set holds those before it.
const (
	NoLayers Layers = iota
	RuntimeLayers
	AllLayers
)

// Dir is the directory of the user's files, where a variable can move it.
type Dir struct {
	Variable string
	Default  string // It starts with "~/". Below ~/.config it follows XDG_CONFIG_HOME.
	Parent   bool   // The variable names the directory's parent.
	Beside   string // A file that lies in the home until the directory is moved, and then in that.
}

// Files is a client's files in one scope. A path that ends in a slash is a directory with all that it holds.
type Files struct {
	Hook string // The config that holds ssg's handlers.
	// OrHook lists configs whose hooks a new Hook would override. The first that has any stands in for a missing Hook.
	OrHook []string
	Script string // What those handlers start, if not ssg itself.
	Plugin string // Code that the client loads, in place of handlers. Its text is in native/plugins.
	After  string // The same code under the name by which it runs after a call, if that takes another.
	MCP    string
	OrMCP  string // Stands in for MCP where only this one exists.
	Rules  string // Text for the model.
	// Switches lists the configs in which Hook.Switches count, the most local first.
	Switches []string
	// Others lists what else ssg writes, or the client would obey.
	Others []string
}

// Hook is the form of ssg's handlers in a client's hook config.
type Hook struct {
	// Events starts with the one that guards a call.
	Events    []Event
	Named     bool // The top-level keys are hooks with names, of which one is ssg's. Otherwise all stand under "hooks".
	Top       bool // The events are the top-level keys of Files.Hook.
	Flat      bool // The file is TOML, and each handler is a [[hooks]] table that names its event.
	Versioned bool // The file needs "version": 1.
	Loose     bool // The file may hold comments.
	// FailsOpen means that the client runs the tool when the hook cannot start, so the command line has to block.
	FailsOpen bool
	// Braced means that a client which appends the payload as a heredoc runs the line too, so it has to be one command.
	Braced bool
	// WindowsShell runs the command line there. If it is not known, the line has to suit any, and cannot block by itself.
	WindowsShell Shell
	// UserRunsBeside means that the user's hook runs in the directory of its config, and not in the workspace.
	UserRunsBeside bool
	// Refused lists the fields of a handler with which it no longer stops every call.
	Refused  []string
	Switches []Switch
	// OffVariables lists the environment variables with which the client loads no hook or plugin.
	OffVariables []string
	// LocalWins means that the first config which sets a switch decides. Otherwise any of them can turn hooks off.
	LocalWins bool
}

// Shell is a kind of shell on Windows.
type Shell int

// The shells.
const (
	UnknownShell Shell = iota
	Cmd                // The one that ComSpec names, or Git Bash.
	PowerShell
)

// Managed is the config that only an administrator can change. A client without one has no system scope.
type Managed struct {
	Linux, MacOS, Windows string // Its directory.
	// Hook is the file in it that holds ssg's handlers. DropIns is a directory in it whose files override that.
	Hook, DropIns string
	// Pin is the table and the key of a switch that has to be true there, or a user's config could turn hooks off.
	Pin []string
	// Off lists the settings that turn all hooks off, and Only those that leave just the administrator's.
	Off, Only []Switch
}

// Dir is the directory on a system, named as GOOS does.
func (m *Managed) Dir(goos string) string {
	switch goos {
	case "darwin":
		return m.MacOS
	case "windows":
		return m.Windows
	}
	return m.Linux
}

// Event is a moment at which a client calls ssg.
type Event struct {
	Name    string
	Phase   Phase
	Handler Fields
	Bare    bool // The handler stands in the event's list itself, not in a group with a matcher.
}

// Phase says what ssg does at an event.
type Phase int

// The phases.
const (
	Before Phase = iota // Judge a call.
	After               // Note what came of it.
	Stop                // The turn-end gate, which is installed only on request.
)

// Switch is a setting that turns ssg's hook off.
type Switch struct {
	At   []any // The keys that lead to it.
	Off  any   // The value that does so, by itself or as an item of a list.
	Says string
}

// Server is the form of ssg's entry in a client's MCP config, which is TOML if its name says so and otherwise JSON.
type Server struct {
	Under string // The key that holds the servers.
	Entry Fields
	Loose bool // The file may hold comments.
	// Committed means that the project's file must name no path of one machine, even without --portable.
	Committed bool
	// Home is how the file can spell the home directory, if it can.
	Home string
}

// Fields is an object as names and values in turn. A value may be a Blank.
type Fields []any

// Blank stands for a value that the installer fills in.
type Blank int

// The blanks.
const (
	Command        Blank = iota // The hook's command line.
	WindowsCommand              // The same, in a field that is left out on other systems.
	Program                     // The MCP server's program.
	Args                        // Its arguments.
	Argv                        // Both, as one list.
	Env                         // Its environment.
	Timeout                     // Of the hook before a call, in seconds.
	TimeoutMS                   // The same, in milliseconds.
)

// Named finds a row by the client's name on the command line.
func Named(name string) (Client, bool) {
	i := slices.IndexFunc(All, func(c Client) bool { return c.Name == name })
	if i < 0 {
		return Client{}, false
	}
	return All[i], true
}

// Names lists the names of all clients.
func Names() []string {
	names := make([]string, len(All))
	for i := range All {
		names[i] = All[i].Name
	}
	return names
}
