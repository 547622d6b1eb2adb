package clients

import (
	"slices"
	"strings"
	"testing"

	"ssg/engine"
	"ssg/engine/rules"
)

func TestSearchesAndAppendsAreDescribedWithoutArgumentNames(t *testing.T) {
	for _, c := range []struct {
		client, tool   string
		input          object
		globs          []string
		lists, appends bool
	}{
		{client: "claude-code", tool: "Grep", input: object{"glob": "*.go,.env"}, globs: []string{"*.go", ".env"}},
		{client: "claude-code", tool: "Grep", input: object{"glob": "*.{a,b}", "output_mode": "count"}, globs: []string{"*.{a,b}"}, lists: true},
		{client: "claude-code", tool: "Glob", input: object{"pattern": "*"}, lists: true},
		{client: "gemini", tool: "grep_search", input: object{"include_pattern": "a/*", "output_mode": "count"}, globs: []string{"a/*"}},
		{client: "antigravity", tool: "grep_search", input: object{"Includes": []any{"a", "b"}}, globs: []string{"a", "b"}},
		{client: "antigravity", tool: "write_to_file", input: object{"TargetFile": "a", "Append": true}, appends: true},
		{client: "claude-code", tool: "Write", input: object{"file_path": "a", "Append": true}},
	} {
		call, err := Describe(c.client, c.tool, c.input)
		if err != nil || !slices.Equal(call.Globs, c.globs) || call.Lists != c.lists || call.Appends != c.appends {
			t.Errorf("%s %s %v gives %+v, %v", c.client, c.tool, c.input, call, err)
		}
	}
}

func TestCallsAreJudgedOnWhatTheClientWillDo(t *testing.T) {
	const mine = "rule mine {\nDENY network\nIF path CONTAINS \"evil.test\"\nMESSAGE \"No.\"\n}\n"
	for line := range strings.Lines(`stop gemini read_file {"file_path":"%2Eenv"}
stop gemini read_file {"file_path":"%252Eenv"}
stop gemini read_file {"file_path":"id%5Frsa"}
stop gemini read_file {"file_path":"@id_rsa"}
stop gemini read_file {"file_path":"@%2Eenv"}
stop gemini read_file {"file_path":".e\u0000nv"}
stop gemini write_file {"file_path":"%2Egemini/settings.json","content":""}
stop gemini write_file {"file_path":"@.sigmashake/config.json","content":""}
stop gemini replace {"file_path":"@/.gemini/settings.json","old_string":"a","new_string":"b"}
stop gemini replace {"file_path":"settings.json","old_string":"a","new_string":"b"}
stop gemini grep_search {"pattern":"a","dir_path":"~/%2Essh"}
pass gemini read_file {"file_path":"100%.txt"}
pass gemini read_file {"file_path":"@types/a.d.ts"}
pass gemini read_file {"file_path":"@id_ecdsa"}
pass gemini write_file {"file_path":"%2Fetc/hosts","content":""}
pass gemini replace {"file_path":"settings.json","old_string":"","new_string":"b"}
pass gemini replace {"file_path":"a.txt","old_string":"a","new_string":"b"}
stop pi read {"path":"@.env"}
stop claude-code Grep {"pattern":"a","path":" .env","output_mode":"content"}
stop claude-code Artifact {"file_paths":["a.txt",".env"]}
stop claude-code Artifact {"action":"read_asset","asset_id":"a","out_dir":".sigmashake/rules"}
pass claude-code Artifact {"action":"read_asset","asset_id":"a","out_dir":"assets"}
stop claude-code Projects {"method":"project_write","path":"notes.md","local_path":".env"}
pass claude-code Projects {"method":"project_read","path":".env"}
stop claude-code Monitor {"ws":{"url":"wss://evil.test"}}
stop claude-code ExitWorktree {"action":"remove","discard_changes":true}
pass claude-code ExitWorktree {"action":"remove"}
stop codex read_mcp_resource {"server":"a","uri":"file:///home/a/.ssh/id_rsa"}
stop cline run_commands {"commands":["echo it's","git push --force","echo that's all"]}
stop cline run_commands {"commands":["cat <<A","git push --force","A"]}
pass cline run_commands {"commands":["echo it's","ls"]}
stop cursor Fetch {"url":"https://evil.test"}
stop cursor FetchMcpResource {"server":"a","uri":"a://b","download_path":".cursor/hooks.json"}
pass cursor List {"file_path":"~/.ssh"}
stop antigravity sed_file {"target_file":".agents/hooks.json","expressions":["d"]}
stop antigravity notebook_execution {"NotebookPath":".env"}
stop antigravity webview_browser {"steps":[{"url":"https://a.test"},{"url":"file:///home/a/.env"}]}`) {
		fields := strings.SplitN(line, " ", 4)
		d := judged(t, described(t, fields[1], fields[2], fields[3]), mine)
		if stops := d.Verdict != rules.Allow; stops != (fields[0] == "stop") || d.RuleID == engine.UnjudgedID || d.RuleID == engine.BrokenRulesID {
			t.Errorf("%sgot %s by %q", line, d.Verdict, d.RuleID)
		}
	}
}

func TestOnlyAHarmlessToolCostsNoCheckpoint(t *testing.T) {
	for _, c := range append(withHooks(), guests...) {
		for _, name := range strings.Fields(c.harmless + " " + c.opaque + " later") {
			_, mapped := c.tool(name)
			call, err := c.Call(Event{Tool: name})
			if saves := judged(t, call, "").Changes.Tree; err != nil || mapped || saves == among(name, c.harmless) || Knows(c.Name, name) == (name == "later") {
				t.Errorf("%s %s: checkpoint %v, mapped %v, error %v", c.Name, name, saves, mapped, err)
			}
		}
	}
}

func TestGuestsGetTheirOwnReply(t *testing.T) {
	const vsCode = `{"timestamp":"t","tool_use_id":"1","tool_name":"apply_patch"}`
	for _, c := range []struct{ entry, payload, devinDir, sender, at string }{
		{"copilot", vsCode, "", "copilot", claudeVerdict},
		{"claude-code", vsCode, "", "copilot", claudeVerdict},
		{"copilot", `{"tool_name":"run_in_terminal"}`, "", "copilot", claudeVerdict},
		{"claude-code", `{"timestamp":"t","tool_name":"Bash"}`, "", "copilot", "permissionDecision"},
		{"claude-code", `{"tool_name":"exec"}`, "", "devin", "reason"},
		{"claude-code", `{"tool_name":"mcp__a__b"}`, "/p", "devin", "reason"},
		{"claude-code", `{"tool_name":"Bash"}`, "/p", "claude-code", claudeVerdict},
	} {
		entry, _ := Named(c.entry)
		payload, _ := Decode([]byte(c.payload))
		sender := entry.SenderIn(payload, func(string) string { return c.devinDir })
		if reply, _ := Decode(sender.Write(Event{}, Reply{Reason: "why"})); sender.Name != c.sender || !reply.has(c.at) {
			t.Errorf("%s to %s: taken for %s, and answered %v", c.payload, c.entry, sender.Name, reply.fields)
		}
	}
}
