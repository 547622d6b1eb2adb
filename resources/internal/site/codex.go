package site

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"ssg/internal/client"
	"ssg/internal/git"
	"ssg/internal/jsonline"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/shape"
	"ssg/resources/jsonedit"
	"ssg/resources/tomledit"
)

func (s Site) inspectCodex(c client.Client, hook kind.HookEntry, doc *kind.Document) {
	s.readCodexTrust(c, hook, doc).notify(doc.View)
	requireShape(c, doc, codexHooks())
	for _, path := range s.switchFiles(c) {
		if features := codexTable(doc.View, path, "features"); features["hooks"] == false || features["codex_hooks"] == false {
			doc.View.Notify(plan.Failure, path+" switches hooks off under [features], so the guard is off", "Remove that line.")
		}
	}
}

// codexHooks is what Codex demands of hooks.json. It skips events that it does not know.
func codexHooks() shape.Shape {
	seconds := shape.That("a whole number", func(n json.Number) bool { whole, err := n.Int64(); return err == nil && whole >= 0 })
	handler := shape.Handler(shape.OrNull(seconds), map[string][]string{"command": {"command"}, "prompt": nil, "agent": nil, "mcp_tool": nil})
	groups := shape.ListOf(shape.Object(map[string]shape.Shape{"matcher": shape.OrNull(shape.Text()), "hooks": shape.ListOf(handler)}))
	events := map[string]shape.Shape{}
	for _, name := range []string{"PreToolUse", "PostToolUse", "PermissionRequest", "SessionStart", "UserPromptSubmit", "Stop"} {
		events[name] = groups
	}
	return shape.Object(map[string]shape.Shape{
		"hooks": shape.Object(events), "description": shape.OrNull(shape.Text()),
		shape.Others: func(at jsonedit.Path, _ any) *shape.Misfit { return &shape.Misfit{At: at, Wanted: "left out"} },
	})
}

// codexTable reads a table of a config. One that is missing or broken reads as empty.
func codexTable(view *reconcile.View, path string, table ...string) map[string]any {
	values, _, _ := tomledit.Get(view.Peek(path), table)
	return values
}

// codexTrust is what the user has told Codex about ssg's hook. ssg only ever reads it.
type codexTrust struct {
	folder, hook, switchedOff bool
}

func (t codexTrust) isComplete() bool { return t.folder && t.hook && !t.switchedOff }

func (t codexTrust) notify(view *reconcile.View) {
	switch {
	case t.switchedOff:
		view.Notify(plan.Failure, "ssg's hook is switched off in Codex, so the guard is off", "Start Codex and switch it on in /hooks.")
	case !t.hook:
		view.Notify(plan.Warning, "Codex skips a new or changed hook, without a word, until you trust it, and its config shows no trust in this one",
			"Start Codex and trust ssg's hooks in /hooks. ssg never does that for you.")
	case !t.folder:
		view.Notify(plan.Warning, "Codex skips a project's hooks until you trust the folder, and its config shows no such trust", "Start Codex here and trust the folder.")
	}
}

func (s Site) readCodexTrust(c client.Client, hook kind.HookEntry, doc *kind.Document) codexTrust {
	settings := s.path(c, c.User.MCP)
	trust := codexTrust{folder: !s.IsProject()}
	projects := codexTable(doc.View, settings, "projects")
	// The folder's own entry wins over its repository's.
	repo, _ := git.Find(s.Root)
	for _, dir := range []string{repo.Root, s.Root} {
		if project, _ := projects[dir].(map[string]any); s.IsProject() && project["trust_level"] != nil {
			trust.folder = project["trust_level"] == "trusted"
		}
	}
	found, _ := hook.Find(doc)
	if i := slices.IndexFunc(found, func(p kind.Handler) bool { return p.Event.Name == "PreToolUse" && p.Group != nil }); i >= 0 {
		// The key holds the handler's position, so a hook that somebody puts before it ends the trust too.
		key := fmt.Sprintf("%s:pre_tool_use:%d:%d", hook.Path, found[i].Path[2], found[i].Path[4])
		state := codexTable(doc.View, settings, "hooks", "state", key)
		trust.hook, trust.switchedOff = state["trusted_hash"] == codexFingerprint(found[i]), state["enabled"] == false
	}
	return trust
}

// codexFingerprint is the hash under which Codex remembers a hook. Should its form change, the warning merely stays.
func codexFingerprint(p kind.Handler) string {
	handler := map[string]any{"async": false}
	maps.Copy(handler, p.Handler)
	known := map[string]any{"event_name": "pre_tool_use", "hooks": []any{handler}}
	if matcher := p.Group["matcher"]; matcher != nil {
		known["matcher"] = matcher
	}
	text, _ := jsonline.Of(known) // It holds only what was decoded from JSON.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text)))
}
