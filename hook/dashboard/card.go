package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/approval"
	"ssg/hook/audit"
	"ssg/hook/clients"
)

// card is a waiting call as a person sees it. Nothing is redacted: they must see what will run.
type card struct {
	ID        string
	Record    audit.Record
	Decision  engine.Decision
	Dir       string
	Subject   excerpt
	Asks      []engine.Step // Each action that a rule asks about.
	Files     []fileChange
	Patch     excerpt
	Arguments excerpt // Without a shell's command.
	Always    *offer  // Nil where no saved rule could answer the ask.
	Fate      string  // What becomes of the call if nobody answers.

	since, deadline, limit time.Time
	onlyDescribed          bool // A shell call has no argument that changes how it runs.
}

func (s *server) newCard(hook *approval.Waiting) *card {
	request := hook.Request
	if request.Arguments == nil {
		request.Arguments = request.Call.Input
	}
	patch := patchIn(request)
	c := &card{
		ID: audit.NewID(), Record: hook.Record, Decision: hook.Decision, Dir: short(s.Gate.Dirs.Home, hook.Call.Dir),
		Subject: excerptOf(hook.Record.Subject(), maxShown), Asks: actionsOf(hook.Record),
		Files: s.filesOf(request, patch != ""), Patch: excerptOf(patch, maxShown), Always: s.offerFor(request), Fate: fateOf(request),
		since: time.Now(), deadline: hook.Deadline, limit: hook.Limit,
	}
	arguments := maps.Clone(request.Arguments)
	if hook.Call.Target == rules.Execution { // An approval also covers the rest, such as leaving the client's sandbox.
		maps.DeleteFunc(arguments, func(_ string, value any) bool { return value == hook.Record.Command })
		c.onlyDescribed = len(arguments) == 1 && arguments["description"] != nil
	}
	c.Arguments = argumentsOf(arguments)
	return c
}

func argumentsOf(arguments map[string]any) excerpt {
	if len(arguments) == 0 {
		return excerpt{}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(arguments) // It was decoded from JSON.
	return excerptOf(strings.TrimSpace(text.String()), maxShown)
}

// actionsOf lists the actions that decided a call, each once for a rule however many levels have that.
func actionsOf(record audit.Record) (list []engine.Step) {
	seen := map[[3]string]bool{}
	for _, action := range record.Details().Actions {
		if key := [3]string{action.Command, action.Path, action.RuleID}; !seen[key] {
			list, seen[key] = append(list, action), true
		}
	}
	return list
}

// marked shows a call's text, with each action marked that decided it.
func marked(text string, record audit.Record) template.HTML {
	const most = 200 // Each is a search of the whole text. The list of actions names them all.
	parts := []string{record.Matched}
	for _, action := range record.Details().Actions {
		if len(parts) < most && !slices.Contains(parts, action.Command) {
			parts = append(parts, action.Command)
		}
	}
	return code(text, parts...)
}

func fateOf(request approval.Request) string {
	client, _ := clients.Named(request.Record.Client)
	title := cmp.Or(client.Title, "the client")
	if *cmp.Or(request.Prompts, &client.Asks) {
		return "It went to " + title + "'s own prompt; answer it there."
	}
	return "It was denied, because " + title + " was not to prompt for it. Open the call to allow a retry."
}

// Question is what the rule asks.
func (c *card) Question() string {
	return cmp.Or(c.Decision.Prompt, c.Decision.Reason, "Allow this call?")
}

// ListsAsks reports whether the actions need lines of their own, because a mark alone would not show them.
func (c *card) ListsAsks() bool {
	const atAGlance = 300
	text, matched := c.Subject.Text, c.Decision.Matched
	return len(c.Asks) > 1 || matched != text && (placesOf(text, matched) == nil || len(text) > atAGlance || c.Subject.Lines > 1)
}

// OpensArguments reports whether the tool's arguments may hold something that no diff shows.
func (c *card) OpensArguments() bool {
	return c.Patch.Text == "" && !c.onlyDescribed && (len(c.Files) == 0 || slices.ContainsFunc(c.Files, func(file fileChange) bool {
		return file.Verb == string(rules.Edit) && file.Note != "" || file.Diff.Text == ""
	}))
}

// Wait is how long the hook waits in all, in milliseconds.
func (c *card) Wait() int64 { return c.deadline.Sub(c.since).Milliseconds() }

// Left is how much of that remains.
func (c *card) Left() int64 { return time.Until(c.deadline).Milliseconds() }

// CanHold reports whether the hook could wait longer.
func (c *card) CanHold() bool { return c.limit.Sub(c.deadline) > time.Second }
