package audit

import (
	"cmp"
	"maps"
	"slices"

	"ssg/engine"
	"ssg/hook/clients"
	"ssg/internal/locate"
)

// Call rebuilds the recorded call, to be judged again. It is whole unless text was cut, redacted or omitted, or the
// record is too old to name its directory.
func (r Record) Call(dirs locate.Dirs) (call engine.Call, whole bool) {
	detail := r.Details()
	input := map[string]any{}
	maps.Copy(input, detail.Arguments)
	for key, text := range map[string]string{"command": r.Command, "path": r.Path} {
		if _, given := input[key]; !given && text != "" {
			input[key] = text
		}
	}
	call = engine.Call{
		Client: r.Client, Tool: r.Tool, Target: r.Target, Input: input, MCPServer: r.MCPServer, MCPTool: r.MCPTool,
		Files: detail.Files, Globs: detail.Globs, Lists: detail.Lists, Appends: detail.Appends,
		Opener: r.Program, Operation: r.Operation, Origin: r.Origin,
	}
	if r.Target == "" {
		call.Parts = clients.PartsOf(call)
	}
	if r.Cwd == "" {
		call, _ = clients.Describe(r.Client, r.Tool, input) // What could be mapped is the best there is.
	}
	call.Dirs, call.Project, call.Dir = dirs, r.Project, cmp.Or(r.Cwd, r.Project, dirs.Home)
	return call, r.Cwd != "" && !r.Cut && !r.Redacted && !r.Omitted
}

// UnknownTools lists the tools that clients' hooks sent and that no table knows, each as "tool (client)".
func UnknownTools(records []Record) (names []string) {
	for _, r := range records {
		if r.Door == "hook" && r.Tool != "" && r.Target == "" && clients.IsUnknown(r.Client, r.Tool) {
			names = append(names, r.Tool+" ("+r.Client+")")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
