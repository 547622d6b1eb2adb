package site

import (
	"ssg/internal/client"
	"ssg/native/plugins"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/shape"
)

// claudeScriptParts is the project's hook, which goes through a committed script.
func (s Site) claudeScriptParts(c client.Client) []Part {
	script := s.textFile(s.entryID(c.Name+".script"), s.path(c, c.Project.Script), plugins.ClaudeScript)
	script.Executable, script.AnyLineEnds = true, true
	hook := s.hookEntry(c)
	hook.ID = s.entryID(hook.Address(), script.Address())
	local := hook
	local.ID, local.Path = s.entryID(c.Name+".local-hook", script.Address()), s.path(c, ".claude/settings.local.json")
	return []Part{{Resource: script}, {Resource: hook, Role: Hook}, {Resource: handCopiedHook{local.ID, local}}}
}

// claudeSettings is the part of Claude Code's schema that people write by hand. A fault under any other hook event
// costs only that entry.
func claudeSettings() shape.Shape {
	handler := shape.Handler(shape.Positive(), map[string][]string{
		"command": {"command"}, "prompt": {"prompt"}, "agent": {"prompt"}, "http": {"url"}, "mcp_tool": {"server", "tool"},
	})
	groups := shape.ListOf(shape.Object(map[string]shape.Shape{"matcher": shape.Text(), "hooks": shape.ListOf(handler)}, "hooks"))
	return shape.Object(map[string]shape.Shape{
		"hooks": shape.Object(map[string]shape.Shape{"PreToolUse": groups, "PermissionRequest": groups}),
		"permissions": shape.Object(map[string]shape.Shape{
			"allow": shape.List(), "ask": shape.List(), "deny": shape.List(), "additionalDirectories": shape.List(),
			"defaultMode": shape.OneOf("acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"),
		}),
		"model": shape.Text(), "outputStyle": shape.Text(), "apiKeyHelper": shape.Text(), "cleanupPeriodDays": shape.Positive(),
		"env": shape.Object(nil), "statusLine": shape.Object(nil), "enabledPlugins": shape.Object(nil), "sandbox": shape.Object(nil),
		"disableAllHooks": shape.Switch(), "includeCoAuthoredBy": shape.Switch(), "enableAllProjectMcpServers": shape.Switch(), "alwaysThinkingEnabled": shape.Switch(),
	})
}

// handCopiedHook is ssg's hook in a file that ssg does not install into. It stays the user's business until
// the script that it names goes.
type handCopiedHook struct {
	kind.ID
	entry kind.HookEntry
}

func (h handCopiedHook) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	if !present {
		return h.entry.Plan(view, false)
	}
	if len(h.entry.Installed(view)) > 0 {
		view.Notify(plan.Warning, "the hook is installed twice: "+h.entry.Path+" has it too", "Remove it there, unless you start Claude Code in subdirectories.")
	}
	return plan.Change{Action: plan.None, Path: h.entry.Path}, nil
}
