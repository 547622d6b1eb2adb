package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"ssg/hook/audit"
	"ssg/internal/display"
	"ssg/plan"
	"ssg/resources"
)

func newDoctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Prove that the guard is on",
		Long: `Run each installed hook as its client would, with one call that must pass and one that must be denied,
try the rules with a few harmful calls, and look for what silently turns a guard off.
The probes are never executed and not recorded. A failure exits 1.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			machine, status, err := statusHere()
			if err != nil {
				return err
			}
			log := audit.Of(machine.Dirs)
			report := machine.Doctor(cmd.Context(), status, resources.AuditLog{Check: log.Check, IsSilent: func(client string, since time.Time) bool {
				calls, err := log.Latest(audit.Filter{Client: client, Project: status.Project, Since: since}, 1)
				return err == nil && len(calls) == 0
			}})
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), report)
			} else {
				printChecks(cmd.OutOrStdout(), report)
			}
			if err == nil && !report.Healthy {
				return exitCode(1)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the checks as JSON")
	return cmd
}

func printChecks(out io.Writer, report resources.Report) {
	fmt.Fprint(out, heading(report.Project))
	labels := map[plan.Level]string{plan.Passed: "ok", plan.Note: "note", plan.Warning: "warn", plan.Failure: "FAIL"}
	for _, check := range report.Checks {
		text := check.Text
		if check.Address != "" {
			text = check.Address + ": " + text
		}
		fmt.Fprintf(out, "  %-4s  %s\n", labels[check.Level], display.Line(text))
		if check.Fix != "" {
			fmt.Fprintf(out, "        Fix: %s\n", display.Line(check.Fix))
		}
	}
	fmt.Fprintf(out, "\n%d passed, %s, %s.\n", report.Count(plan.Passed),
		counted(report.Count(plan.Warning), "warning"), counted(report.Count(plan.Failure), "failure"))
}
