// Package engine decides whether a tool call may run. Every door hands it a Call and gets a Decision.
package engine

import (
	"cmp"
	"path/filepath"
	"time"

	"ssg/engine/internal/policy"
	"ssg/engine/rules"
	"ssg/internal/locate"
)

// Probes let doctor test an installed guard whatever the rules say. The commands are the shell's null
// command, so they do nothing even if something ran them. Broken rules block all three.
const (
	ProbePass = ": ssg probe that must pass"
	ProbeDeny = ": ssg probe that must be denied"
	ProbeFile = "ssg-probe-must-be-denied" // The base name of a file that may never be read.
	ProbeRead = "cat " + ProbeFile
)

// Call is a tool call in no client's format. It holds all that the verdict depends on, besides the files on disk.
type Call struct {
	Client string       `json:"client,omitempty"`
	Tool   string       `json:"tool"`
	Target rules.Target `json:"target,omitempty"`
	// Input holds the tool's own arguments, plus command, path and content where the tool table maps them.
	Input map[string]any `json:"input,omitempty"`
	// Files lists the files of a tool that touches several at once, such as a patch.
	Files []FileUse `json:"files,omitempty"`
	// Globs limit a search to some of the files below its path.
	Globs []string `json:"globs,omitempty"`
	// Lists marks a search that shows only names or counts, never what a file holds.
	Lists bool `json:"lists,omitempty"`
	// Appends marks a write that keeps what the file holds.
	Appends bool `json:"appends,omitempty"`
	// Parts are what the tool does beside what Target says.
	Parts []Part `json:"parts,omitempty"`
	// Harmless marks a tool without a Target that is known to change no file.
	Harmless bool `json:"harmless,omitempty"`

	MCPServer string `json:"mcp_server,omitempty"`
	MCPTool   string `json:"mcp_tool,omitempty"`
	// Opener is set on a native open, and only there: the base name of the program that opens the file.
	Opener string `json:"opener,omitempty"`
	// Operation is what an Opener does to the path, one of rules.Operations. Empty stands for an open.
	Operation string `json:"operation,omitempty"`
	// Origin is rules.OriginExec for a program that another one starts under the layers, and otherwise empty.
	Origin string `json:"origin,omitempty"`
	// Argv is the words of such a program's command, where the layer knows them.
	Argv []string `json:"argv,omitempty"`
	// Lossless says that an Operation takes nothing from the user: the run made the file, or it stays in its place.
	Lossless bool `json:"lossless,omitempty"`
	// Unsaved says that the call's checkpoint failed or is not complete, so that no loss counts as saved.
	Unsaved bool `json:"unsaved,omitempty"`

	Dir     string      `json:"dir"`               // Relative paths count from here.
	Project string      `json:"project,omitempty"` // Empty outside a project.
	Dirs    locate.Dirs `json:"dirs"`
	// RulesDir replaces both the user's and the project's rules.
	RulesDir string `json:"rules_dir,omitempty"`
	Explain  bool   `json:"explain,omitempty"`
}

// Cwd is the call's directory as the rules' field of that name has it. Inside the project it counts from the root,
// so that a project's rule holds in every clone.
func (c Call) Cwd() string {
	dir := cmp.Or(c.Dir, c.Project)
	if inside, err := filepath.Rel(c.Project, dir); err == nil && c.Project != "" && filepath.IsLocal(inside) {
		dir = inside
	}
	return filepath.ToSlash(dir)
}

// FileUse is one file that a call reads, writes, edits or deletes.
type FileUse struct {
	Target  rules.Target `json:"target"`
	Path    string       `json:"path"`
	Content string       `json:"content,omitempty"`
	Delete  bool         `json:"delete,omitempty"`
}

// Decision is the answer to a Call. A failure is a block whose reason names the cause.
type Decision struct {
	Verdict rules.Verdict `json:"decision"`
	RuleID  string        `json:"rule_id"`
	Reason  string        `json:"reason"`
	Source  string        `json:"source,omitempty"`  // The file that holds the rule; empty for a built-in one.
	Matched string        `json:"matched,omitempty"` // The command or path of the deciding action.

	Prompt     string   `json:"prompt,omitempty"`
	AlwaysAsk  bool     `json:"always_ask,omitempty"` // No saved approval may answer this ask.
	Substitute string   `json:"substitute,omitempty"`
	Rewritten  string   `json:"rewritten,omitempty"` // On a force: a command that passed the rules, to run instead.
	Context    []string `json:"context,omitempty"`

	// WouldBe is the verdict of a rule at a level that only observes. Verdict is then shadow.
	WouldBe rules.Verdict `json:"would_be,omitempty"`
	Pack    string        `json:"pack,omitempty"` // The pack that holds the rule.

	Level    Level   `json:"-"` // Whose rule decided. Empty where none did.
	Deciding []Step  `json:"-"` // Each action that a rule stops or asks about, once for each level that does.
	Policy   string  `json:"-"` // A digest of all rules, catalogs and settings that were in force.
	Changes  Changes `json:"-"`

	// Checkpoint is set for the shell wrapper: the id under which to note what the call changed.
	Checkpoint string `json:"checkpoint,omitempty"`

	Probe    bool          `json:"probe,omitempty"` // One of doctor's probes: not to be audited or counted.
	Duration time.Duration `json:"-"`
	Steps    []Step        `json:"actions,omitempty"` // Filled only for Call.Explain.
}

// Level says where a rule comes from. Each level is decided apart, and the strictest result wins.
type Level = policy.LevelName

// The levels.
const (
	SelfProtection = policy.SelfProtection
	SystemLevel    = policy.System
	UserLevel      = policy.User
	ProjectLevel   = policy.Project
)

// Changes says what a checkpoint before the call has to save. The zero value is a call that changes no file.
type Changes struct {
	// Paths are the files and directories that the call names to write, move or delete: absolute, and perhaps globs.
	Paths []string `json:"paths,omitempty"`
	// Tree is set if the call may also change files that it does not name.
	Tree bool `json:"tree,omitempty"`
	// CountsOnTree is set if a script deletes or replaces files of the project. The tree holds those, so Paths does not.
	CountsOnTree bool `json:"counts_on_tree,omitempty"`
}

// Step explains how one action of a call was decided.
type Step struct {
	Target  rules.Target  `json:"target"`
	Command string        `json:"command,omitempty"`
	Path    string        `json:"path,omitempty"`
	Effect  string        `json:"effect,omitempty"`
	Place   string        `json:"place,omitempty"`
	Verdict rules.Verdict `json:"decision"`
	RuleID  string        `json:"rule_id,omitempty"`
	Source  string        `json:"source,omitempty"`
	Level   Level         `json:"level,omitempty"`
	Tests   []string      `json:"tests,omitempty"` // The tests that matched, as written.

	// Facts holds the action's other fields that have a value, such as loss. It is filled only for Call.Explain.
	Facts map[string]string `json:"facts,omitempty"`

	Priority  int  `json:"priority,omitempty"`
	AlwaysAsk bool `json:"always_ask,omitempty"`
	// Overruled says of each ALLOW that matched in vain why it did not count. It is filled only for Call.Explain.
	Overruled []string `json:"overruled,omitempty"`
}
