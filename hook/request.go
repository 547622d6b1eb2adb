package hook

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook/clients"
	"ssg/internal/jsonline"
	"ssg/internal/locate"
)

// Request is a call from a door that is not a client's hook: ssg eval, MCP, the dashboard or a layer.
type Request struct {
	Tool   string         `json:"tool"`
	Input  map[string]any `json:"input"`
	Client string         `json:"client,omitempty"` // Whose tool table comes first.

	Cwd       string            `json:"cwd,omitempty"`       // Absolute, or relative to Workspace.
	Workspace string            `json:"workspace,omitempty"` // Where the search for the project starts. Else Cwd.
	Env       map[string]string `json:"env,omitempty"`       // The caller's locate.Variables.

	Layer   string `json:"layer,omitempty"`   // The runtime or C layer that sends it.
	Program string `json:"program,omitempty"` // The program that runs under that layer.
	// Operation is what that program does to the path or the command, and To the new name of a rename or a link.
	Operation string   `json:"operation,omitempty"`
	To        string   `json:"to,omitempty"`
	Args      []string `json:"args,omitempty"` // In place of Input: a program that it starts, with the arguments.

	Door     string `json:"-"` // For the audit log. Else Layer, else "eval".
	RulesDir string `json:"-"`
	Explain  bool   `json:"-"`
}

// Result is a decision as ssg eval prints it. The layers rely on the order of the first four keys.
type Result struct {
	Verdict    rules.Verdict `json:"decision"`
	RuleID     string        `json:"rule_id"`
	Reason     string        `json:"reason"`
	DurationMS float64       `json:"duration_ms"`
	engine.Decision
}

// ResultOf prepares a decision for printing.
func ResultOf(decision engine.Decision) Result {
	return Result{decision.Verdict, decision.RuleID, decision.Reason, milliseconds(decision.Duration), decision}
}

// Decide judges a request and records the decision. A failure is a block that names the cause.
func (g *Gate) Decide(request Request) engine.Decision { return g.decideRequest(request, false) }

// Try judges a request and leaves no trace.
func (g *Gate) Try(request Request) engine.Decision { return g.decideRequest(request, true) }

// MayRead reports whether the rules of a project let an agent read a file without a question. A secret stays one
// where they only observe.
func (g *Gate) MayRead(project, path string) bool {
	decision := g.Try(Request{Tool: "Read", Input: map[string]any{"file_path": path}, Workspace: project})
	return !decision.Verdict.Stricter(rules.Log) && decision.WouldBe == ""
}

func (g *Gate) decideRequest(request Request, trial bool) engine.Decision {
	return g.decide(context.Background(), g.requestCall(trial), request.decode).told()
}

// told is the decision as its sender gets it. A layer and a model show the reason as the whole denial.
func (c call) told() engine.Decision {
	if !c.mayRun() && (c.layer || c.door == "mcp") {
		c.decision.Reason += strings.ReplaceAll(c.allowLine(), "\n", " ")
	}
	return c.decision
}

// requestCall is what is known before a request is read: enough to record that it could not be.
func (g *Gate) requestCall(trial bool) call {
	return call{Call: engine.Call{Dirs: g.Dirs}, door: "eval", trial: trial}
}

// decode takes nothing from this process, which may serve many callers.
func (r Request) decode(_ context.Context, c *call) error {
	own := c.Dirs
	c.Call, c.fault = clients.Describe(r.Client, r.Tool, r.Input)
	if r.Layer != "" {
		if c.Operation, c.to = r.Operation, r.To; len(r.Args) > 0 {
			c.Call, c.fault = startOf(r.Args), nil
		}
	}
	c.Dirs, c.RulesDir, c.Explain = own, r.RulesDir, r.Explain
	c.door, c.layer = cmp.Or(r.Door, r.Layer, c.door), r.Layer != ""
	c.workspace, c.cwd = cmp.Or(r.Workspace, r.Cwd), r.Cwd
	if c.layer && c.Target != rules.Execution {
		c.Opener = filepath.Base(cmp.Or(r.Program, r.Layer))
	}
	if len(r.Env) == 0 {
		return nil
	}
	dirs, err := locate.FromEnv(func(name string) string { return r.Env[name] })
	if err == nil {
		c.Dirs = dirs
	} else if r.Env["HOME"] == "" && own.Home != "" {
		return nil // After env -i, the user is still the same.
	}
	return err
}

func parseRequest(data []byte) (Request, error) {
	p, err := clients.Decode(data)
	if err != nil {
		return Request{}, err
	}
	request := Request{
		Tool: p.Text("tool"), Input: p.Object("input"), Client: p.Text("client"),
		Cwd: p.Text("cwd"), Workspace: p.Text("workspace"), Layer: p.Text("layer"), Program: p.Text("program"),
		Operation: p.Text("operation"), To: p.Text("to"), Args: p.Texts("args[]"), Env: map[string]string{},
	}
	for name := range p.Object("env") {
		request.Env[name] = p.Text("env." + name)
	}
	return request, p.Err()
}

// jsonLine is empty if the value cannot be encoded, which every reader takes for a failure.
func jsonLine(value any) []byte {
	line, _ := jsonline.Of(value)
	return line
}
