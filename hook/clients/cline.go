package clients

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine"
	"ssg/engine/rules"
)

var cline = Client{
	Name: "cline", Tools: clineTools,
	harmless: "ask_question skills submit_and_exit team_attach_outcome_fragment team_await_runs team_broadcast team_cancel_run team_cleanup " +
		"team_create_outcome team_finalize_outcome team_list_outcomes team_list_runs team_mission_log team_read_mailbox " +
		"team_review_outcome_fragment team_send_message team_shutdown_teammate team_status team_task",
	opaque: "ux_verifier",
	read:   readCline, write: writeCline, splitMCP: splitClineMCP, shell: clineShell, verdictAt: "cancel",
}

const shapesNote = "in each of the forms that Cline accepts"

var clineTools = []Tool{
	{Name: "run_commands", Target: rules.Execution, Fields: []Field{{command, "commands[]"}}, Note: shapesNote, tidy: tidyCommands},
	{Name: "read_files", Target: rules.Read, Fields: []Field{{path, "files[].path"}}, Note: shapesNote, tidy: tidyFiles},
	{Name: "editor", Target: rules.Edit, Fields: []Field{{path, "path"}, {content, "new_text"}},
		Note: "a write without `old_text` and `insert_line`", finish: createsWithoutOldText},
	{Name: "apply_patch", Target: rules.Edit, Note: patchNote, finish: applyPatch},
	{Name: "search_codebase", Target: rules.Search, Fields: []Field{{command, "queries[]"}}, Note: shapesNote, greps: true,
		tidy: func(args Payload) object { return object{"queries": itemsUnder(args.fields, "queries", "input")} }},
	{Name: "fetch_web_content", Target: rules.Network, Fields: []Field{{path, "requests[].url"}}},
	{Name: "spawn_agent", Target: rules.Agent, Fields: []Field{{command, "task"}}},
	{Name: "team_run_task", Target: rules.Agent, Fields: []Field{{command, "task"}}},
	{Name: "team_spawn_teammate", Target: rules.Agent},
	{Name: "web_search", Target: rules.Network, Fields: []Field{{command, "query"}}},
}

func readCline(p Payload) Event {
	at := "tool_call"
	if p.has("tool_result") {
		at = "tool_result"
	}
	event := Event{
		Tool: p.Text(at + ".name"), Workspaces: p.texts("workspaceRoots[]"),
		Conversation: p.label("taskId"), CallID: p.label(at + ".id"), Failed: p.label(at+".error") != "",
	}
	if list, isList := p.value(at + ".input").([]any); isList {
		event.Args = object{"input": list}
	} else if text, isText := p.value(at + ".input").(string); isText {
		event.Args = object{"input": text}
	} else {
		event.Args = p.Object(at + ".input")
	}
	return event
}

// writeCline always answers, so that the script can take silence for a failure. Cline has no approval and no ask.
func writeCline(_ Event, r Reply) object {
	if r.Answer == Pass || r.Answer == Approve {
		return with(object{"cancel": false}, "context", r.Context)
	}
	return object{"cancel": true, "errorMessage": r.Reason}
}

func splitClineMCP(name string) (server, tool string) {
	return splitAfter(strings.TrimPrefix(name, "mcp__"), "", "__")
}

func clineShell(line, project string) object {
	return object{
		"hookName": "tool_call", "workspaceRoots": []string{project},
		"tool_call": object{"name": "run_commands", "input": object{"commands": []string{line}}},
	}
}

// itemsUnder lists the items of all those arguments.
func itemsUnder(args object, keys ...string) (items []any) {
	for _, key := range keys {
		if args[key] != nil {
			items = append(items, itemsOf(args[key])...)
		}
	}
	return items
}

// tidyCommands makes a line of each command. Each runs in a shell of its own, so a cd in one does not move the next.
func tidyCommands(args Payload) object {
	items := itemsUnder(args.fields, "commands", "cmd", "input")
	if args.has(command) {
		items = append(items, args.fields)
	}
	for i, item := range items {
		if fields, isObject := item.(object); isObject {
			program := Payload{fields, args.err}
			items[i] = strings.TrimSpace(program.Text(command) + " " + quoted(program.texts("args[]")...))
		}
		if line, isText := items[i].(string); isText && len(items) > 1 {
			items[i] = inOwnShell(line)
		}
	}
	return object{"commands": items}
}

// inOwnShell quotes a line that is not whole, because a quote that it leaves open would hide the next ones.
func inOwnShell(line string) string {
	const longest = 4 << 10 // The parser recurses without a limit.
	if len(line) <= longest {
		if _, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err == nil {
			return "(\n" + line + "\n)"
		}
	}
	return quoted("bash", "-c", line)
}

func tidyFiles(args Payload) object {
	var files []any
	for _, item := range append(itemsUnder(args.fields, "files", "file_paths", "paths", "input"), args.fields) {
		names := []any{item}
		if fields, isObject := item.(object); isObject {
			names = itemsUnder(fields, path, "file_path", "filePath")
		}
		for _, name := range names {
			files = append(files, object{path: name})
		}
	}
	return object{"files": files}
}

func createsWithoutOldText(args Payload, call *engine.Call) {
	if !args.has("old_text") && !args.has("insert_line") {
		call.Target = rules.Write
	}
}
