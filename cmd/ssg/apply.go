package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/internal/config"
	"ssg/internal/display"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources"
)

// applyOptions are the flags that the commands with a plan share.
type applyOptions struct {
	dryRun, json bool
}

func (o *applyOptions) attach(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "show the plan and write nothing")
	cmd.Flags().BoolVar(&o.json, "json", false, "print the plan as JSON")
}

// checkClientFlag refuses an empty --client, such as an unset variable gives: it would widen the command.
func checkClientFlag(cmd *cobra.Command, names []string) error {
	if cmd.Flags().Changed("client") && len(names) == 0 {
		return errors.New("--client is empty; name a client, or leave the flag out")
	}
	return nil
}

// applyRun is one init or uninstall, as the user sees it.
type applyRun struct {
	applyOptions
	console
	machine resources.Machine
	ctx     context.Context
}

// machineHere describes this machine and the project that init would work on.
func machineHere() (here, resources.Machine, error) {
	where, err := locateHere()
	if err != nil {
		return where, resources.Machine{}, err
	}
	machine, err := resources.ThisMachine(where.dirs, where.dirs.InstallRoot(where.dir))
	return where, machine, err
}

// checkScope refuses a --scope that a command does not take.
func checkScope(scope config.Scope, known ...config.Scope) error {
	if scope != "" && !slices.Contains(known, scope) {
		return fmt.Errorf("unknown scope %q; use %s", scope, strings.ReplaceAll(strings.Trim(fmt.Sprint(known), "[]"), " ", " or "))
	}
	return nil
}

func (o *applyOptions) start(cmd *cobra.Command, scope config.Scope) (*applyRun, error) {
	_, machine, err := machineHere()
	if scope == config.ScopeSystem {
		machine.System, machine.Project = true, ""
		if !o.dryRun && os.Geteuid() > 0 {
			err = errors.New("only an administrator can change the system level; run this with sudo, or look with --dry-run")
		}
	}
	return &applyRun{*o, consoleOf(cmd), machine, cmd.Context()}, err
}

func (r *applyRun) reconcile(declare reconcile.Declare, approve reconcile.Approve) (plan.Plan, error) {
	reconciler := r.machine.Reconciler()
	if r.dryRun {
		return reconciler.Plan(declare)
	}
	reconciler.Waiting = r.sayWaiting
	var stop func()
	r.ctx, stop = interruptible(r.ctx)
	defer stop()
	return reconciler.Apply(r.ctx, declare, approve)
}

// confirm shows a plan and waits for a yes.
func (r *applyRun) confirm(proposed plan.Plan, question string) error {
	printPlan(r.err, proposed)
	if r.agrees(r.ctx, proposed.NoticeText()+"\n"+question) {
		return nil
	}
	return errors.New("nothing was written")
}

func (r *applyRun) show(result plan.Plan, noChanges string) error {
	if r.json {
		return printJSON(r.out, result.Report(!r.dryRun))
	}
	switch counts := result.Counts(); {
	case len(result.Pending()) == 0:
		fmt.Fprintf(r.out, "%sNo changes. %s\n", heading(result.Project), noChanges)
	case r.dryRun:
		printPlan(r.out, result)
	default:
		fmt.Fprintf(r.out, "%s%s\nDone: %d added, %d changed, %d removed.\n",
			heading(result.Project), result.Text(plan.Style{Colour: useColour(r.out)}), counts.Create, counts.Update, counts.Delete)
	}
	if notices := result.NoticeText(); notices != "" {
		fmt.Fprint(r.err, "\n", notices)
	}
	return nil
}

func printPlan(out io.Writer, proposed plan.Plan) {
	counts := proposed.Counts()
	fmt.Fprintf(out, "%s%s\nPlan: %d to add, %d to change, %d to remove.\n",
		heading(proposed.Project), proposed.Text(plan.Style{Colour: useColour(out), Diffs: true}), counts.Create, counts.Update, counts.Delete)
}

func heading(project string) string {
	if project == "" {
		return ""
	}
	return "Project: " + display.Line(project) + "\n\n"
}
