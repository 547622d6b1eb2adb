package clients

import (
	"strings"

	"ssg/engine/rules"
)

var kimi = Client{
	Name: "kimi", Tools: kimiTools,
	harmless: "AskUserQuestion CreateGoal CronDelete CronList EnterPlanMode ExitPlanMode GetGoal SetGoalBudget Skill TaskList TaskOutput " +
		"TaskStop TodoList UpdateGoal WaitFor",
	read: readKimi, write: writeCodex, splitMCP: splitDoubleUnderscore, verdictAt: claudeVerdict,
}

var kimiTools = []Tool{
	{Name: "Bash", Target: rules.Execution, Fields: []Field{{command, "command"}}, Dir: "cwd"},
	{Name: "Read", Target: rules.Read, Fields: []Field{{path, "path"}}},
	{Name: "ReadMediaFile", Target: rules.Read, Fields: []Field{{path, "path"}}},
	{Name: "Write", Target: rules.Write, Fields: []Field{{path, "path"}, {content, "content"}}, appends: "mode"},
	{Name: "Edit", Target: rules.Edit, Fields: []Field{{path, "path"}, {content, "new_string"}}},
	{Name: "Glob", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}},
	{Name: "Grep", Target: rules.Search, Fields: []Field{{path, "path"}, {command, "pattern"}}, greps: true, mode: "output_mode"},
	{Name: "FetchURL", Target: rules.Network, Fields: []Field{{path, "url"}}},
	{Name: "WebSearch", Target: rules.Network, Fields: []Field{{command, "query"}}},
	{Name: "Agent", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
	{Name: "AgentSwarm", Target: rules.Agent, Fields: []Field{{command, "prompt_template"}}},
	{Name: "CronCreate", Target: rules.Agent, Fields: []Field{{command, "prompt"}}},
}

func readKimi(p Payload) Event {
	event := readClaude(p)
	event.CallID = p.label("tool_call_id")
	// It reports a call that ssg denied as one that failed. That call never ran, so this is not its outcome.
	if fault, ok := p.value("error").(object); ok {
		if message := payloadOf(fault).label("message"); strings.HasPrefix(message, "Blocked by ssg") || strings.HasPrefix(message, "ssg ") {
			event.CallID = "denied"
		}
	}
	return event
}
