package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ssg/engine"
	"ssg/internal/display"
)

func newLintCommand() *cobra.Command {
	var asJSON, strict bool
	cmd := &cobra.Command{
		Use:   "lint [PATH]",
		Short: "Check rules and tool catalogs, and run the rules' examples",
		Long: `Check rule files and tool catalogs, and run every CATCHES and SPARES example.

PATH is a rule file, a catalog, a directory of either, or a project. Without it, lint checks
your own files and the current project's. The exit status is 1 if there is an error.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, where, err := lintAt(args)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), report)
			} else {
				printLintReport(cmd.OutOrStdout(), report, where)
			}
			if report.Errors > 0 || strict && report.Warnings > 0 {
				return exitCode(1)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on a warning too")
	return cmd
}

func lintAt(args []string) (engine.LintReport, here, error) {
	if len(args) > 0 {
		report, err := engine.LintPath(args[0])
		return report, here{}, err
	}
	where, err := locateHere()
	if err != nil {
		return engine.LintReport{}, where, err
	}
	return engine.Lint(where.dirs.Home, where.project), where, nil
}

func printLintReport(out io.Writer, report engine.LintReport, where here) {
	for _, problem := range report.Problems {
		level := "error"
		if problem.Warning {
			level = "warning"
		}
		if where.dir != "" {
			problem.File = where.short(problem.File)
		}
		fmt.Fprintln(out, display.Line(fmt.Sprintf("%s: %s: %s", problem.Position, level, problem.Message)))
	}
	if report.Files == 0 && len(report.Problems) == 0 {
		fmt.Fprintln(out, "There are no rule files or catalogs here. ssg list shows what is in force.")
		return
	}
	fmt.Fprintf(out, "%s, %s, %s: %s, %s.\n", counted(report.Files, "file"), counted(report.Rules, "rule"),
		counted(report.Examples, "example"), counted(report.Errors, "error"), counted(report.Warnings, "warning"))
}
