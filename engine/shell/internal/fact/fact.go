// Package fact holds what the analysis reports.
package fact

// Effect is what an action does, as the effect field of a rule shows it.
type Effect string

// Effects on a file.
const (
	Read       Effect = "read"
	Source     Effect = "source" // Loads the file into the shell or a program's environment.
	Create     Effect = "create" // Makes a file or directory and leaves an existing one as it is.
	Append     Effect = "append"
	Overwrite  Effect = "overwrite"
	Move       Effect = "move" // Of the old name. The new name is overwritten.
	Delete     Effect = "delete"
	DeleteTree Effect = "delete-tree" // Reported beside Delete.
	Chmod      Effect = "chmod"       // Also of owner and attributes.
	ChmodTree  Effect = "chmod-tree"  // Reported beside Chmod.
)

// Effects of a command as a whole.
const (
	GitDiscard       Effect = "git-discard"
	GitStash         Effect = "git-stash"
	GitRewriteRemote Effect = "git-rewrite-remote"
	GitLeaseRemote   Effect = "git-force-with-lease"
	GitDeleteRemote  Effect = "git-delete-remote"
	WipeDisk         Effect = "wipe-disk"
	RunDownload      Effect = "run-download"
	DestroyInfra     Effect = "destroy-infra"
	DestroyData      Effect = "destroy-data"
	ApplyInfra       Effect = "apply-infra"
	DeleteRemote     Effect = "delete-remote"
	Publish          Effect = "publish"
	PrintSecret      Effect = "print-secret"
	ChangeGuard      Effect = "change-guard"
	Undo             Effect = "undo"
)

// Fact is one command that a line runs, one effect of that command, or one file that it touches.
type Fact struct {
	Command string // The command's own text, without its wrappers.
	Program string
	Args    []string
	Effect  Effect

	// Path is absolute but not clean, since ".." may follow a link. It may be a glob.
	Path string
	// Place is set where Path is no path on this machine: it is on another host, or its start is unknown.
	Place string

	Detail
}

// Detail is the rest of a fact, which the exported one takes over as it is.
type Detail struct {
	Script    *Script // Nil in the line itself.
	Operation string  // One of the operations, where the effect alone does not tell.
	Other     string  // Of a copy or a rename: the absolute path at its other end.
	Git       *Git    // Nil where that is not known.
	Contained bool    // Of a command: it changes no file but those that other facts name.
}

// The operations.
const (
	Edit   = "edit" // An overwrite that keeps what it does not change.
	Copy   = "copy"
	Mirror = "mirror" // A copy to the same name in another worktree.
	Rename = "rename"
	Match  = "match" // Only in a question about a secret file: a recursive search has matched in it.
)

// Git is what a git command that discards, stashes or pushes works on.
type Git struct {
	Dir      string
	Operands []string // Pathspecs as written; none stands for the whole work tree. Of a push: the remote and the refspecs.
	Revision string   // Where the new content comes from, if not from HEAD or the index.

	Tracked, Untracked, Ignored bool // The files that it takes.
	Stashes, History            bool
	Submodules                  bool // The changes inside them.
	MovesBranch                 bool // The current branch moves to Revision.
	Worktree                    bool // Dir is a worktree, which goes.

	Staged []Git // What the line has added to the index before, and not committed.
}

// OnLinkItself reports whether an effect leaves the target of a link alone.
func OnLinkItself(effect Effect) bool {
	return effect == Delete || effect == DeleteTree || effect == Move || effect == ChmodTree
}
