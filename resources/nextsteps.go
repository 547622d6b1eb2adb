package resources

import (
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/native"
	"ssg/plan"
	"ssg/resources/internal/site"
)

// NextSteps lists what the user still has to do for the clients that an applied plan changed.
func (m Machine) NextSteps(applied plan.Plan) []string {
	written := slices.DeleteFunc(applied.Pending(), func(c plan.Change) bool { return c.Action == plan.Delete })
	changed := func(p site.Part) bool {
		return slices.ContainsFunc(written, func(c plan.Change) bool { return c.Address == p.Address() })
	}
	var steps []string
	if m.System {
		return []string{
			"Put your rules in " + filepath.Join(locate.SystemDir(), locate.RulesDirName) + ", or add them with ssg pack add --scope=system. Users can switch off any others.",
			"Have users restart their agents, and run ssg doctor as one of them.",
		}
	}
	layers := client.NoLayers
	for _, root := range []string{m.Project, m.Dirs.Home} {
		declared, _ := config.Load(root) // The plan has just read it.
		s := site.Site{Machine: site.Machine(m), Root: root, Config: declared}
		if declared.Layers && slices.ContainsFunc(s.LayerParts(client.AllLayers), changed) {
			layers = client.AllLayers
		}
		for _, c := range s.Clients() {
			if slices.ContainsFunc(append(s.Parts(c), s.LayerParts(c.Layers)...), changed) {
				// A client of both scopes has some steps in each.
				steps = append(steps, slices.DeleteFunc(s.Steps(c), func(step string) bool { return slices.Contains(steps, step) })...)
				layers = max(layers, c.Layers)
			}
		}
	}
	if layers != client.NoLayers {
		steps = append(steps, m.launchStep())
	}
	var files []string
	for _, change := range written {
		name, err := filepath.Rel(m.Project, change.Path)
		if err == nil && filepath.IsLocal(name) && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	if len(files) > 0 {
		steps = append(steps, "Commit "+strings.Join(files, ", ")+". Until you commit them, git stash -u or git clean takes the guard away.")
	}
	return append(steps, "Run ssg doctor, which tries each hook with a call that must be denied.")
}

func (m Machine) launchStep() string {
	const step = "To check what started programs do too, start the agent with ssg run -- COMMAND"
	line, leftOut := native.LaunchLine(m.OS, m.Dirs.Hooks, "agent-command", native.Installed(m.OS, m.Dirs.Hooks))
	for _, why := range leftOut {
		line += "\n\nThat line lacks a layer: " + why.Error() + "."
	}
	return step + ", or with:\n\n" + line + "\n"
}

// StepsAfterRemoval lists what the user still has to do after an uninstall.
func StepsAfterRemoval(applied plan.Plan) []string {
	steps := []string{"Restart any agent that is running: it may still name the files that are gone."}
	if slices.ContainsFunc(applied.Pending(), func(c plan.Change) bool { return filepath.Base(c.Path) == site.PastedRulesName }) {
		steps = append(steps, "If you pasted ssg's block into Antigravity's user rules, take it out by hand.")
	}
	return steps
}
