package shell

import (
	"path"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/val"
)

// OnLinkItself reports whether an effect leaves the target of a link alone.
func OnLinkItself(effect Effect) bool { return fact.OnLinkItself(fact.Effect(effect)) }

// PickedBy returns the patterns in a search's filter, and the dotenv files that they match.
//
// Deprecated: Grep.Reads looks at the disk, and at the names that the caller's rules are about.
func PickedBy(filter string) (names []string) {
	if filter == "" || filter[0] == '!' {
		return nil
	}
	for _, pattern := range val.Braces(filter) {
		names = append(names, pattern)
		for name := range strings.FieldsSeq(".env .env.local .env.production") {
			if base := path.Base(pattern); (base[0] == '.' || !val.TakesAll(base)) && base != name && val.Matches(base, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
