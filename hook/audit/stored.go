package audit

import (
	"maps"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ssg/hook/audit/internal/redact"
	"ssg/internal/version"
)

// A line has to fit the chunk that readers take at once.
const (
	maxListBytes     = 64 << 10 // Of a call's files, and of its actions.
	maxLineActions   = 20       // Of a command line. Each is redacted in the light of the whole line.
	maxArgumentBytes = 4 << 10
	maxPlainArgument = 300
	maxArgumentDepth = 6
)

var (
	// An argument whose name ends in one of these may be a file's content, a prompt or a secret's value.
	contentEndings = []string{
		"content", "contents", "text", "body", "data", "patch", "diff", "code", "script", "string", "str", "lines",
		"replacement", "blob", "base64", "bytes", "html", "markdown", "prompt", "value",
	}
	// These say what a call does, so they are kept although long or of several lines.
	subjectEndings = []string{"command", "commandline", "cmd", "sql", "query", "statement", "path", "url"}
)

var userAndHost = sync.OnceValues(func() (name, host string) {
	name = strconv.Itoa(os.Getuid())
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ = os.Hostname() // A record can do without.
	return name, host
})

// Redact returns text as the log keeps it: without heredoc bodies and secrets, and of bounded length.
func Redact(text string) string { return redact.Of(text).Kept }

// stored is the record as the log keeps it: redacted, bounded, and saying where it was made.
func (r Record) stored() Record {
	command := redact.Of(r.Command)
	r.Command, r.Matched, r.Path = r.note(r.Command, command.Kept), command.Part(r.Matched), r.keep(r.Path)
	r.Reason, r.Tool, r.Subagent = Redact(r.Reason), Redact(r.Tool), Redact(r.Subagent)
	for _, name := range []*string{
		&r.ID, &r.Client, &r.Door, &r.Project, &r.Conversation, &r.RuleID, &r.Source,
		&r.Cwd, &r.Branch, &r.MCPServer, &r.MCPTool, &r.Program, &r.Operation, &r.Origin,
	} {
		if len(*name) > redact.MaxText {
			*name, r.Cut = (*name)[:redact.MaxText], true
		}
	}
	if sent := r.Detail; sent != nil {
		r.Detail = &Detail{Lists: sent.Lists, Appends: sent.Appends}
		r.keepLists(sent, command)
		r.Detail.Arguments = r.keepObject(sent.Arguments, 0, new(maxArgumentBytes))
	}
	if r.Decision != "" {
		r.SSG = version.String()
		r.User, r.Host = userAndHost()
	}
	return r
}

// note sets Cut and Redacted by what became of a part of the call, and returns that.
func (r *Record) note(sent, kept string) string {
	redacted := strings.Count(kept, redact.Hidden) > strings.Count(sent, redact.Hidden)
	r.Redacted = r.Redacted || redacted
	r.Cut = r.Cut || sent != kept && (!redacted || strings.Contains(kept, " bytes cut]"))
	return kept
}

func (r *Record) keep(text string) string { return r.note(text, Redact(text)) }

func (r *Record) keepLists(sent *Detail, command redact.Text) {
	room := maxListBytes
	fits := func(item any) bool {
		room -= len(encode(item))
		r.Cut = r.Cut || room < 0
		return room >= 0
	}
	for _, file := range sent.Files {
		if file.Path, file.Content = r.keep(file.Path), ""; fits(file) {
			r.Detail.Files = append(r.Detail.Files, file)
		}
	}
	for _, glob := range sent.Globs {
		if glob = r.keep(glob); fits(glob) {
			r.Detail.Globs = append(r.Detail.Globs, glob)
		}
	}
	room = maxListBytes
	seen := map[string]bool{}
	for _, action := range sent.Actions {
		// However many actions there are, each rule that had a say is named.
		rule := string(action.Level) + action.RuleID
		if seen[rule] && (room < 0 || r.Command != "" && len(r.Detail.Actions) >= maxLineActions) {
			continue
		}
		action.Command, action.Path, action.Tests = command.Part(action.Command), command.Part(action.Path), nil
		if fits(action) || !seen[rule] {
			r.Detail.Actions, seen[rule] = append(r.Detail.Actions, action), true
		}
	}
}

func (r *Record) keepObject(object map[string]any, depth int, room *int) map[string]any {
	kept := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if *room -= len(key) + 4; *room < 0 {
			r.Cut = true
			break
		}
		kept[r.keep(key)] = r.keepArgument(key, object[key], depth, room)
	}
	return kept
}

func (r *Record) keepArgument(key string, value any, depth int, room *int) any {
	name := strings.ToLower(key)
	endsIn := func(endings []string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	text, isText := value.(string)
	_, isFlag := value.(bool)
	switch assignment := key + "=aSecret123"; {
	case value == nil || isFlag || isText && text == "":
		return value
	case Redact(assignment) != assignment:
		r.Redacted = true
		return redact.Hidden
	case endsIn(contentEndings) || depth >= maxArgumentDepth || strings.ContainsAny(key, "./"), // A file's name, with its content.
		!endsIn(subjectEndings) && (len(text) > maxPlainArgument || strings.Contains(text, "\n")):
		if r.Cut = true; !isText {
			text = string(encode(value))
		}
		return redact.CutMark(len(text))
	}
	switch value := value.(type) {
	case string:
		text = r.keep(value)
		*room -= len(text)
		return text
	case map[string]any:
		return r.keepObject(value, depth+1, room)
	case []any:
		return r.keepList(key, value, depth+1, room)
	}
	size := len(encode(value))
	if *room -= size; size > maxPlainArgument {
		r.Cut = true
		return redact.CutMark(size)
	}
	return value
}

func (r *Record) keepList(key string, list []any, depth int, room *int) any {
	kept, words := []any{}, []string{}
	for _, item := range list {
		if *room -= 4; *room < 0 {
			r.Cut = true
			break
		}
		item = r.keepArgument(key, item, depth, room)
		if kept = append(kept, item); item != nil {
			word, _ := item.(string)
			words = append(words, word)
		}
	}
	// In a list of a program's arguments, one word may give the next away.
	line := strings.Join(words, " ")
	if redacted := Redact(line); strings.Count(redacted, redact.Hidden) > strings.Count(line, redact.Hidden) {
		r.Redacted = true
		return redacted
	}
	return kept
}
