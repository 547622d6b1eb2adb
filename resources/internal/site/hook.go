package site

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/native/plugins"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/shape"
	"ssg/resources/internal/stat"
	"ssg/resources/jsonedit"
)

// hookEntry is a client's handlers, as its row describes them.
func (s Site) hookEntry(c client.Client) kind.HookEntry {
	files := s.files(c)
	entry := kind.HookEntry{
		ID: s.entryID(s.Address(c.Name + ".hook")), Shared: s.shared(s.path(c, files.Hook), !c.Hook.Loose),
		Named: c.Hook.Named, Top: c.Hook.Top, Versioned: c.Hook.Versioned, Refused: c.Hook.Refused, IsOurs: s.isOurCommand,
	}
	if files.Script == "" {
		_, entry.Unusable = s.program()
	}
	if c.Hook.UserRunsBeside && !s.IsProject() {
		entry.WorkDir = filepath.Dir(entry.Path)
	}
	for _, event := range c.Hook.Events {
		line, former := s.commandLine(c, event)
		if c.Hook.Braced && !s.System && strings.Contains(line, " || exit ") {
			line = "{ " + line + "; }"
		}
		planned := kind.Event{Name: event.Name, Handler: s.handler(event, line, event.Seconds()), Bare: event.Bare, Off: event.Phase == client.Stop && !s.Config.TurnGate}
		if c.Name != client.Copilot || event.Name != "postToolUseFailure" { // The first release did not install that one.
			planned.Former = s.handler(event, former, client.ShortSeconds)
		}
		entry.Events = append(entry.Events, planned)
	}
	entry.Inspect = func(doc *kind.Document) {
		switch c.Name {
		case client.Antigravity:
			inspectAntigravity(doc)
		case client.ClaudeCode:
			requireShape(c, doc, claudeSettings())
		case client.Codex:
			s.inspectCodex(c, entry, doc)
		case client.Copilot:
			if !s.System {
				s.inspectVSCode(doc.View, c)
			}
		case client.Cursor:
			s.inspectCursor(c, entry, doc)
		}
		if files.Script != "" {
			s.checkFindable(doc.View)
		}
		s.inspectManaged(doc.View, c)
		s.inspectSwitches(c, doc)
	}
	return entry
}

func (s Site) handler(event client.Event, line string, seconds int) jsonedit.Object {
	blanks := map[client.Blank]any{client.Command: line, client.Timeout: seconds, client.TimeoutMS: 1000 * seconds}
	if s.IsWindows() {
		blanks[client.WindowsCommand] = line
	}
	return fill(event.Handler, blanks)
}

// hookParts places a client's handlers in the config from which it takes hooks.
func (s Site) hookParts(c client.Client) []Part {
	files := s.files(c)
	if c.HasOneHook() { // One entry serves all projects, so it is planned as the user's.
		s.Root, s.Portable = s.Dirs.Home, s.Portable || s.SharedBinary == s.PortableCopy()
	}
	entry := s.hookEntry(c)
	if c.Hook.Flat {
		entry.ID = s.entryID(c.Name + ".hook")
		return []Part{{Resource: kind.HookTables{HookEntry: entry, Flat: true}, Role: Hook, Shared: c.HasOneHook()}}
	}
	entries := []kind.HookEntry{entry}
	for _, name := range files.OrHook {
		other := entry
		other.Path, other.Top = s.path(c, name), entry.Top && filepath.Base(name) == filepath.Base(files.Hook)
		entries = append(entries, other)
	}
	chosen := 0
	if len(entries) > 1 {
		chosen = max(0, slices.IndexFunc(entries, holdsHooks))
	}
	var parts []Part
	for i, entry := range entries {
		if i != chosen {
			entry.ID = s.entryID(fmt.Sprint(entries[0].Address(), "-", i))
		} else if last := entries[len(entries)-1]; entry.Path != last.Path {
			entry.Inspect = func(doc *kind.Document) { entries[0].Inspect(doc); noteOverridden(c, doc, last) }
		}
		parts = append(parts, Part{Resource: entry, Role: Hook, Unwanted: i != chosen})
	}
	return parts
}

