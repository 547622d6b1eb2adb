package shell

import (
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
)

// OnLinkItself reports whether an effect leaves the target of a link alone.
func OnLinkItself(effect Effect) bool { return fact.OnLinkItself(effect) }

// PickedBy returns the names that a search's filter aims at.
func PickedBy(filter string) []string { return state.PickedBy(filter) }
