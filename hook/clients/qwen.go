package clients

import (
	"cmp"
	"runtime"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

var qwen = Client{
	Name: "qwen", Tools: qwenTools, resolve: qwenPath,
	harmless: "ask_user_question cron_delete cron_list enter_plan_mode exit_plan_mode get_goal list_agents record_artifact record_source " +
		"report_findings request_shutdown send_message skill structured_output task_create task_list task_stop task_update team_create " +
		"team_delete team_plan_approval todo_write tool_search update_goal",
	opaque: "enter_worktree exec image_gen lsp save_memory tool_call",
	read:   readClaude, write: writeClaude, splitMCP: splitDoubleUnderscore, verdictAt: claudeVerdict,
}

var qwenTools = []Tool{
	{Name: "run_shell_command", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "directory"},
	{Name: "monitor", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "directory"},
	{Name: "read_file", Target: rules.Read, Fields: []Field{{path, "file_path"}}},
	{Name: "zoom_image", Target: rules.Read, Fields: []Field{{path, "file_path"}}},
	{Name: "display_image", Target: rules.Read, Fields: []Field{{path, "file_path"}}},
	{Name: "artifact", Target: rules.Read, Fields: []Field{{path, "file_path"}}, optional: true},
	{Name: "write_file", Target: rules.Write, Fields: []Field{{path, "file_path"}, {content, "content"}}},
	{Name: "edit", Target: rules.Edit, Fields: []Field{{path, "file_path"}, {content, "new_string"}}},
	{Name: "notebook_edit", Target: rules.Edit, Fields: []Field{{path, "notebook_path"}, {content, "new_source"}}},
	{Name: "list_directory", Target: rules.Search, Fields: []Field{{path, "path"}}},
	{Name: "glob", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}},
	{Name: "grep_search", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, greps: true},
	{Name: "web_fetch", Target: rules.Network, Fields: []Field{{path, "url"}}},
	{Name: "web_search", Target: rules.Network, Fields: []Field{{command, "query"}}},
	{Name: "read_mcp_resource", Target: rules.Network, Fields: []Field{{path, "uri"}}},
	{Name: "agent", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "create_sub_session", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "cron_create", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "loop_wakeup", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "workflow", Target: rules.Agent},
	{Name: "exit_worktree", Note: worktreeNote, finish: func(args Payload, call *engine.Call) {
		removesWorktree(args, call, ".qwen/worktrees/"+cmp.Or(args.Text("name"), "unnamed"))
	}},
}

// qwenPath trims a path, and takes out the backslashes with which a shell would protect its characters.
func qwenPath(name string) string {
	name = strings.TrimSpace(name)
	if runtime.GOOS == "windows" || !strings.Contains(name, `\`) {
		return name
	}
	for _, special := range " \t()[]{};|*?$`'\"#&<>!~," {
		name = strings.ReplaceAll(name, `\`+string(special), string(special))
	}
	return name
}
