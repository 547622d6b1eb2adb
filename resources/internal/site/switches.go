package site

import (
	"fmt"
	"slices"

	"ssg/internal/client"
	"ssg/plan"
	"ssg/resources/internal/kind"
)

// switchFiles lists the configs of both scopes that can turn a client's hooks off, the most local first.
func (s Site) switchFiles(c client.Client) []string {
	var paths []string
	if s.IsProject() || s.Project != "" {
		paths = slices.Clone(c.Project.Switches)
	}
	paths = append(paths, c.User.Switches...)
	for i, name := range paths {
		paths[i] = s.path(c, name)
	}
	return paths
}

func (s Site) inspectSwitches(c client.Client, edited *kind.Document) {
	paths := s.switchFiles(c)
	if !s.System && !slices.Contains(paths, edited.Path) {
		paths = append(paths, edited.Path)
	}
	for _, setting := range c.Hook.Switches {
		// A user's switch does not reach the system's hook, or override the administrator's. Their lists are merged.
		if _, isBool := setting.Off.(bool); isBool && (s.System || s.isPinned(edited.View, c, setting)) {
			continue
		}
		for _, path := range paths {
			doc := edited
			if path != edited.Path {
				doc = kind.Peek(edited.View, path)
			}
			value := doc.Value(setting.At...)
			if list, _ := value.([]any); slices.Contains(list, setting.Off) {
				doc.Report(plan.Failure, setting.At, setting.Says+" switches the guard off", fmt.Sprint("Take ", setting.Off, " out of that list."))
			} else if value == setting.Off {
				doc.Report(plan.Failure, setting.At, setting.Says+" switches the guard off", "Remove that line.")
			}
			if _, isSet := value.(bool); isSet && c.Hook.LocalWins {
				break
			}
		}
	}
}
