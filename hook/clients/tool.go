package clients

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

// The fields that rules read.
const (
	command = "command"
	path    = "path"
	content = "content"
)

// Tool says what one of a client's tools does, and which of its arguments rules should read.
type Tool struct {
	Name   string
	Target rules.Target // Empty for a tool that only rules on "any" match.
	Fields []Field
	Dir    string // The argument that holds the tool's working directory.
	Note   string // What the fields do not tell.

	optional bool   // A call without a command or path is in order.
	greps    bool   // A search that shows what files hold. Any other only lists names.
	mode     string // The argument that can make such a search list or count instead.
	appends  string // The argument that makes a write keep what the file holds.
	// tidy gives arguments that come in several forms in the one that Fields reads.
	tidy    func(args Payload) object
	resolve func(name string) string // Its client's.
	// finish does what a table cannot say, after the fields are mapped.
	finish func(args Payload, call *engine.Call)
}

// Field maps an argument to command, path or content. From may name the items of a list: "edits[].newText".
// Where several arguments feed one field, all of them are judged.
type Field struct{ Name, From string }

// generic holds the tools of no client: those of the runtime layers, and the capabilities by name.
var generic = []Tool{
	{Name: "shell", Target: rules.Execution},
	{Name: "execute", Target: rules.Execution},
	{Name: "execution", Target: rules.Execution},
	{Name: "search", Target: rules.Search},
	{Name: "agent", Target: rules.Agent},
	{Name: "network", Target: rules.Network},
}

// Call turns the event of a pre-tool hook into a call. Call.Dir is the tool's own directory argument as sent.
func (c Client) Call(event Event) (engine.Call, error) {
	if event.Tool == "" {
		return engine.Call{Client: c.Name}, errors.New("the input names no tool")
	}
	call := engine.Call{Client: c.Name, Tool: event.Tool, Input: event.Args}
	if tool, known := c.tool(event.Tool); known {
		err := tool.apply(&call, false)
		return call, err
	}
	server, tool := c.splitMCP(event.Tool)
	if rest, ok := strings.CutPrefix(event.Tool, "mcp__"+event.MCPServer+"__"); ok {
		tool = rest
	}
	call.MCPServer, call.MCPTool = cmp.Or(event.MCPServer, server), cmp.Or(event.MCPTool, tool)
	return c.byShape(call), nil
}

// Describe turns a tool and input that a person or a model wrote into a call. The input may hold the tool's own
// arguments, or command, path and content in their place. The client's table is tried first, then everyone's.
func Describe(client, name string, input map[string]any) (engine.Call, error) {
	call := engine.Call{Client: client, Tool: name, Input: input}
	if name == "" {
		return call, errors.New("the input names no tool")
	}
	c, _ := Named(client)
	tool, known := c.tool(name)
	if !known {
		tool, known = anyonesTool(name)
	}
	if known {
		err := tool.apply(&call, true)
		return call, err
	}
	for _, split := range []func(string) (string, string){splitDoubleUnderscore, c.splitMCP, splitUnderscore, splitCursorMCP} {
		if split != nil && call.MCPTool == "" {
			call.MCPServer, call.MCPTool = split(name)
		}
	}
	return c.byShape(call), nil
}

// byShape completes the call of a tool that is in no table.
func (c Client) byShape(call engine.Call) engine.Call {
	if call.Harmless = among(call.Tool, c.harmless); !call.Harmless {
		call.Parts = PartsOf(call)
	}
	return call
}

