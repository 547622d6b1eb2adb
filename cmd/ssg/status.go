package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"ssg/hook/approval"
	"ssg/hook/daemon"
	"ssg/internal/checkpoint"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/plan"
	"ssg/resources"
)

func newStatusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is installed, and what is wrong with it",
		Long:  "Show the clients, layers and rules of this project, from the files alone. ssg doctor also runs them.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			machine, status, err := statusHere()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), status)
			}
			return printStatus(cmd.OutOrStdout(), status, daemonState(machine.Dirs))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the status as JSON")
	return cmd
}

func statusReport(dirs locate.Dirs, project string) (resources.Status, error) {
	machine, err := resources.ThisMachine(dirs, project)
	if err != nil {
		return resources.Status{}, err
	}
	return statusOf(machine), nil
}

func statusOf(machine resources.Machine) resources.Status {
	status := machine.Status()
	_, err := daemon.Status(machine.Dirs)
	status.Daemon, status.Dashboard = err == nil, approval.Running(machine.Dirs.DashboardSocket())
	return status
}

func statusHere() (resources.Machine, resources.Status, error) {
	where, machine, err := machineHere()
	if err != nil {
		return machine, resources.Status{}, err
	}
	status := statusOf(machine)
	status.NoteStartDir(where.dir)
	return machine, status, nil
}

func printStatus(out io.Writer, status resources.Status, daemon string) error {
	running := map[bool]string{true: "running", false: "not running"}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Project\t%s\n", cmp.Or(display.Line(status.Project), "none"))
	fmt.Fprintf(table, "Rules\t%d in force", status.Rules)
	for _, level := range status.Observing {
		fmt.Fprintf(table, "; the %s level is only observing", level)
	}
	if fmt.Fprintln(table); status.System != nil {
		fmt.Fprintf(table, "System\t%s\n", status.System)
	}
	for _, client := range status.Clients {
		fmt.Fprintf(table, "%s\t%s (%s scope)", client.Name, client.State, client.Scope)
		if client.State == resources.Installed && client.Detail != "" {
			fmt.Fprint(table, "; ", client.Detail)
		}
		fmt.Fprintln(table)
	}
	var layers []string
	for _, layer := range status.Layers {
		if layer.State != resources.NotInstalled {
			layers = append(layers, strings.TrimSuffix(layer.Name+" "+layer.State, " "+resources.Installed))
		}
	}
	fmt.Fprintf(table, "Layers\t%s\n", cmp.Or(strings.Join(layers, ", "), "none"))
	printCheckpoints(table, status.Undo)
	fmt.Fprintf(table, "Daemon\t%s\nDashboard\t%s\n", daemon, running[status.Dashboard])
	if err := table.Flush(); err != nil {
		return err
	}
	if len(status.Findings) > 0 {
		fmt.Fprint(out, "\n", plan.Plan{Notices: status.Findings}.NoticeText())
	}
	return nil
}

// printCheckpoints adds the store's rows to the table of ssg status.
func printCheckpoints(table io.Writer, store checkpoint.Summary) {
	off, oldest := "", "no checkpoint yet"
	if !store.Oldest.IsZero() {
		oldest = "the oldest checkpoint is from " + localTime(store.Oldest)
	}
	if !store.Enabled {
		off = "off; "
	}
	fmt.Fprintf(table, "Undo\t%s%s of %s used; %s\n", off, display.Bytes(store.Bytes), display.Bytes(store.MaxBytes), oldest)
	const shown = 5
	for _, file := range store.TooLarge[:min(shown, len(store.TooLarge))] {
		fmt.Fprintf(table, "\ttoo large to save: %s (%s)\n", display.Line(string(file.Path)), display.Bytes(file.Bytes))
	}
	if more := len(store.TooLarge) - shown; more > 0 {
		fmt.Fprintf(table, "\tand %d more, which --json lists\n", more)
	}
}
