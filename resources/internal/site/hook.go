package site

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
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