func (c Client) tool(name string) (Tool, bool) {
	i := slices.IndexFunc(c.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	tool := c.Tools[i]
	if tool.Target != rules.Network {
		tool.resolve = c.resolve
	}
	return tool, true
}

// anyonesTool merges the tools of that name. Clients that share a name agree on what it does, though not on
// its arguments.
func anyonesTool(name string) (merged Tool, known bool) {
	merged, known = Client{Tools: generic}.tool(name)
	for _, c := range append(slices.Clip(All), vsCode) {
		tool, found := c.tool(name)
		if !found {
			continue
		}
		if !known {
			merged, known = tool, true
			continue
		}
		merged.Dir = cmp.Or(merged.Dir, tool.Dir)
		for _, field := range tool.Fields {
			if !slices.Contains(merged.Fields, field) {
				merged.Fields = append(slices.Clip(merged.Fields), field)
			}
		}
	}
	return merged, known
}

// spellings lists the keys under which the evaluator looks for a field, in its order.
func spellings(field string) []string {
	switch field {
	case path:
		return []string{"file_path", path}
	case content:
		return []string{content, "new_string"}
	}
	return []string{field}
}

// apply maps call.Input in a copy. With lenient, a field's own name stands in for a missing argument.
func (t Tool) apply(call *engine.Call, lenient bool) error {
	args := payloadOf(call.Input)
	call.Target, call.Input = t.Target, make(object, len(args.fields)+2)
	maps.Copy(call.Input, args.fields)
	if t.tidy != nil {
		tidied := t.tidy(args)
		args.fields = maps.Clone(call.Input)
		maps.Copy(args.fields, tidied)
	}
	for _, field := range []string{command, content, path} {
		var values []string
		for _, f := range t.Fields {
			if f.Name == field {
				values = append(values, args.texts(f.From)...)
			}
		}
		for _, key := range spellings(field) {
			if lenient && len(values) == 0 {
				values = args.texts(key)
			}
			// The client ignores an argument that the tool does not have, so rules must not read it instead.
			if !slices.Contains(t.Fields, Field{field, key}) {
				delete(call.Input, key)
			}
		}
		if field == path && t.resolve != nil {
			t.resolvePaths(call, values)
		}
		t.set(call, field, values)
	}
	if t.Dir != "" {
		call.Dir = args.Text(t.Dir)
	}
	call.Appends = t.appends != "" && (args.value(t.appends) == true || args.value(t.appends) == "append")
	if t.Target == rules.Search {
		t.describeSearch(args, call)
	}
	if t.finish != nil {
		t.finish(args, call)
	}
	if err := args.Err(); err != nil {
		return fmt.Errorf("the %s argument %w", t.Name, err)
	}
	return t.checkComplete(call)
}

func (t Tool) resolvePaths(call *engine.Call, names []string) {
	for i, name := range names {
		if names[i] = t.resolve(name); call.Input["file_path"] == name {
			call.Input["file_path"] = names[i] // The evaluator reads this before path.
		}
	}
}

// describeSearch says what a search shows, and to which files it is limited. Clients rename that argument
// between versions, so every spelling is read.
func (t Tool) describeSearch(args Payload, call *engine.Call) {
	mode := args.label(t.mode)
	call.Lists = !t.greps || t.mode != "" && (mode == "files_with_matches" || mode == "count" || mode == "count_matches" || mode == "file_paths")
	for _, key := range []string{"glob", "include", "include_pattern", "includePattern", "glob_pattern", "Includes"} {
		values, isList := args.value(key).([]any)
		if !isList {
			values = []any{args.value(key)}
		}
		for _, value := range values {
			list, _ := value.(string)
			if !strings.Contains(list, "{") { // One value may list several globs.
				list = strings.ReplaceAll(list, ",", " ")
			}
			call.Globs = append(call.Globs, strings.Fields(list)...)
		}
	}
}

func (t Tool) set(call *engine.Call, field string, values []string) {
	switch {
	case len(values) == 0:
	case field != path:
		call.Input[field] = strings.Join(values, "\n")
	default:
		call.Input[path] = values[0]
		if len(values) > 1 {
			text, _ := call.Input[content].(string)
			for _, value := range values {
				call.Files = append(call.Files, engine.FileUse{Target: t.Target, Path: value, Content: text})
				if t.Target == rules.Network {
					call.Parts = append(call.Parts, engine.Part{Target: t.Target, Path: value})
				}
			}
		}
	}
}

// checkComplete refuses a call whose subject is missing. If a client renames an argument, the guard must not
// go on allowing what it can no longer see.
func (t Tool) checkComplete(call *engine.Call) error {
	subject := path
	switch {
	case t.optional:
		return nil
	case t.Target == rules.Execution:
		subject = command
	case t.Target != rules.Read && t.Target != rules.Write && t.Target != rules.Edit:
		return nil
	}
	if call.Input[subject] != nil {
		return nil
	}
	if i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == subject }); i >= 0 {
		subject = strings.TrimSuffix(t.Fields[i].From, "[]")
	}
	return fmt.Errorf("the %s call has no %s argument", t.Name, subject)
}

// alsoUses finishes the call of a tool that does something else to the paths in one more argument.
func alsoUses(target rules.Target, argument string) func(Payload, *engine.Call) {
	return func(args Payload, call *engine.Call) {
		for _, name := range args.texts(argument) {
			if name != "" {
				call.Files = append(call.Files, engine.FileUse{Target: target, Path: name})
			}
		}
	}
}

func deletesPath(_ Payload, call *engine.Call) {
	if name, ok := call.Input[path].(string); ok && call.Files == nil {
		call.Files = []engine.FileUse{{Target: rules.Write, Path: name}}
	}
	for i := range call.Files {
		call.Files[i].Delete = true
	}
}
