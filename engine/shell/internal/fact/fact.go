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

	// These take away the untracked files at or below a path.
	Stash        Effect = "stash"
	StashIgnored Effect = "stash-ignored" // Reported beside Stash.
	Clean        Effect = "clean"
	CleanIgnored Effect = "clean-ignored" // With -x beside Clean, and with -X alone.
)

// Effects of a command as a whole.
const (
	GitDiscard       Effect = "git-discard"
	GitRewriteRemote Effect = "git-rewrite-remote"
	GitLeaseRemote   Effect = "git-force-with-lease"
	GitDeleteRemote  Effect = "git-delete-remote"
	WipeDisk         Effect = "wipe-disk"
	RunDownload      Effect = "run-download"
	DestroyInfra     Effect = "destroy-infra"
	DestroyData      Effect = "destroy-data"
	PrintSecret      Effect = "print-secret"
	ChangeGuard      Effect = "change-guard"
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
}

// OnLinkItself reports whether an effect leaves the target of a link alone.
func OnLinkItself(effect Effect) bool {
	return effect == Delete || effect == DeleteTree || effect == Move || effect == ChmodTree || TakesUntracked(effect)
}

// TakesUntracked reports whether an effect is on those files only that git does not track.
func TakesUntracked(effect Effect) bool {
	return effect == Stash || effect == StashIgnored || effect == Clean || effect == CleanIgnored
}
