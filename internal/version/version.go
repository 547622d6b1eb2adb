// Package version says which ssg is running, and compares versions.
package version

import (
	"slices"
	"strconv"
	"strings"
)

// The Makefile has the linker set these. Go's own record of the commit is missing from a git worktree's build.
var Release, Commit = "dev", "unknown"

// String is what ssg --version shows.
func String() string { return Release + " (commit " + Commit + ")" }

// Valid reports whether text is one to three numbers, such as 1.4 or v1.4.2.
func Valid(text string) bool {
	_, ok := numbers(text)
	return ok
}

// AtLeast reports whether release is minimum or later. What follows a release's numbers does not count, and a
// release without numbers, such as dev, is 0.0.0.
func AtLeast(release, minimum string) bool {
	if end := strings.IndexAny(release, "-+"); end >= 0 {
		release = release[:end]
	}
	have, _ := numbers(release)
	want, _ := numbers(minimum)
	return slices.Compare(have[:], want[:]) >= 0
}

func numbers(text string) (parts [3]uint64, ok bool) {
	for i, part := range strings.SplitN(strings.TrimPrefix(text, "v"), ".", len(parts)) {
		number, err := strconv.ParseUint(part, 10, 64)
		if err != nil {
			return [3]uint64{}, false
		}
		parts[i] = number
	}
	return parts, true
}
