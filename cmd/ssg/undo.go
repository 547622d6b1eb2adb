package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"ssg/hook"
	"ssg/hook/audit"
	"ssg/internal/checkpoint"
	"ssg/internal/display"
	"ssg/internal/undo"
	"ssg/internal/undo/restore"
	"ssg/reconcile"
)

type undoOptions struct {
	applyOptions
	request                             undo.Request
	since                               string
	list, diff, yes, purge, allProjects bool
}

func newUndoCommand() *cobra.Command {
	var o undoOptions
	cmd := &cobra.Command{
		Use:   "undo [ID] [-- PATH...]",
		Short: "Take back what an agent's call did to files",
		Long: `Take back what the latest call in this project did to files; run again, the call before that.
ID names a call by its audit id or a prefix. The id of an undo takes that undo back.

Undo shows its plan and asks. It leaves alone a file that has changed again since, and then exits with status 1.
It first saves all that it replaces or removes, so it can itself be undone. It never moves a branch, HEAD or the index.`,
		Example: `  ssg undo
  ssg undo --list
  ssg undo 3f9a --diff
  ssg undo --since 20m
  ssg undo -- notes/plan.md`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			where, err := locateHere()
			if err == nil {
				err = o.parse(cmd, args, where)
			}
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			run := undoRun{o, where, checkpoint.Load(where.dirs, where.project).Nearest(where.project, where.dir), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()}
			switch {
			case o.purge:
				return run.purgeCheckpoints(ctx)
			case o.list || o.dryRun:
				return run.preview(ctx)
			}
			return run.apply(ctx)
		},
	}
	o.attach(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.since, "since", "", "that call and all after it: a call's id, an age such as 20m, or a `TIME`")
	flags.StringVar(&o.request.Conversation, "conversation", "", "the calls of the conversation with this `ID`")
	flags.BoolVar(&o.list, "list", false, "list the calls that changed files, the latest first")
	flags.BoolVar(&o.diff, "diff", false, "show how each file would change")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.request.Force, "force", false, "also take back the files that are in conflict")
	flags.BoolVar(&o.purge, "purge", false, "delete this project's checkpoints for good")
	flags.BoolVar(&o.allProjects, "all-projects", false, "with --purge: those of all projects")
	return cmd
}

func (o *undoOptions) parse(cmd *cobra.Command, args []string, where here) error {
	ids, paths := args, []string(nil)
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		if ids, paths = args[:dash], args[dash:]; len(paths) == 0 {
			return errors.New("no path follows --; name one, or leave it out")
		}
	}
	for _, path := range paths {
		if path == "" {
			return errors.New("a path is empty")
		} else if !filepath.IsAbs(path) {
			path = where.dir + string(filepath.Separator) + path
		}
		o.request.Paths = append(o.request.Paths, checkpoint.Places(path)...)
	}
	o.request.ID = strings.Join(ids, " ")
	// An unset variable would otherwise choose another call.
	empty := len(ids) == 1 && ids[0] == "" || cmd.Flags().Changed("since") && o.since == "" || cmd.Flags().Changed("conversation") && o.request.Conversation == ""
	chooses := o.since != "" || o.request.Conversation != ""
	switch {
	case empty:
		return errors.New("an id or a time is empty; give one, or leave it out")
	case len(ids) > 1 || strings.Trim(o.request.ID, "0123456789abcdef") != "":
		return fmt.Errorf("%q is not a call's id; ssg undo --list shows those, and paths go after --", o.request.ID)
	case len(ids) > 0 && chooses:
		return errors.New("give an id, or --since and --conversation, but not both")
	case o.purge && (len(args) > 0 || chooses || o.list || o.diff):
		return errors.New("--purge deletes all of the project's checkpoints; it takes no call, path, --list or --diff")
	case o.allProjects && !o.purge:
		return errors.New("--all-projects goes only with --purge")
	}
	return nil
}

// undoRun is one ssg undo, as the user sees it.
type undoRun struct {
	undoOptions
	where    here
	project  checkpoint.Project
	in       io.Reader
	out, err io.Writer
}

// resolve completes the request with the time of --since.
func (r *undoRun) resolve(history *undo.History) (undo.Request, error) {
	request := r.request
	if r.since == "" {
		return request, nil
	}
	moment, timeErr := audit.ParseTime(r.since, time.Now())
	call, err := history.Find(r.since)
	switch {
	case timeErr == nil && (err != nil || len(r.since) < 4): // "2d" could start an id too.
		request.Since, err = moment, nil
	case err == nil:
		request.Since = call.Time
	case strings.Trim(r.since, "0123456789abcdef") != "":
		err = timeErr
	case errors.Is(err, undo.ErrNoCall): // A call that changed nothing is only in the audit log.
		var found []audit.Record
		for record, readErr := range audit.Of(r.where.dirs).Scan(audit.Filter{Text: r.since, Project: r.where.project}) {
			if readErr == nil && strings.HasPrefix(record.ID, r.since) {
				found = append(found, record)
			}
		}
		if len(found) == 1 {
			request.Since, err = found[0].Time, nil
		}
	}
	return request, err
}

