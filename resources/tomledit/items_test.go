package tomledit

import (
	"strings"
	"testing"

	"ssg/resources/jsonedit"
)

var (
	event = []string{"hooks", "Event"}
	group = jsonedit.Object{{Name: "matcher", Value: "*"}, {Name: "hooks", Value: []jsonedit.Object{{{Name: "command", Value: `a "b"`}}}}}
)

func TestAppendingThenRemovingAnItemGivesBackTheFile(t *testing.T) {
	for _, text := range []string{
		"", bom, "\n", "# only a comment", "a = 1", "a = 1\n\n\n", bom + "[hooks]\r\ndir = 'x'\r\n",
		"[[hooks.Event]] # theirs\nhooks = [{command = 'c'}]\n[other]\nb = \"\"\"\n[[hooks.Event]]\n\"\"\"\n",
		"[[hooks.Event]]\n[other]\n[[hooks.Event.hooks]]\ncommand = 'c'",
	} {
		added, err := AppendItem([]byte(text), event, group)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		items, err := Items(added, event...)
		isAdded := func(item map[string]any) bool { return item["hooks"].([]any)[0].(map[string]any)["command"] == `a "b"` }
		if err != nil || !isAdded(items[len(items)-1].(map[string]any)) {
			t.Fatalf("%q reads as %v, %v", added, items, err)
		}
		if removed, err := RemoveItems(added, event, isAdded); err != nil || string(removed) != text {
			t.Errorf("%q came back as %q, %v", text, removed, err)
		}
	}
}

func TestAnInlineListIsNotEdited(t *testing.T) {
	for _, text := range []string{"hooks = {}", "[hooks]\nEvent = []", "hooks.Event = [{matcher = '*'}]"} {
		if _, err := AppendItem([]byte(text), event, group); err == nil || !strings.Contains(err.Error(), "written inline") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