// holdsHooks reports whether a config exists and, unless hooks are all that it is for, has some.
func holdsHooks(entry kind.HookEntry) bool {
	if entry.Top {
		return stat.Exists(entry.Path)
	}
	if info, err := os.Stat(entry.Path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := os.ReadFile(entry.Path) // The plan reports a file that cannot be read.
	return bytes.Contains(text, []byte(`ToolUse"`))
}

// noteOverridden warns of the user's hooks that an event of the same name in ssg's config hides.
func noteOverridden(c client.Client, doc *kind.Document, hidden kind.HookEntry) {
	for _, event := range hidden.Events {
		handlers := kind.HandlersOf(kind.Peek(doc.View, hidden.Path).Value("hooks"), "hooks", event)
		if slices.ContainsFunc(handlers, func(h kind.Handler) bool { return !hidden.IsOurs(kind.CommandOf(h.Handler)) }) {
			doc.View.Notify(plan.Warning, fmt.Sprintf("%s skips the %s hooks in %s, since %s has that event", c.Title, event.Name, hidden.Path, doc.Path),
				"Move them there.")
		}
	}
}

// requireShape reports the first value over which the client ignores the file.
func requireShape(c client.Client, doc *kind.Document, root shape.Shape) {
	if m := root(nil, doc.Value()); m != nil {
		doc.Report(plan.Failure, m.At, fmt.Sprintf("%s must be %s; as it is, %s ignores the whole file and the guard is off", m.At, m.Wanted, c.Title),
			"Correct or remove that value.")
	}
}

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

// Caveat is what status adds where an intact install is not enough.
func (s Site) Caveat(view *reconcile.View, c client.Client) string {
	if c.Name == client.Codex && !s.System {
		if hook := s.hookEntry(c); !s.readCodexTrust(c, hook, kind.Peek(view, hook.Path)).isComplete() {
			return "not guarded until you trust it in Codex"
		}
	}
	return c.Caveat
}

// Steps lists what the user still has to do for a client after an install.
func (s Site) Steps(c client.Client) []string {
	switch {
	case c.Name == client.Antigravity:
		return s.antigravitySteps()
	case c.Step != "":
		return []string{c.Step}
	case !s.IsProject():
		return []string{"Restart " + c.Title + ", so that it loads the hook."}
	case c.RootOnly:
		return []string{"Restart " + c.Title + " in " + s.Root + " and trust the folder. Untrusted, or started in a subdirectory, it skips this hook; --scope=user has no such gap."}
	}
	return []string{"Restart " + c.Title + " and trust the folder. Untrusted, it skips this hook; --scope=user has no such gap."}
}

// plugin is code that a client loads, and that finds ssg by itself.
type plugin struct {
	kind.TextFile
	site   Site
	client client.Client
}

// pluginParts is the plugin under each of its names.
func (s Site) pluginParts(c client.Client) []Part {
	files := s.files(c)
	file := s.textFile(s.entryID(s.Address(c.Name+".hook")), s.path(c, files.Plugin), plugins.Of(c.Name))
	file.AnyLineEnds = filepath.Ext(file.Path) == ".sh"
	file.Executable = file.AnyLineEnds
	parts := []Part{{Resource: plugin{file, s, c}, Role: Hook}}
	if files.After != "" {
		file.ID, file.Path = s.entryID(s.Address(c.Name+".after-hook")), s.path(c, files.After)
		parts = append(parts, Part{Resource: file})
	}
	return parts
}

func (p plugin) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	if present {
		p.site.checkFindable(view)
	}
	return p.TextFile.Plan(view, present)
}

func (p plugin) Installed(view *reconcile.View) []kind.Command {
	if file, _ := view.Read(p.Path); file == nil {
		return nil
	}
	if p.AnyLineEnds {
		return []kind.Command{{Line: "/bin/sh " + quote(filepath.ToSlash(p.Path))}}
	}
	// The plugin takes the ssg on PATH, else the portable copy.
	found := p.site
	onPath, err := found.LookPath("ssg")
	found.Binary, found.Portable = onPath, err != nil
	line, _ := found.commandLine(p.client, client.Event{})
	return []kind.Command{{Line: line}}
}

// checkFindable warns where a committed file, which looks for ssg on PATH and in the data directory, would not find it.
func (s Site) checkFindable(view *reconcile.View) {
	if _, err := s.LookPath("ssg"); err != nil && !s.Portable && !s.HasPortableCopy() {
		view.Notify(plan.Failure, "ssg is not on PATH, so the hook cannot find it and blocks every call", "Put ssg on PATH, or run ssg init --portable.")
	}
}
