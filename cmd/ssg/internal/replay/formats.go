package replay

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"ssg/hook/clients"
	"ssg/internal/jsonline"
)

// formats is a function so that a hook does not pay for making the map.
func formats() map[string]format {
	return map[string]format{
		"claude-code": {[]string{"~/.claude/projects"}, func(string) bool { return true }, []string{`"tool_use"`}, readClaude},
		"codex": {
			[]string{"~/.codex/sessions", "~/.codex/archived_sessions"}, func(name string) bool { return strings.HasPrefix(path.Base(name), "rollout-") },
			[]string{`_call"`, `"session_meta"`, `"turn_context"`}, readCodex,
		},
		"gemini": {[]string{"~/.gemini/tmp"}, func(name string) bool { return strings.Contains(name, "/chats/") }, []string{`"toolCalls"`}, readGemini},
	}
}

func readClaude(t *transcript, line []byte) (uses []use, err error) {
	var record struct {
		Type, Cwd string
		Timestamp time.Time
		Message   struct {
			Content []struct {
				Type, ID, Name string
				Input          map[string]any
			}
		}
	}
	if err = jsonline.Decode(line, &record); record.Type != "assistant" && record.Type != "" {
		return nil, nil // Other kinds of record have other shapes.
	}
	t.workspace, t.cwd = cmp.Or(t.workspace, record.Cwd), cmp.Or(record.Cwd, t.cwd)
	for _, item := range record.Message.Content {
		if item.Type == "tool_use" && err == nil {
			uses = append(uses, use{clients.Event{Tool: item.Name, Args: item.Input, CallID: item.ID}, record.Timestamp, item.ID + record.Timestamp.String()})
		}
	}
	return uses, err
}

// readCodex also renames the tools, since a hook gets the shell under Claude Code's name.
func readCodex(t *transcript, line []byte) ([]use, error) {
	var record struct {
		Type      string
		Timestamp time.Time
		Payload   struct {
			Type, Cwd, Name, Namespace, Input string
			CallID                            string `json:"call_id"`
			Arguments                         any
			Action                            map[string]any
		}
	}
	err, item := jsonline.Decode(line, &record), &record.Payload
	if record.Type == "session_meta" || record.Type == "turn_context" {
		t.workspace = cmp.Or(item.Cwd, t.workspace)
		return nil, nil
	}
	event := clients.Event{Tool: item.Name, CallID: item.CallID}
	arguments, _ := item.Arguments.(string)
	switch {
	case record.Type == "" || err != nil && record.Type == "response_item" && strings.HasSuffix(item.Type, "_call"):
		return nil, fmt.Errorf("an unknown record: %w", err)
	case record.Type != "response_item" || !strings.HasSuffix(item.Type, "_call"):
		return nil, nil
	case item.Type == "function_call":
		err = jsonline.Decode([]byte(cmp.Or(arguments, "{}")), &event.Args)
	case item.Type == "custom_tool_call":
		event.Args = map[string]any{"input": item.Input}
	case item.Type == "local_shell_call":
		event.Tool, event.Args = "shell", item.Action
	case item.Type == "web_search_call", item.Type == "tool_search_call", item.Type == "image_generation_call":
		return nil, nil // No hook sees these.
	default:
		return nil, fmt.Errorf("an unknown kind of call, %s", item.Type)
	}
	switch {
	case strings.HasPrefix(item.Namespace, "mcp__"):
		event.Tool = strings.TrimSuffix(item.Namespace, "__") + "__" + item.Name
	case event.Tool == "exec_command" || event.Tool == "shell" || event.Tool == "shell_command":
		event.Cwd, _ = cmp.Or(event.Args["workdir"], event.Args["working_directory"]).(string)
		event.Tool, event.Args = "Bash", map[string]any{"command": commandLine(event.Args)}
	}
	return []use{{event, record.Timestamp, item.CallID + record.Timestamp.String()}}, err
}

// commandLine is the command of Codex's shell tools, of which the older ones take a list of words.
func commandLine(args map[string]any) any {
	words, isList := args["command"].([]any)
	if !isList {
		return cmp.Or(args["cmd"], args["command"])
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(fmt.Sprint(word), syntax.LangBash) // It fails only on a NUL, which no program can be given.
	}
	return strings.Join(quoted, " ")
}

func readGemini(t *transcript, line []byte) (uses []use, err error) {
	type message struct {
		ToolCalls []struct {
			ID, Name  string
			Args      map[string]any
			Timestamp time.Time
		}
	}
	var record struct {
		message
		Set struct{ Messages []message } `json:"$set"`
	}
	if err := jsonline.Decode(line, &record); err != nil {
		return nil, err
	}
	if t.workspace == "" {
		t.workspace = geminiProject(t.path)
	}
	for _, m := range append(record.Set.Messages, record.message) {
		for _, call := range m.ToolCalls {
			uses = append(uses, use{clients.Event{Tool: call.Name, Args: call.Args, CallID: call.ID}, call.Timestamp, t.path + call.ID})
		}
	}
	return uses, nil
}

// geminiProject finds the directory that a transcript's folder stands for, since no call records one.
func geminiProject(transcript string) string {
	slashed := filepath.ToSlash(transcript)
	folder := slashed[:strings.LastIndex(slashed, "/chats/")]
	if root, err := os.ReadFile(folder + "/.project_root"); err == nil {
		return strings.TrimSpace(string(root))
	}
	var registry struct{ Projects map[string]string }
	if data, err := os.ReadFile(folder + "/../../projects.json"); err == nil && jsonline.Decode(data, &registry) == nil {
		for root, name := range registry.Projects {
			if name == path.Base(folder) {
				return root
			}
		}
	}
	return ""
}
