package programs

import (
	"slices"
	"strings"
	"testing"

	"ssg/engine/shell/internal/state"
)

// The first row of a name wins, so a second one would be dead.
func TestNoProgramHasTwoRows(t *testing.T) {
	seen := map[string]bool{}
	for _, row := range slices.Concat(builtins, filePrograms, runners, services) {
		for name := range strings.FieldsSeq(row.names) {
			if seen[name] {
				t.Errorf("%s has a second row", name)
			}
			if seen[name] = true; family(state.ProgramName(name)) != name {
				t.Errorf("%s is looked up as %s", name, family(state.ProgramName(name)))
			}
		}
	}
}

// Names returns a name of each row.
func Names() []string {
	var names []string
	for _, row := range slices.Concat(builtins, filePrograms, runners, services) {
		names = append(names, strings.Fields(row.names)[0])
	}
	for _, row := range cmdlets {
		names = append(names, strings.Fields(row.names + " " + row.aliases)[0])
	}
	return names
}

// Subcommands returns a command for each verb of each row in the tables of subcommands.
func Subcommands() (commands [][]string) {
	add := func(names, verbs string) {
		for verb := range strings.SplitSeq(verbs, ",") {
			var words []string
			for word := range strings.FieldsSeq(verb) {
				word, _, _ = strings.Cut(word, "|")
				if len(word) > 2 && word[0] == '-' {
					word = "-" + word
				}
				words = append(words, strings.NewReplacer("...", "things", "**", "things", "*", "x").Replace(word))
			}
			if words != nil {
				commands = append(commands, slices.Concat(strings.Fields(names)[:1], words, []string{"one"}))
			}
		}
	}
	for _, row := range slices.Concat(stores, destructions, releases, remoteServices) {
		add(row.names, row.verbs)
	}
	for _, row := range remoteServices {
		add(row.names, "... delete")
	}
	return commands
}
