package locate

import (
	"path"
	"slices"
)

// ownData lists, as globs, what ssg writes in the data directory while agents run. The factory reset deletes
// these and nothing beside them, so a new file belongs here. A directory that matches goes whole.
var ownData = []string{
	"audit/audit.jsonl", "audit/audit-????????T??????.?????????Z.jsonl", "audit/rotate.lock", "audit/write-failed",
	"run/calls.v1", "run/turns.v1", "run/approved.v1", "run/note", "run/digest.key", "run/grants.json", "run/grants.lock",
	"run/daemon.sock", "run/daemon.sock.lock", "run/dashboard.sock", "run/dashboard.sock.lock", "run/dashboard.token",
}

// IsOwnData reports whether ssg wrote an item of the data directory. The name has forward slashes.
func IsOwnData(name string) bool {
	return slices.ContainsFunc(ownData, func(glob string) bool { matched, _ := path.Match(glob, name); return matched })
}

// HoldsOwnData reports whether ssg keeps such items in that directory.
func HoldsOwnData(name string) bool {
	return slices.ContainsFunc(ownData, func(glob string) bool { return path.Dir(glob) == name })
}
