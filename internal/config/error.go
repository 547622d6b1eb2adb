package config

import (
	"errors"
	"slices"
	"strings"
)

// Error is all that is wrong with one config.json. Unless it is Unreadable, the Config beside it holds every other setting.
type Error struct {
	Path   string // Empty from Parse.
	Faults []Fault
	// Unreadable means that no setting could be read: the file cannot be opened, is not JSON, or has a newer format.
	Unreadable bool
	// Newer means that it is Unreadable because of its format.
	Newer bool
	// TooOld means that min_version asks for a later ssg than this one. That fault comes first.
	TooOld bool
}

// Fault is one thing that is wrong.
type Fault struct {
	Line    int    // 0 for the whole file.
	Key     string // The top-level key that it lies under, in lower case.
	Message string // It names the line.
}

func (e *Error) Error() string {
	const shown = 10
	var lines []string
	for _, fault := range e.Faults[:min(len(e.Faults), shown)] {
		if e.Path != "" {
			fault.Message = e.Path + ": " + fault.Message
		}
		lines = append(lines, fault.Message)
	}
	if len(e.Faults) > shown {
		lines = append(lines, "and more")
	}
	return strings.Join(lines, "\n")
}

// Has reports whether some of what is written under a top-level key may have been left out.
func (e *Error) Has(key string) bool {
	return e.Unreadable || slices.ContainsFunc(e.Faults, func(fault Fault) bool { return fault.Key == key })
}

// IsUnreadable reports whether err, or an error joined in it, is of a config of which nothing could be read.
func IsUnreadable(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return slices.ContainsFunc(joined.Unwrap(), IsUnreadable)
	}
	faults, ok := errors.AsType[*Error](err)
	return ok && faults.Unreadable
}

func unreadable(message string) *Error {
	return &Error{Faults: []Fault{{Message: message}}, Unreadable: true}
}
