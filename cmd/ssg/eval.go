package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/engine"
	"ssg/hook"
	"ssg/internal/display"
)

func newEvalCommand() *cobra.Command {
	var options hook.Request
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Decide one tool call, given as JSON on standard input",
		Long: `Decide one tool call. Standard input holds {"tool": ..., "input": {...}} and optionally "cwd".
The output is one JSON object that starts with decision, rule_id, reason and duration_ms.
Bad input is a block, and the exit status is 0 whenever a decision was printed.

SSG_CLIENT picks the tool table. With --explain or --rules the call is a trial and is not recorded.`,
		Example: `  echo '{"tool":"Bash","input":{"command":"git status"}}' | ssg eval --explain`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			decision := processOf(cmd).Eval(cmd.Context(), options)
			if options.Explain && !asJSON {
				_, err := io.WriteString(cmd.OutOrStdout(), explanation(decision))
				return err
			}
			return printJSON(cmd.OutOrStdout(), hook.ResultOf(decision))
		},
	}
	cmd.Flags().BoolVar(&options.Explain, "explain", false, "show each action of the call and the rule that decided it")
	cmd.Flags().BoolVar(&asJSON, "json", false, "with --explain: print JSON, with the actions as a list")
	cmd.Flags().StringVar(&options.RulesDir, "rules", "", "use only the rules in `DIR`")
	return cmd
}

func processOf(cmd *cobra.Command) hook.Process {
	return hook.Process{Stdin: cmd.InOrStdin(), Getenv: os.Getenv}
}

func explanation(d engine.Decision) string {
	var out strings.Builder
	row := func(indent, label, text string) {
		if text != "" {
			fmt.Fprintf(&out, "%s%-9s %s\n", indent, label, display.Line(text))
		}
	}
	rule := func(id, source string) string {
		if id == "" || source == "" {
			return id
		}
		return id + " (" + source + ")"
	}
	row("", "decision", string(d.Verdict))
	row("", "rule", cmp.Or(rule(d.RuleID, d.Source), "none matched"))
	row("", "reason", d.Reason)
	row("", "prompt", d.Prompt)
	row("", "instead", d.Substitute)
	row("", "rewrite", d.Rewritten)
	row("", "context", strings.Join(d.Context, " "))
	for i, step := range d.Steps {
		fmt.Fprintf(&out, "\n%d. %s: %s\n", i+1, cmp.Or(string(step.Target), "unknown tool"), step.Verdict)
		const indent = "   "
		row(indent, "command", step.Command)
		row(indent, "path", step.Path)
		row(indent, "effect", step.Effect)
		row(indent, "place", step.Place)
		for _, field := range slices.Sorted(maps.Keys(step.Facts)) {
			row(indent, field, step.Facts[field])
		}
		row(indent, "rule", rule(step.RuleID, step.Source))
		for _, test := range step.Tests {
			row(indent, "matched", test)
		}
		for _, allow := range step.Overruled {
			row(indent, "overruled", allow)
		}
	}
	return out.String()
}
