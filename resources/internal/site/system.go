package site

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"ssg/internal/client"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/stat"
)

// SystemSite is the level that binds every user. Its machine works with that level's state and journal.
func (m Machine) SystemSite() Site {
	m.System = true
	return Site{Machine: m, Root: locate.SystemDir()}
}

// managedParts lists a client's resources in the config that only an administrator can change.
func (s Site) managedParts(c client.Client) []Part {
	if c.Managed.Hook == "" {
		return nil
	}
	entry := s.hookEntry(c)
	var parts []Part
	if pin := c.Managed.Pin; pin != nil {
		parts = append(parts, Part{Resource: kind.Pin{ID: kind.Named(s.Address(c.Name + ".pin")), Shared: entry.Shared, Table: pin[0], Key: pin[1]}})
	}
	hook := Part{Resource: entry, Role: Hook, Check: func(view *reconcile.View, _ []byte) { CheckAccess(view, entry.Path) }}
	if kind.IsTOML(entry.Path) { // Such an entry inspects no document.
		hook.Resource = kind.HookTables{HookEntry: entry}
		hook.Check = func(view *reconcile.View, _ []byte) { CheckAccess(view, entry.Path); s.inspectManaged(view, c) }
	}
	return append(parts, hook)
}

// CheckAccess reports the files at or below a path that users can change, or cannot read, of those that their calls depend on.
func CheckAccess(view *reconcile.View, path string) {
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error { // Each fault is a notice.
		switch base, isDir := filepath.Base(name), entry != nil && entry.IsDir(); {
		case isDir && (base[0] == '.' || base == kind.ReplacedDirName):
			return fs.SkipDir
		case name != path && !isDir && (base == "journal.json" || filepath.Ext(base) != ".rules" && filepath.Ext(base) != ".json"):
		case stat.Replaceable(name) != "":
			view.Notify(plan.Failure, "users can change the system level: "+stat.Replaceable(name), "Give it to root, and let nobody else write to it.")
		case stat.Closed(name, false) != "":
			view.Notify(plan.Failure, "users cannot read the system level: "+stat.Closed(name, false), "Let everybody read it.")
		}
		return nil
	})
}

// SharedProgram is the running ssg by a path that only root can change and that every user can run.
func (m Machine) SharedProgram() (string, error) {
	const advice = "; install it as root in a place such as /usr/local/bin, and run that one"
	path := m.Binary
	if resolved, err := filepath.EvalSymlinks(path); err == nil && stat.Replaceable(path)+stat.Closed(path, true) != "" {
		path = resolved
	}
	if why := stat.Replaceable(path); why != "" {
		return "", fmt.Errorf("users can replace %s, which would then run as every user: %s%s", path, why, advice)
	}
	if why := stat.Closed(path, true); why != "" {
		return "", fmt.Errorf("users cannot run %s, so all their calls would be blocked: %s%s", path, why, advice)
	}
	return path, nil
}

// InstalledProgram is the ssg that the site's hooks name, or "". It need not be the one that a user runs.
func (s Site) InstalledProgram(view *reconcile.View) string {
	for _, c := range s.Clients() {
		for _, command := range s.Installed(view, c) {
			if argv := hookWords(command.Line); len(argv) > 0 {
				return argv[0]
			}
		}
	}
	return ""
}

// managedFiles lists the administrator's configs of a client, the one that wins first.
func (s Site) managedFiles(view *reconcile.View, c client.Client) (paths []string) {
	if c.Managed.Hook == "" {
		return nil
	}
	dir := c.Managed.Dir(s.OS)
	if c.Managed.DropIns != "" {
		names, _ := view.List(filepath.Join(dir, c.Managed.DropIns)) // What users cannot list, their client does not load.
		for _, name := range slices.Backward(names) {
			if filepath.Ext(name) == ".json" && name[0] != '.' {
				paths = append(paths, filepath.Join(dir, c.Managed.DropIns, name))
			}
		}
	}
	return append(paths, filepath.Join(dir, c.Managed.Hook))
}

// inspectManaged reports the administrator's settings with which a client skips this site's hook.
func (s Site) inspectManaged(view *reconcile.View, c client.Client) {
	settings := c.Managed.Off
	if !s.System {
		settings = slices.Concat(settings, c.Managed.Only)
	}
	for i, setting := range settings {
		for _, path := range s.managedFiles(view, c) {
			value := kind.Setting(view, path, setting.At...)
			switch list, _ := value.([]any); {
			case value != setting.Off && !slices.Contains(list, setting.Off):
			case i < len(c.Managed.Off):
				view.Notify(plan.Failure, path+": "+setting.Says+" switches the guard off for every user", "An administrator has to remove that.")
			case len(s.SystemSite().Installed(view, c)) > 0:
				view.Notify(plan.Note, path+": "+setting.Says+" makes "+c.Title+" skip this hook, but the system's hook checks the same rules", "")
			default:
				view.Notify(plan.Failure, path+": "+setting.Says+" makes "+c.Title+" skip this hook, so the guard is off",
					"An administrator has to run sudo ssg init --scope=system --client="+c.Name+".")
			}
			if _, decides := value.(bool); decides {
				break
			}
		}
	}
}

// isPinned reports whether the administrator's config decides a switch.
func (s Site) isPinned(view *reconcile.View, c client.Client, setting client.Switch) bool {
	return slices.ContainsFunc(s.managedFiles(view, c), func(path string) bool { return kind.Setting(view, path, setting.At...) != nil })
}