func (r *undoRun) plan(ctx context.Context, history *undo.History) (*undo.Plan, error) {
	request, err := r.resolve(history)
	if err != nil {
		return nil, err
	}
	plan, err := history.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	if len(plan.Calls) == 0 && len(request.Paths) > 0 {
		return nil, errors.New("no call has a change of that path left to take back; ssg undo --list shows the calls")
	}
	if r.diff {
		gate := &hook.Gate{Dirs: r.where.dirs}
		plan.AddDiffs(ctx, func(path string) bool { return gate.MayRead(r.project.Root, path) })
	}
	return plan, ctx.Err()
}

func (r *undoRun) reconciler() reconcile.Reconciler {
	return reconcile.Reconciler{
		Home: r.where.dirs.Home, DataDir: r.where.dirs.Data(), Disk: reconcile.RealDisk{},
		Waiting: func() { fmt.Fprintln(r.err, "Waiting for another ssg to finish...") },
	}
}

func (r *undoRun) preview(ctx context.Context) error {
	history, err := undo.Load(ctx, r.project)
	if err != nil {
		return err
	}
	if r.list {
		request, err := r.resolve(history)
		if err != nil {
			return err
		}
		entries, err := history.List(ctx, request)
		if err != nil {
			return err
		}
		return r.printList(entries)
	}
	plan, err := r.plan(ctx, history)
	if err != nil {
		return err
	}
	if r.reconciler().Interrupted() {
		plan.Notes = append(plan.Notes, "Another run is under way, or was interrupted. An undo first finishes that one or takes it back, so its plan may differ.")
	}
	return r.print(r.out, plan.Report())
}

func (r *undoRun) apply(ctx context.Context) error {
	asked, progress := false, progressLine{out: r.err}
	plan, id, err := restore.Undo{
		Reconciler: r.reconciler(), Project: r.project, Progress: progress.update,
		Plan: func(history *undo.History) (*undo.Plan, error) {
			plan, err := r.plan(ctx, history)
			if err == nil && !r.yes && !r.canAsk() && len(plan.Calls) > 0 {
				err = errors.Join(r.print(r.out, plan.Report()), errNeedsYes)
			}
			return plan, err
		},
		Approve: func(plan *undo.Plan) error {
			if asked = !r.yes; !asked {
				return nil
			}
			r.printText(r.err, plan.Report(), false)
			return r.ask(ctx, "Take this back? What it replaces is saved first, so the undo can be undone.")
		},
	}.Run(ctx)
	if progress.end(); err != nil {
		return err
	}
	report := plan.Report()
	if report.Applied, report.ID = true, id; r.json {
		err = printJSON(r.out, report)
	} else {
		r.printText(r.out, report, asked)
	}
	if err == nil && !plan.Complete() {
		return exitCode(1)
	}
	return err
}

var errNeedsYes = errors.New("nothing was changed: there is no terminal to ask on, so add --yes")

func (r *undoRun) canAsk() bool { return isTerminal(r.in) && isTerminal(r.err) }

func (r *undoRun) ask(ctx context.Context, question string) error {
	fmt.Fprintf(r.err, "\n%s [y/N] ", question)
	if !saysYes(ctx, r.in) {
		return errors.New("nothing was changed")
	}
	return nil
}

func (r *undoRun) purgeCheckpoints(ctx context.Context) error {
	projects, whose := []checkpoint.Project{r.project}, display.Line(r.project.Root)
	if r.allProjects {
		projects, whose = append(projects, r.project.Others()...), "all projects"
	}
	before := r.project.Summary().Bytes
	if !r.dryRun {
		err := r.reconciler().Replace(ctx, func(string) (_ []reconcile.Replacement, err error) {
			if !r.yes && !r.canAsk() {
				return nil, errNeedsYes
			} else if !r.yes {
				err = r.ask(ctx, "Delete the checkpoints of "+whose+"? No earlier call can be undone after that.")
			}
			for i := 0; i < len(projects) && err == nil; i++ {
				err = projects[i].Purge(ctx)
			}
			return nil, err
		}, func(err error) error { return err })
		if err != nil {
			return err
		}
	}
	freed := max(0, before-r.project.Summary().Bytes)
	switch {
	case r.json:
		return printJSON(r.out, map[string]any{"version": 1, "applied": !r.dryRun, "project": r.project.Root, "all_projects": r.allProjects, "freed_bytes": freed})
	case r.dryRun:
		fmt.Fprintf(r.out, "Plan: delete the checkpoints of %s.\n", whose)
	default:
		fmt.Fprintf(r.out, "Deleted the checkpoints of %s, which freed %s.\n", whose, display.Bytes(freed))
	}
	return nil
}
