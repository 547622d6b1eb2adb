package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/hook"
	"ssg/hook/audit"
	"ssg/internal/config"
	"ssg/internal/jsonline"
	"ssg/internal/locate"
)

// A model's context is dear, so lists are short unless it asks for more.
const (
	defaultRecords = 20
	defaultRules   = 100
	maxLimit       = 2000
)

// arguments holds the arguments of every tool. Each reads those that its schema names.
type arguments struct {
	Cwd      string         `json:"cwd"`
	Tool     string         `json:"tool"`
	Input    map[string]any `json:"input"`
	Explain  bool           `json:"explain"`
	Rules    string         `json:"rules"`
	Text     string         `json:"text"`
	Decision string         `json:"decision"`
	Rule     string         `json:"rule"`
	Since    string         `json:"since"`
	Limit    int            `json:"limit"`
}

type toolbox struct {
	Options
	gate hook.Gate
}

func (b *toolbox) tools() []server.ServerTool {
	text := func(name, description string) protocol.ToolOption {
		return protocol.WithString(name, protocol.Description(description))
	}
	limit := func(fallback int) protocol.ToolOption {
		return protocol.WithNumber("limit", protocol.Description("The most entries to return."),
			protocol.DefaultNumber(float64(fallback)), protocol.Min(1), protocol.Max(maxLimit))
	}
	since := text("since", "An age such as 30m, 2h or 7d, or a date.")

	var tools []server.ServerTool
	add := func(group, name, description string, run func(arguments) (any, error), parameters ...protocol.ToolOption) {
		if !b.offers(group) {
			return
		}
		parameters = append(parameters, text("cwd", "The absolute path of the directory that you work in."),
			protocol.WithDescription(description), protocol.WithReadOnlyHintAnnotation(true),
			protocol.WithDestructiveHintAnnotation(false), protocol.WithOpenWorldHintAnnotation(false))
		tools = append(tools, server.ServerTool{Tool: protocol.NewTool(name, parameters...), Handler: handle(run)})
	}

	add(config.MCPCore, "ssg_evaluate",
		"Check a tool call against the user's rules, without running it. On allow, log or shadow, go ahead. On ask, "+
			"ask the user first. On block, do not run it or an equivalent. On force, use the substitute.",
		b.evaluate,
		protocol.WithString("tool", protocol.Required(), protocol.Description("The tool's name, or shell, read or write.")),
		protocol.WithObject("input", protocol.Required(),
			protocol.Description("The tool's arguments; for shell, read and write: command, or path and content.")),
		protocol.WithBoolean("explain", protocol.Description("Also show each action of the call and its rule.")))
	add(config.MCPCore, "ssg_list_rules", "List the rules in force, in the order in which they are tried, and the gated MCP operations.",
		b.listRules, text("text", "Only rules whose id, condition or message holds this."), limit(defaultRules))
	add(config.MCPCore, "ssg_status", "Show whether ssg guards this project, and for which clients.",
		func(args arguments) (any, error) { return b.Status(b.project(args)) })
	add(config.MCPCore, "ssg_blocked", "List this project's latest blocked calls, each with its rule and reason.",
		b.blocked, since, limit(defaultRecords))
	add(config.MCPRules, "ssg_lint", "Check draft rules and run their CATCHES and SPARES examples. Nothing is saved.",
		b.lint, text("rules", "The text of a .rules file. Without it, the rules in force are checked."))
	add(config.MCPAudit, "ssg_audit", "Search this project's decisions, newest first.",
		b.search, text("text", "A part of the command, path or reason."), text("decision", "allow, shadow, log, ask, force or block."),
		text("tool", "A tool's name."), text("rule", "A rule's id."), since, limit(defaultRecords))
	return tools
}

func (b *toolbox) offers(group string) bool {
	return slices.Contains(b.Groups, group) || slices.Contains(b.Groups, config.MCPAll) || len(b.Groups) == 0 && group == config.MCPCore
}

