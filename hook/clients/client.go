// Package clients knows each agent client's hook protocol: the payload in, the verdict out and the tool table.
package clients

import (
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/internal/jsonline"
)

// All lists the clients, in the order in which they are shown.
var All = withRows(antigravity, claudeCode, gemini, codex, cursor, copilot, openCode, pi, qwen, kilo, kimi, droid, cline)

// withRows gives each row of internal/client its protocol. A client without hooks has none.
func withRows(protocols ...Client) []Client {
	all := make([]Client, len(client.All))
	for i := range all {
		c, row := &all[i], &client.All[i]
		if j := slices.IndexFunc(protocols, func(p Client) bool { return p.Name == row.Name }); j >= 0 {
			*c = protocols[j]
		}
		c.Name, c.Title, c.Asks, c.Rewrites, c.Breaker = row.Name, row.Title, row.Asks, row.Rewrites, row.Breaker
		c.WorkspaceVariable, c.StartsInWorkspace = row.WorkspaceVariable, row.StartsInWorkspace
	}
	return all
}

// Client is one agent client's protocol, with the facts of its row that a hook needs.
type Client struct {
	Name, Title string
	Tools       []Tool

	Asks     bool // It can show its user a prompt on a hook's behalf.
	Rewrites bool // It can run another command in place of the one sent.
	Breaker  bool // The circuit breaker applies.
	// WorkspaceVariable names the environment variable that holds the directory the client was started in.
	WorkspaceVariable string
	// StartsInWorkspace says that the hook's own directory is the workspace, while the model chooses the payload's cwd.
	StartsInWorkspace bool
	// Done is what a hook prints after a tool has run.
	Done string

	// Two lists, separated by spaces, name the tools that have nothing to map. A harmless one changes no file of the
	// user's. An opaque one may, so it is treated like a tool that ssg does not know.
	harmless, opaque string

	read func(Payload) Event
	// write returns the reply's JSON, or nil for silence.
	write func(Event, Reply) object
	// resume returns the Stop hook's JSON; an empty reason lets the agent stop. It is nil without a turn-end gate.
	resume func(reason string) object
	// splitMCP takes apart the name of a tool that is not in the table.
	splitMCP func(name string) (server, tool string)
	// resolve gives the path that a file tool will use, where the client changes what the hook is told.
	resolve func(name string) string
	// shell builds a payload that runs a command. Without it, that is Claude Code's form with the first of Tools.
	shell func(command, project string) object
	// verdictAt is the path of the field that says "deny", or true, in a reply.
	verdictAt string
}

// Event is what a payload says, in no client's format.
type Event struct {
	Tool               string
	Args               map[string]any
	MCPServer, MCPTool string // Where the payload spells them out.

	Workspaces []string
	Cwd        string

	Conversation string
	CallID       string // Empty where the client does not number its calls.
	Stamp        string // The client's own time of the event.
	Subagent     string

	Headless bool // Nobody is there to answer a prompt.
	Failed   bool // After a tool: it failed. At the end of a turn: an error or the user ended it.
}

// Answer is what a hook tells its client to do with a call.
type Answer int

// The zero Answer is the safe one.
const (
	Deny      Answer = iota
	Pass             // No objection: the client's own permissions decide.
	Approve          // A person approved this very call.
	Ask              // Prompt the user.
	AlwaysAsk        // Prompt the user in spite of a saved approval.
	Rewrite          // Run Reply.Command instead, under the client's own permissions.
)

// Reply is a hook's verdict, in no client's format.
type Reply struct {
	Answer  Answer
	Reason  string
	Context string // For the model, where the call is not denied.
	Command string
}

type object = map[string]any

// Named finds a client by its name on the command line.
func Named(name string) (Client, bool) {
	i := slices.IndexFunc(All, func(c Client) bool { return c.Name == name })
	if i < 0 {
		return Client{}, false
	}
	return All[i], true
}

// Names lists the names of all clients.
func Names() []string { return client.Names() }

// HasHook reports whether the client can run a hook at all.
func (c Client) HasHook() bool { return c.read != nil }

// HasTurnGate reports whether ssg speaks the client's Stop hook.
func (c Client) HasTurnGate() bool { return c.resume != nil }

// Read takes the event out of a payload. With an error, the event holds what could be read.
func (c Client) Read(p Payload) (Event, error) {
	event := c.read(p)
	return event, *p.err
}

// Write renders a reply. It is empty where the client takes silence for no objection.
func (c Client) Write(event Event, reply Reply) []byte { return encode(c.write(event, reply)) }

// WriteStop renders the answer to a Stop hook: keep working for that reason or, with none, stop.
func (c Client) WriteStop(reason string) []byte {
	if c.resume == nil {
		return nil
	}
	return encode(c.resume(reason))
}

// ShellPayload is what the client sends its hook before it runs command in project.
func (c Client) ShellPayload(command, project string) []byte {
	switch {
	case !c.HasHook():
		return nil
	case c.shell != nil:
		return encode(c.shell(command, project))
	}
	return encode(object{"hook_event_name": "PreToolUse", "cwd": project, "tool_name": c.Tools[0].Name, "tool_input": object{"command": command}})
}

// Denies reports whether the client takes a hook's output and exit status for a deny. Exit 2 blocks in every
// client; what else a failure does differs, so it is not counted.
func (c Client) Denies(stdout []byte, exit int) bool {
	if exit != 0 {
		return exit == 2
	}
	reply, err := Decode(stdout)
	return err == nil && (reply.value(c.verdictAt) == "deny" || reply.value(c.verdictAt) == true)
}

func encode(value object) []byte {
	if value == nil {
		return nil
	}
	line, err := jsonline.Of(value)
	if err != nil {
		panic(err) // It holds only strings and values that were decoded from JSON.
	}
	return line
}

// with adds a text to a reply, unless it is empty.
func with(reply object, key, text string) object {
	if text != "" {
		reply[key] = text
	}
	return reply
}

// Sentences joins the texts that are not empty.
func Sentences(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), " ")
}

// splitAfter takes apart PREFIX SERVER SEPARATOR TOOL. A server's name is taken to hold no separator.
func splitAfter(name, prefix, separator string) (server, tool string) {
	rest, prefixed := strings.CutPrefix(name, prefix)
	server, tool, separated := strings.Cut(rest, separator)
	if !prefixed || !separated {
		return "", ""
	}
	return server, tool
}

func splitDoubleUnderscore(name string) (server, tool string) { return splitAfter(name, "mcp__", "__") }

func splitUnderscore(name string) (server, tool string) { return splitAfter(name, "mcp_", "_") }
