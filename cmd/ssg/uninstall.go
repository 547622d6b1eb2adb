package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/hook/approval"
	"ssg/hook/audit"
	"ssg/hook/daemon"
	"ssg/internal/config"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources"
)

type uninstallOptions struct {
	resources.Removal
	applyOptions
	scope config.Scope
	yes   bool
}

func newUninstallCommand() *cobra.Command {
	var o uninstallOptions
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the guard, and give back the files as they were",
		Long: `Without --client this is the factory reset: it removes ssg from this project and from the user's
scopes, stops the daemon and deletes its data in ~/.sigmashake. What you wrote stays, and so does what
other projects still need.`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.Clients, "client", nil, "remove only these `CLIENTS`")
	flags.BoolVar(&o.KeepData, "keep-data", false, "keep the audit log, the checkpoints and the state in ~/.sigmashake")
	flags.BoolVar(&o.AllProjects, "all-projects", false, "also clean the other projects that use ssg, and delete their checkpoints")
	flags.StringVar((*string)(&o.scope), "scope", "", "with the `SCOPE` system, remove what an administrator set for every user, and nothing else")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	o.attach(cmd)
	return cmd
}

func (o *uninstallOptions) run(cmd *cobra.Command, _ []string) error {
	if err := errors.Join(checkClientFlag(cmd, o.Clients), checkScope(o.scope, config.ScopeSystem)); err != nil {
		return err
	}
	run, err := o.start(cmd, o.scope)
	if err != nil {
		return err
	}
	dirs := run.machine.Dirs
	if o.IsReset() && !run.machine.System {
		for record, err := range audit.Of(dirs).Scan(audit.Filter{}) { // A log that cannot be read keeps nobody from uninstalling.
			if err == nil && record.Project != "" && !slices.Contains(o.Callers, record.Project) {
				o.Callers = append(o.Callers, record.Project)
			}
		}
	}
	var notices []plan.Notice
	// The socket is in the data directory, so the daemon has to be asked before that goes.
	stopServers := func() {
		if run.machine.System {
			return
		}
		if _, err := daemon.Stop(dirs); err != nil {
			notices = append(notices, plan.Notice{Level: plan.Warning, Text: fmt.Sprint("the daemon did not stop: ", err)})
		}
		if approval.Running(dirs.DashboardSocket()) {
			notices = append(notices, plan.Notice{Level: plan.Note, Text: "ssg serve is still running; end it in its terminal"})
		}
	}
	result, err := run.reconcile(run.machine.Uninstall(o.Removal), func(proposed plan.Plan, _ reconcile.State) error {
		if run.canAsk() && !o.yes && len(proposed.Pending()) > 0 {
			if err := run.confirm(proposed, "Apply this plan?"); err != nil {
				return err
			}
		}
		if o.IsReset() {
			stopServers()
		}
		return nil
	})
	if err != nil {
		return err
	}
	if o.IsReset() && !o.dryRun && len(result.Pending()) == 0 {
		stopServers()
	}
	result.Notices = append(result.Notices, notices...)
	if err := run.show(result, "There is nothing to remove."); err != nil {
		return err
	}
	if len(result.Pending()) > 0 && !o.dryRun && !o.json {
		fmt.Fprintf(run.out, "\n%s\n", strings.Join(resources.StepsAfterRemoval(result), "\n"))
	}
	return nil
}
