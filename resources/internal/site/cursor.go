package site

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"ssg/internal/client"
	"ssg/plan"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/shape"
	"ssg/resources/internal/stat"
	"ssg/resources/jsonedit"
)

const cursorEvents = "afterAgentResponse afterAgentThought afterFileEdit afterMCPExecution afterShellExecution afterTabFileEdit " +
	"beforeMCPExecution beforeReadFile beforeShellExecution beforeSubmitPrompt beforeTabFileRead postToolUse postToolUseFailure " +
	"preCompact preToolUse sessionEnd sessionStart stop subagentStart subagentStop workspaceOpen"

// inspectCursor finds what makes Cursor drop the whole file.
func (s Site) inspectCursor(c client.Client, entry kind.HookEntry, doc *kind.Document) {
	voids := func(fault, fix string) {
		doc.View.Notify(plan.Failure, fault+", so Cursor ignores the whole file and the guard is off", fix)
	}
	for name := doc.Path; s.IsProject() && stat.IsBelow(name, s.Root) && name != s.Root; name = filepath.Dir(name) {
		if stat.IsLink(name) {
			voids(name+" is a link", "Put a copy in its place, or use --scope=user.")
		}
	}
	// Cursor cuts comments out without regard to strings, and reads the rest as plain JSON.
	text := bytes.TrimPrefix(doc.Bytes(), []byte("\uFEFF"))
	for _, comment := range []string{`//[^\r\n]*`, `(?s)/\*.*?\*/`} {
		text = regexp.MustCompile(comment).ReplaceAll(text, nil)
	}
	left, err := jsonedit.Open(text, nil)
	if err == nil {
		if found, _ := entry.Find(&kind.Document{Document: left}); json.Valid(text) && len(found) > 0 {
			requireShape(c, doc, cursorHooks())
			return
		}
	}
	voids(doc.Path+" has a trailing comma, or // or /* inside a string", `Remove the comma. In a string, write / as \u002f.`)
}

func cursorHooks() shape.Shape {
	whole := shape.That("a whole number above 0", func(n json.Number) bool { value, _ := n.Float64(); return value >= 1 && value == float64(int64(value)) })
	members := map[string]shape.Shape{
		"type": shape.OneOf("command", "prompt"), "command": shape.Text(), "prompt": shape.Text(), "matcher": shape.Text(),
		"timeout": shape.Positive(), "loop_limit": shape.OrNull(whole), "failClosed": shape.Switch(),
	}
	handler := func(at jsonedit.Path, value any) *shape.Misfit {
		if fields, _ := value.(map[string]any); fields["type"] == "prompt" {
			return shape.Object(members, "prompt")(at, value)
		}
		return shape.Object(members, "command")(at, value)
	}
	events := map[string]shape.Shape{shape.Others: shape.That("an event that Cursor knows", func(any) bool { return false })}
	for name := range strings.FieldsSeq(cursorEvents) {
		events[name] = shape.ListOf(handler)
	}
	return shape.Object(map[string]shape.Shape{"version": whole, "hooks": shape.Object(events)})
}
