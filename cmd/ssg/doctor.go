package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ssg/hook/audit"
	"ssg/internal/display"
	"ssg/plan"
	"ssg/resources"
)

// recentCalls is how many records doctor searches for unknown tools.
const recentCalls = 10_000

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
			recent, _ := log.Latest(audit.Filter{Project: status.Project, Since: time.Now().AddDate(0, 0, -30)}, recentCalls) // Doctor has checked the log.
			if unknown := audit.UnknownTools(recent); len(unknown) > 0 {
				report.Checks = append(report.Checks, plan.Notice{
					Level: plan.Note, Address: "tools", Text: "these tools are not known to ssg, and were judged only by their shape: " + strings.Join(unknown, ", "),
					Fix: "Upgrade ssg, or write a rule on any for one that can do harm.",
				})
			}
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
