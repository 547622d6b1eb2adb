package checkpoint

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Kind is what stands at a path.
type Kind string

// The kinds.
const (
	Absent  Kind = ""
	File    Kind = "file"
	Dir     Kind = "dir"
	Link    Kind = "link"
	Special Kind = "special" // A pipe, a socket or a device.
	Unknown Kind = "unknown" // Nobody looked, or could.
)

// Why is the reason that a file's content, or what a directory holds, is not saved.
type Why string

// The reasons.
const (
	Rebuildable Why = "rebuildable"
	TooLarge    Why = "too-large"
	Excluded    Why = "excluded"
	GitDir      Why = "git"
	WholeHome   Why = "home"
	NoRoom      Why = "no-room"
	Unreadable  Why = "unreadable"
	Changing    Why = "changing"
	Later       Why = "later"
	GitFailed   Why = "git-failed"
)

// Text completes the sentence "It is not saved, because".
func (w Why) Text() string {
	switch w {
	case Rebuildable:
		return "it can be rebuilt"
	case TooLarge:
		return "it is larger than undo_max_file_mib"
	case Excluded:
		return "undo_exclude names it"
	case GitDir:
		return "it is git's own"
	case WholeHome:
		return "it is the whole home, or ssg's store"
	case NoRoom:
		return "there was no room, under undo_max_mib or on the disk"
	case Unreadable:
		return "it could not be read"
	case Changing:
		return "it kept changing while it was copied"
	case GitFailed:
		return "git could not say whether it is ignored"
	}
	return "the checkpoint ran out of time"
}

// lasts reports whether another try would end the same way, while the file and the options stay as they are.
func (w Why) lasts() bool { return w != NoRoom && w != Changing && w != Later && w != Unreadable }

// State is what stood at a path. The zero value is nothing.
type State struct {
	Kind Kind        `json:"kind,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"` // Permissions, with the setuid, setgid and sticky bits.
	Size int64       `json:"size,omitempty"`
	Hash string      `json:"hash,omitempty"` // The SHA-256 of a file's content.
	Blob string      `json:"blob,omitempty"` // Git's id of that content, if only the project's repository holds it.
	Link Name        `json:"link,omitempty"`
	Why  Why         `json:"why,omitempty"`

	// Stamp changes whenever the file does, except within the clock tick of its last change. Racy says that the
	// file was read in that tick.
	Stamp uint64 `json:"stamp,omitempty,string"`
	Racy  bool   `json:"racy,omitempty"`

	changed int64 // When, if it was just looked at.
}

// Same reports whether two states are known to be equal. For a directory, what it holds does not count.
func (s State) Same(other State) bool {
	switch {
	case s.Kind != other.Kind || s.Kind == Unknown:
		return false
	case s.Kind == Link:
		return s.Link == other.Link
	case s.Kind != File:
		return s.Mode == other.Mode
	case s.Hash != "" && other.Hash != "":
		return s.Hash == other.Hash && s.Mode == other.Mode
	}
	return s.Stamp == other.Stamp
}

// settled reports whether an unchanged stamp leaves nothing to do for the path.
func (s State) settled() bool { return !s.Racy && s.Why.lasts() }

// Name is a path, or a link's target. One that JSON cannot carry is stored in Go's quotes.
type Name string

// MarshalText implements encoding.TextMarshaler.
func (n Name) MarshalText() ([]byte, error) {
	if text := string(n); !utf8.ValidString(text) || strings.HasPrefix(text, `"`) {
		return []byte(strconv.Quote(text)), nil
	}
	return []byte(n), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(data []byte) (err error) {
	text := string(data)
	if strings.HasPrefix(text, `"`) {
		text, err = strconv.Unquote(text)
	}
	*n = Name(text)
	return err
}

// status is the result of one stat call.
type status struct {
	kind    Kind
	mode    fs.FileMode
	size    int64
	stamp   uint64
	changed int64 // In nanoseconds.
}

func (s status) state(path string) State {
	switch s.kind {
	case File:
		return State{Kind: File, Mode: s.mode, Size: s.size, Stamp: s.stamp}
	case Link:
		target, err := os.Readlink(path)
		if err != nil {
			return stateAfter(err)
		}
		return State{Kind: Link, Link: Name(target), Stamp: s.stamp, Racy: s.untilQuiet() > 0}
	case Special:
		return State{Kind: Special, Stamp: s.stamp}
	}
	return State{Kind: s.kind, Mode: s.mode}
}

// stateAfter is what a failure to look at a path proves.
func stateAfter(err error) State {
	if isMissing(err) {
		return State{}
	}
	return State{Kind: Unknown, Why: Unreadable}
}

// tick is longer than a step of the clock from which file systems take their times.
const tick = 20 * time.Millisecond

// untilQuiet is how long the file can still change without a new stamp.
func (s status) untilQuiet() time.Duration {
	step := tick
	if s.changed%int64(time.Second) == 0 { // The file system keeps whole seconds, and FAT only every other one.
		step += 2 * time.Second
	}
	return time.Until(time.Unix(0, s.changed).Add(step))
}

// mix folds numbers into one. Stamps are stored, so it must stay as it is.
func mix(values ...uint64) uint64 {
	sum := uint64(len(values))
	for _, value := range values {
		sum = (sum ^ value) * 0x9e3779b97f4a7c15
		sum = (sum ^ sum>>32) * 0xd6e8feb86659fd93
		sum ^= sum >> 29
	}
	return sum
}

// stampAt is the stamp of a path, or 0.
func stampAt(path string) uint64 {
	seen, _ := lstat(path)
	return seen.stamp
}

func mixText(text string) (sum uint64) {
	for i := range len(text) {
		sum = mix(sum, uint64(text[i]))
	}
	return sum
}
