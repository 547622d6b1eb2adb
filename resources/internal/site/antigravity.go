package site

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/resources/internal/kind"
	"ssg/resources/jsonedit"
)

// PastedRulesName is the file whose text users copy into Antigravity's user rules.
const PastedRulesName = "antigravity-rules.md"

func (s Site) antigravitySteps() []string {
	return []string{
		"Copy the block in " + filepath.Join(s.Root, locate.DataDirName, PastedRulesName) + " into Antigravity's user rules, if you want the model to check calls beforehand too.",
		"Restart Antigravity, so that it loads the hook and the MCP server.",
		"Optional: run ssg daemon --detach, which speeds up large rule sets and the runtime layers.",
	}
}

func (s Site) antigravityParts(c client.Client) []Part {
	texts := &guidance{site: s}
	hook := s.hookEntry(c)
	hook.WorkDir = filepath.Dir(hook.Path)
	// Antigravity has one MCP config for all projects, so that entry is planned as the user's.
	user := s
	user.Root, user.Portable = s.Dirs.Home, s.SharedBinary == s.PortableCopy()
	server := user.server(c, "antigravity.mcp", s.path(c, c.User.MCP))
	server.Shared = true

	parts := []Part{{Resource: hook, Role: Hook}, texts.part(s.Address("antigravity.summary"), s.path(c, s.files(c).Rules), summaryText), server}
	if !s.IsProject() {
		asPlugin := s.ScopeOf(c) == config.ScopePlugin
		parts = append(UnwantedIf(asPlugin, parts...), UnwantedIf(!asPlugin, s.antigravityPlugin(c, hook, texts)...)...)
	}
	return append(parts, texts.part(s.Address("antigravity.rules"), filepath.Join(s.Root, locate.DataDirName, PastedRulesName), userRulesText))
}

// antigravityPlugin puts the user's parts in one folder.
func (s Site) antigravityPlugin(c client.Client, hook kind.HookEntry, texts *guidance) []Part {
	const prefix = "plugin.antigravity."
	dir := filepath.Join(hook.WorkDir, "plugins", client.EntryName)
	hook.ID, hook.Path, hook.WorkDir = s.entryID(prefix+"hook"), filepath.Join(dir, "hooks.json"), dir
	return []Part{
		{Resource: hook, Role: Hook},
		s.server(c, prefix+"mcp", filepath.Join(dir, "mcp_config.json")),
		texts.part(prefix+"summary", filepath.Join(dir, "rules", client.EntryName+".md"), summaryText),
		{Resource: kind.ObjectEntry{
			// The manifest is what makes Antigravity load the folder, so it comes last.
			ID:     kind.Named(prefix+"manifest", prefix+"hook", prefix+"mcp", prefix+"summary"),
			Shared: kind.Shared{Path: filepath.Join(dir, "plugin.json"), Mode: 0o644, Strict: true},
			Fields: kind.Fields("name", client.EntryName, "description", "Checks each tool call against the rules of ssg."),
		}},
	}
}

// inspectAntigravity finds what makes Antigravity drop the whole file, of which it tells only its debug log.
func inspectAntigravity(doc *kind.Document) {
	voids := func(at jsonedit.Path, fault string) {
		doc.Report(plan.Failure, at, at.String()+" "+fault+", so Antigravity ignores the whole file and the guard is off", "Correct or remove it.")
	}
	if doc.Value(client.EntryName, "enabled") == false {
		doc.Report(plan.Failure, jsonedit.Path{client.EntryName, "enabled"}, `"enabled": false switches the guard off`, "Remove that line, or switch the hook on in Antigravity.")
	}
	hooks, _ := doc.Value().(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(hooks)) {
		if _, isObject := hooks[name].(map[string]any); !isObject && hooks[name] != nil {
			voids(jsonedit.Path{name}, "is not a named hook")
		}
		for _, event := range []kind.Event{
			{Name: "PreToolUse"}, {Name: "PostToolUse"},
			{Name: "SessionStart", Bare: true}, {Name: "PreInvocation", Bare: true}, {Name: "PostInvocation", Bare: true}, {Name: "Stop", Bare: true},
		} {
			if events, _ := hooks[name].(map[string]any); events[event.Name] != nil {
				if _, isList := events[event.Name].([]any); !isList {
					voids(jsonedit.Path{name, event.Name}, "is not a list")
				}
			}
			for _, p := range kind.HandlersOf(hooks[name], name, event) {
				if fault := antigravityHandlerFault(p); fault != "" {
					voids(p.Path, fault)
				}
			}
		}
	}
}

func antigravityHandlerFault(p kind.Handler) string {
	typ := p.Handler["type"]
	timeout, _ := p.Handler["timeout"].(json.Number)
	_, notWhole := timeout.Int64()
	switch {
	case p.Event.Bare && p.Group != nil:
		return "stands in a group, which this event does not take"
	case !p.Event.Bare && p.Group == nil:
		return "" // Read as a group with no handlers.
	case typ != nil && typ != "command" && typ != "prompt":
		return "has an unknown type"
	case p.Handler["timeout"] != nil && notWhole != nil:
		return "has a timeout that is not a whole number"
	case typ != "prompt" && kind.CommandOf(p.Handler) == "":
		return "has no command"
	}
	return ""
}
