package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/spf13/cobra"

	"ssg/hook"
	"ssg/hook/audit"
	"ssg/hook/daemon"
	"ssg/hook/dashboard"
	"ssg/internal/checkpoint"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/internal/undo"
	"ssg/internal/undo/restore"
	"ssg/plan"
	"ssg/resources"
)

func newServeCommand() *cobra.Command {
	var port int
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Start the dashboard, to approve calls, follow conversations and take them back",
		Long: `Start the dashboard on 127.0.0.1 and print its address. It serves all projects, and also runs the
daemon if none runs. The address holds a token that approves calls: keep it from the agent.`,
		Args: cobra.NoArgs,
		RunE: runHere(func(cmd *cobra.Command, _ []string, where here) error {
			if port < 0 || port > math.MaxUint16 {
				return fmt.Errorf("--port is %d; use a number from 0 to %d", port, math.MaxUint16)
			}
			return serve(cmd, where, port)
		}),
	}
	cmd.Flags().IntVar(&port, "port", dashboard.DefaultPort, "the port to listen on; 0 picks a free one")
	return cmd
}

func serve(cmd *cobra.Command, where here, port int) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, release := interruptible(cmd.Context())
	defer release()
	gate := &hook.Gate{Dirs: where.dirs}
	return dashboard.Run(ctx, dashboard.Options{
		Gate: gate, Project: where.project, Port: port,
		Health:    func(project string) (dashboard.Health, error) { return health(where.dirs, project) },
		Installed: func() []string { return resources.Machine{Dirs: where.dirs}.Projects() },
		Undo: func(ctx context.Context, project checkpoint.Project, plan func(*undo.History) (*undo.Plan, error)) (*undo.Plan, string, error) {
			approve := func(*undo.Plan) error { return nil } // The dashboard's plan is the one that the person has seen.
			return restore.Undo{Reconciler: undoReconciler(where.dirs, consoleOf(cmd)), Project: project, Plan: plan, Approve: approve}.Run(ctx)
		},
		Ready: func(address string) {
			started, announce := context.WithCancel(ctx)
			background.Go(func() {
				defer announce()
				err := daemon.Run(ctx, where.dirs, gate.Answer, func(daemon.Info) { announce() })
				if err != nil && !errors.Is(err, daemon.ErrRunning) {
					fmt.Fprintln(cmd.ErrOrStderr(), "Hooks will work without the daemon:", err)
				}
			})
			<-started.Done()
			fmt.Fprintln(cmd.OutOrStdout(), "The dashboard is at", address)
			fmt.Fprintln(cmd.ErrOrStderr(), "Keep it open to approve calls. Press Ctrl-C to stop.")
		},
		Waiting: func(record audit.Record) {
			fmt.Fprintf(cmd.ErrOrStderr(), "\a%s waits for approval: %.200s\n",
				display.Line(record.Sender()), display.Line(audit.Redact(record.Subject())))
		},
	})
}

func health(dirs locate.Dirs, project string) (dashboard.Health, error) {
	status, err := statusReport(dirs, project)
	var report dashboard.Health
	for _, client := range status.Clients {
		report.Clients = append(report.Clients, componentOf(client))
	}
	for _, layer := range status.Layers {
		if layer.Name += " layer"; layer.State != resources.Broken {
			layer.Detail = ""
		}
		report.Layers = append(report.Layers, componentOf(layer))
	}
	for _, finding := range status.Findings {
		switch text := finding.Text + ". " + finding.Fix; finding.Level {
		case plan.Failure:
			report.Problems = append(report.Problems, text)
		case plan.Warning:
			report.Warnings = append(report.Warnings, text)
		}
	}
	return report, errors.Join(err, audit.Of(dirs).Check())
}

func componentOf(c resources.Component) dashboard.Component {
	return dashboard.Component{
		Name: c.Name, State: c.State, Detail: c.Detail,
		Installed: c.State == resources.Installed, Broken: c.State == resources.Broken,
	}
}