// handle reports a failure as the tool's result, where the model sees it, and not as a protocol error.
func handle(run func(arguments) (any, error)) server.ToolHandlerFunc {
	return func(_ context.Context, request protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		var args arguments
		if err := request.BindArguments(&args); err != nil {
			return protocol.NewToolResultErrorFromErr("bad arguments", err), nil
		}
		if args.Limit < 0 || args.Limit > maxLimit {
			return protocol.NewToolResultErrorf("limit is %d; use 1 to %d", args.Limit, maxLimit), nil
		}
		result, err := run(args)
		if err != nil {
			return protocol.NewToolResultError(err.Error()), nil
		}
		return protocol.NewToolResultText(jsonline.Text(result)), nil
	}
}

func (b *toolbox) dir(args arguments) string { return locate.From(b.Dir, b.Workspace, args.Cwd) }

// workspace lets cwd choose the project only where the server stands in none that has rules: some clients start
// one server for all workspaces, and elsewhere a cd must not leave the project's rules behind.
func (b *toolbox) workspace(args arguments) string {
	if b.Workspace != "" {
		return b.Workspace
	}
	if asked := b.dir(args); !b.governed(b.Dir) || b.governed(asked) {
		return asked
	}
	return b.Dir
}

func (b *toolbox) governed(dir string) bool {
	project := b.Dirs.Project(dir)
	return project != "" && locate.HasData(project)
}

func (b *toolbox) project(args arguments) string { return b.Dirs.Project(b.workspace(args)) }

func (b *toolbox) evaluate(args arguments) (any, error) {
	return hook.ResultOf(b.gate.Decide(hook.Request{
		Door: "mcp", Client: b.Client, Tool: args.Tool, Input: args.Input, Explain: args.Explain,
		Cwd: b.dir(args), Workspace: b.workspace(args),
	})), nil
}

func (b *toolbox) listRules(args arguments) (any, error) {
	listing, err := b.gate.Evaluator.List(b.Dirs.Home, b.project(args))
	if err != nil {
		return nil, fmt.Errorf("calls are denied until the user fixes this: %w", err)
	}
	found := slices.DeleteFunc(listing.Rules, func(rule rules.Summary) bool {
		return !strings.Contains(strings.ToLower(rule.ID+"\n"+rule.Condition+"\n"+rule.Message), strings.ToLower(args.Text))
	})
	listing.Rules = found[:min(len(found), cmp.Or(args.Limit, defaultRules))]
	return struct {
		engine.Listing
		Total int `json:"total"`
	}{listing, len(found)}, nil
}

func (b *toolbox) lint(args arguments) (any, error) {
	if args.Rules == "" {
		return engine.Lint(b.Dirs.Home, b.project(args)), nil
	}
	return engine.LintSource("draft.rules", []byte(args.Rules)), nil
}

func (b *toolbox) blocked(args arguments) (any, error) {
	return b.records(args, audit.Filter{Decisions: audit.Stopped(), NotRun: true})
}

func (b *toolbox) search(args arguments) (any, error) {
	decisions, err := audit.ParseVerdicts(args.Decision)
	if err != nil {
		return nil, err
	}
	return b.records(args, audit.Filter{Decisions: decisions, Text: args.Text, Tool: args.Tool, Rule: args.Rule})
}

// records shows one project only, so that work on others does not flow to this model unasked.
func (b *toolbox) records(args arguments, filter audit.Filter) (any, error) {
	var err error
	if filter.Since, err = audit.ParseTime(args.Since, time.Now()); err != nil {
		return nil, err
	}
	filter.Project = b.project(args)
	found := []audit.Record{}
	for record, err := range audit.Of(b.Dirs).Scan(filter) {
		if err != nil {
			return nil, err
		}
		if record.Project != filter.Project { // An empty filter picks all.
			continue
		}
		// What serves only to judge the call again would fill the model's context.
		record.Detail, record.Digest, record.Policy, record.SSG, record.User, record.Host = nil, "", "", "", "", ""
		if found = append(found, record); len(found) == cmp.Or(args.Limit, defaultRecords) {
			break
		}
	}
	return map[string]any{"project": filter.Project, "records": found}, nil
}
