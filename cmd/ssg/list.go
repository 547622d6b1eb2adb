package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/internal/display"
)

func newListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the rules in force, in the order in which they are tried",
		Long: `Show the rules in force here: the system's, the user's, the project's and self-protection, each in the
order in which they are tried, and the operations that tool catalogs gate.`,
		Args: cobra.NoArgs,
		RunE: runHere(func(cmd *cobra.Command, _ []string, where here) error {
			listing, err := new(engine.Evaluator).List(where.dirs.Home, where.project)
			if err != nil {
				return fmt.Errorf("%s\nCalls are denied until this is fixed; ssg lint shows every fault", display.Block(err.Error()))
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), listing)
			}
			return printListing(cmd.OutOrStdout(), listing, where)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each rule's condition and message")
	return cmd
}

func printListing(out io.Writer, listing engine.Listing, where here) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PRIORITY\tDECISION\tTARGET\tRULE\tSOURCE")
	row := func(rule rules.Summary, decision string) {
		var notes []string
		if rule.Level == string(engine.SelfProtection) || rule.Level == string(engine.SystemLevel) {
			notes = append(notes, rule.Level)
		}
		if rule.Pack != "" {
			notes = append(notes, "pack "+rule.Pack)
		}
		if rule.Written != "" {
			notes = append(notes, "written as "+rule.Written.Keyword()+", changed in config.json")
		}
		if slices.Contains(listing.Observing, engine.Level(rule.Level)) {
			notes = append(notes, "observing")
		}
		source := fmt.Sprintf("%s:%d", where.short(rule.File), rule.Line)
		if len(notes) > 0 {
			source += " (" + strings.Join(notes, "; ") + ")"
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", rule.Priority, decision, rule.Target, rule.ID, display.Line(source))
	}
	for _, rule := range listing.Rules {
		row(rule, rule.Verdict.Keyword())
	}
	for _, rule := range listing.Off {
		rule.Written = rule.Verdict
		row(rule, "off")
	}
	if len(listing.Operations) > 0 {
		fmt.Fprintln(table, "\nMCP TOOL\tGATE\tSOURCE")
	}
	for _, operation := range listing.Operations {
		fmt.Fprintf(table, "%s\t%s\t%s:%d\n",
			display.Line(operation.Tool), display.Line(operation.Requirement), display.Line(where.short(operation.File)), operation.Line)
	}
	return table.Flush()
}
