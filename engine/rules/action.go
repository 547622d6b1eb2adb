package rules

// Knowledge says how much of a file's new content an action shows.
type Knowledge int

// A test on content is undecided where it needs more than the action shows.
const (
	WholeContent    Knowledge = iota // Also for actions that have no content.
	ContentFragment                  // An edit: a match counts, the lack of one does not.
	UnknownContent                   // A shell write or a native open.
)

// The origins say where an action was found.
const (
	OriginCall          = "call"
	OriginScript        = "script"         // A script that the call starts, and that git does not hold in that form.
	OriginProjectScript = "project-script" // One that is committed as it stands.
	OriginOpen          = "open"           // A program's own file operation, under the layers.
	OriginExec          = "exec"           // A program that another one starts, under the layers.
)

// Origins lists the values of the origin field.
func Origins() []string {
	return []string{OriginCall, OriginScript, OriginProjectScript, OriginOpen, OriginExec}
}

// Operations lists the values of the operation field. A rename is "rename" of the old name and "rename-to" of the
// new one, and likewise a link. "spawn" is a command that Node or Python starts with no shell.
func Operations() []string {
	return []string{"open", "unlink", "rmdir", "rename", "rename-to", "link", "link-to", "truncate", "spawn", "edit", "copy", "mirror", "restore"}
}

// The fields that Action.Look answers.
const (
	GuardField        = "guard"
	LossField         = "loss"
	ExistsField       = "exists"
	GitField          = "git"
	AreaField         = "area"
	BranchField       = "branch"
	RemoteBranchField = "remote_branch"
)

// Action is one thing that a call does, as facts that a rule can test.
type Action struct {
	Target Target
	Inner  bool // Found inside a shell command, as opposed to the call as sent.

	Command string // On an inner action, that command's own text without its wrappers.
	Line    string // The call's whole command line.
	Program string
	Args    []string

	// Paths holds the spellings of one path, with forward slashes: absolute and cleaned first, then relative
	// to the project, and as given. A test holds if it holds for any of them.
	Paths    []string
	FoldCase bool // The file system ignores case.
	Place    string
	Effect   string

	Origin string
	// Settle gives the origin of an action in a script, where that takes a look at git. Until then Origin is script.
	Settle    func() string
	Operation string
	Project   string
	Cwd       string // Where the call starts: from the project's root, or absolute if it lies outside.
	// Look gives the value of a field that takes a look at the disk or git. It may spare itself the look where the
	// values left all fit alike. Without it, those fields are empty.
	Look func(field string, fits func(value string) bool) string

	Content   string
	Knowledge Knowledge

	Client    string
	Tool      string
	MCPServer string
	MCPTool   string
	Input     map[string]any
}

// SettledOrigin is Origin, after the look that it may take.
func (a *Action) SettledOrigin() string {
	if a.Settle != nil {
		a.Origin, a.Settle = a.Settle(), nil
	}
	return a.Origin
}
