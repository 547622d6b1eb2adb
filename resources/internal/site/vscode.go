package site

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
)

// inspectVSCode reports the settings with which Copilot in VS Code skips this site's hook.
func (s Site) inspectVSCode(view *reconcile.View, c client.Client) {
	ofProject, others := s.vsCodeSettings(view, c)
	for _, setting := range [][]any{{"chat.useHooks"}, {"chat.hookFilesLocations", path.Dir(s.files(c).Hook)}} {
		for _, file := range slices.Concat(ofProject, others) {
			doc := kind.Peek(view, file)
			at, value := findSetting(doc, setting)
			if value == false {
				doc.Report(plan.Failure, at, setting[0].(string)+" switches the guard off for Copilot in VS Code", "Remove that line.")
			}
			if value == true && len(ofProject) > 0 && file == ofProject[len(ofProject)-1] { // The folder's overrides the user's.
				break
			}
		}
	}
}

// findSetting looks for a setting in each form that VS Code takes: with dots or nested, and in a workspace file.
func findSetting(doc *kind.Document, setting []any) (at []any, value any) {
	section, name, _ := strings.Cut(setting[0].(string), ".")
	for _, at = range [][]any{setting, slices.Concat([]any{section, name}, setting[1:])} {
		if filepath.Ext(doc.Path) == ".code-workspace" {
			at = slices.Concat([]any{"settings"}, at)
		}
		if value = doc.Value(at...); value != nil {
			break
		}
	}
	return at, value
}

// vsCodeSettings lists the settings files of the project at hand, with the folder's last, and those of the user.
func (s Site) vsCodeSettings(view *reconcile.View, c client.Client) (ofProject, ofUser []string) {
	if s.IsProject() || s.Project != "" {
		names, _ := view.List(s.path(c, "."))
		for _, name := range names {
			if filepath.Ext(name) == ".code-workspace" {
				ofProject = append(ofProject, s.path(c, name))
			}
		}
		ofProject = append(ofProject, s.path(c, ".vscode/settings.json"))
	}
	programs := "~/.config/"
	switch s.OS {
	case "darwin":
		programs = "~/Library/Application Support/"
	case "windows":
		programs = "~/AppData/Roaming/"
	}
	for _, build := range []string{"Code", "Code - Insiders"} {
		dir := s.path(c, programs+build+"/User")
		ofUser = append(ofUser, filepath.Join(dir, "settings.json"))
		profiles, _ := view.List(filepath.Join(dir, "profiles"))
		for _, name := range profiles {
			ofUser = append(ofUser, filepath.Join(dir, "profiles", name, "settings.json"))
		}
	}
	return ofProject, append(ofUser, s.path(c, "~/.vscode-server/data/Machine/settings.json"))
}
