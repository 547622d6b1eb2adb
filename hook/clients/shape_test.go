package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/internal/locate"
)

// judged decides a call in a project with a .env, under the starter and the rules given.
func judged(t *testing.T, call engine.Call, userRules string) engine.Decision {
	t.Helper()
	home := t.TempDir()
	project := filepath.Join(home, "shop")
	for name, text := range map[string]string{
		"shop/.env": "KEY=1\n", "shop/@id_ecdsa": "", "shop/a.txt": "a\n", "shop/.gemini/settings.json": "{}", ".sigmashake/rules/mine.rules": userRules,
	} {
		name = filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	call.Dir, call.Project, call.Dirs = filepath.Join(project, call.Dir), project, locate.Dirs{Home: home}
	return new(engine.Evaluator).Evaluate(call)
}

func described(t *testing.T, client, tool, input string) engine.Call {
	t.Helper()
	args, err := Decode([]byte(input))
	if err != nil {
		t.Fatal(err)
	}
	call, err := Describe(client, tool, args.fields)
	if err != nil {
		t.Fatal(err)
	}
	return call
}

func TestToolsAreJudgedByTheirShape(t *testing.T) {
	data, err := os.ReadFile("testdata/shapes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		fields := strings.SplitN(line, " ", 3)
		if len(fields) < 3 || fields[0] == "#" {
			continue
		}
		d := judged(t, described(t, "", fields[1], fields[2]), "")
		if stops := d.Verdict != rules.Allow; stops != (fields[0] == "stop") || d.RuleID == engine.UnjudgedID {
			t.Errorf("%sgot %s by %q", line, d.Verdict, d.RuleID)
		}
	}
}

func TestEveryClientsSpellingOfAnMCPToolIsJudged(t *testing.T) {
	args := object{"path": ".env"}
	for name, event := range map[string]Event{
		"antigravity": {Tool: "call_mcp_tool", Args: object{"ServerName": "files", "ToolName": "read_text_file", "Arguments": args}},
		"claude-code": {Tool: "mcp__files__read_text_file", Args: args},
		"copilot":     {Tool: "files-read_text_file", Args: args},
		"cursor":      {Tool: "MCP:read_text_file", Args: args},
		"gemini":      {Tool: "mcp_files_read_text_file", Args: args},
		"opencode":    {Tool: "files_read_text_file", Args: args},
	} {
		c, _ := Named(name)
		if call, err := c.Call(event); err != nil || judged(t, call, "").Verdict != rules.Block {
			t.Errorf("%s: %+v, %v", name, call, err)
		}
	}
}

func TestRulesSeeBothTheCallAsSentAndItsParts(t *testing.T) {
	const write = `{"path":"a.txt","content":"TODO","tag":"x"}`
	for _, c := range []struct {
		rule, tool, input string
		want              rules.Verdict
	}{
		{`DENY any IF input.tag EQUALS "x" AND content CONTAINS "TODO"`, "mcp__fs__write_file", write, rules.Block},
		{`DENY any IF mcp.server EQUALS "fs" AND path GLOB "*.txt"`, "mcp__fs__write_file", write, rules.Block},
		{`DENY write IF content CONTAINS "TODO"`, "mcp__fs__write_file", write, rules.Block},
		{`DENY write IF content CONTAINS "TODO"`, "mcp__fs__edit_file", `{"path":"a.txt","edits":[{"newText":"TODO"}]}`, rules.Block},
		{`DENY write IF content CONTAINS "TODO"`, "mcp__wiki__write_page", write, rules.Allow},
		{`DENY execution IF command CONTAINS "INSERT"`, "mcp__pg__query", `{"sql":"INSERT INTO a VALUES (1)"}`, rules.Block},
		{`DENY execution IF program EQUALS "mv"`, "mcp__fs__move_file", `{"source":"a.txt","destination":"b.txt"}`, rules.Block},
	} {
		rule := "rule mine {\n" + strings.Replace(c.rule, " IF", "\nIF", 1) + "\nMESSAGE \"No.\"\n}\n"
		if d := judged(t, described(t, "", c.tool, c.input), rule); d.Verdict != c.want || d.RuleID == engine.BrokenRulesID {
			t.Errorf("%s, %s: got %s: %s", c.rule, c.tool, d.Verdict, d.Reason)
		}
	}
}
