package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ssg/hook"
	"ssg/hook/audit"
	"ssg/internal/checkpoint"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/internal/undo"
	"ssg/internal/undo/restore"
	"ssg/reconcile"
)

// undoRun is one ssg undo, as the user sees it.
type undoRun struct {
	applyOptions
	request                             undo.Request
	since                               string
	list, diff, yes, purge, allProjects bool

	console
	where   here
	project checkpoint.Project
}

func newUndoCommand() *cobra.Command {
	var r undoRun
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
		RunE: runHere(r.run),
	}
	r.attach(cmd)
	flags := cmd.Flags()
	flags.StringVar(&r.since, "since", "", "that call and all after it: a call's id, an age such as 20m, or a `TIME`")
	flags.StringVar(&r.request.Conversation, "conversation", "", "the calls of the conversation with this `ID`")
	flags.BoolVar(&r.list, "list", false, "list the calls that changed files, the latest first")
	flags.BoolVar(&r.diff, "diff", false, "show how each file would change")
	flags.BoolVarP(&r.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&r.request.Force, "force", false, "also take back the files that are in conflict")
	flags.BoolVar(&r.purge, "purge", false, "delete this project's checkpoints for good")
	flags.BoolVar(&r.allProjects, "all-projects", false, "with --purge: those of all projects")
	return cmd
}

// checkpointsOf finds the checkpoints that a user means who stands there.
func checkpointsOf(where here) checkpoint.Project {
	return checkpoint.Load(where.dirs, where.project).Nearest(where.project, where.dir)
}

func (r *undoRun) run(cmd *cobra.Command, args []string, where here) error {
	r.console, r.where, r.project = consoleOf(cmd), where, checkpointsOf(where)
	if err := r.parse(cmd, args); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	switch {
	case r.purge:
		return r.purgeCheckpoints(ctx)
	case r.list || r.dryRun:
		return r.preview(ctx)
	}
	return r.apply(ctx)
}

func (r *undoRun) parse(cmd *cobra.Command, args []string) error {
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
			path = r.where.dir + string(filepath.Separator) + path
		}
		r.request.Paths = append(r.request.Paths, checkpoint.Places(path)...)
	}
	r.request.ID = strings.Join(ids, " ")
	// An unset variable would otherwise choose another call.
	empty := len(ids) == 1 && ids[0] == "" || cmd.Flags().Changed("since") && r.since == "" || cmd.Flags().Changed("conversation") && r.request.Conversation == ""
	chooses := r.since != "" || r.request.Conversation != ""
	switch {
	case empty:
		return errors.New("an id or a time is empty; give one, or leave it out")
	case len(ids) > 1 || strings.Trim(r.request.ID, "0123456789abcdef") != "":
		return fmt.Errorf("%q is not a call's id; ssg undo --list shows those, and paths go after --", r.request.ID)
	case len(ids) > 0 && chooses:
		return errors.New("give an id, or --since and --conversation, but not both")
	case r.purge && (len(args) > 0 || chooses || r.list || r.diff):
		return errors.New("--purge deletes all of the project's checkpoints; it takes no call, path, --list or --diff")
	case r.allProjects && !r.purge:
		return errors.New("--all-projects goes only with --purge")
	}
	return nil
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

func undoReconciler(dirs locate.Dirs, user console) reconcile.Reconciler {
	return reconcile.Reconciler{Home: dirs.Home, DataDir: dirs.Data(), Disk: reconcile.RealDisk{}, Waiting: user.sayWaiting}
}

func (r *undoRun) preview(ctx context.Context) error {
	history, err := undo.Load(ctx, r.project)
	if err != nil {
		return err
	}
	if r.list {
		return r.printList(ctx, history)
	}
	plan, err := r.plan(ctx, history)
	if err != nil {
		return err
	}
	if undoReconciler(r.where.dirs, r.console).Interrupted() {
		plan.Notes = append(plan.Notes, "Another run is under way, or was interrupted. An undo first finishes that one or takes it back, so its plan may differ.")
	}
	return r.print(plan.Report(), false)
}

func (r *undoRun) apply(ctx context.Context) error {
	asked, progress := false, progressLine{out: r.err}
	plan, id, err := restore.Undo{
		Reconciler: undoReconciler(r.where.dirs, r.console), Project: r.project, Progress: progress.update,
		Plan: func(history *undo.History) (*undo.Plan, error) {
			plan, err := r.plan(ctx, history)
			if err == nil && !r.yes && !r.canAsk() && len(plan.Calls) > 0 {
				err = errors.Join(r.print(plan.Report(), false), errNeedsYes)
			}
			return plan, err
		},
		Approve: func(plan *undo.Plan) error {
			if asked = !r.yes; asked {
				r.printText(r.err, plan.Report(), false)
			}
			return r.ask(ctx, "Take this back? What it replaces is saved first, so the undo can be undone.")
		},
	}.Run(ctx)
	if progress.end(); err != nil {
		return err
	}
	report := plan.Report()
	report.Applied, report.ID = true, id
	if err = r.print(report, asked); err == nil && !plan.Complete() {
		return exitCode(1)
	}
	return err
}

var errNeedsYes = errors.New("nothing was changed: there is no terminal to ask on, so add --yes")

func (r *undoRun) ask(ctx context.Context, question string) error {
	switch {
	case r.yes:
	case !r.canAsk():
		return errNeedsYes
	case !r.agrees(ctx, "\n"+question):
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
		err := undoReconciler(r.where.dirs, r.console).Replace(ctx, func(string) (_ []reconcile.Replacement, err error) {
			err = r.ask(ctx, "Delete the checkpoints of "+whose+"? No earlier call can be undone after that.")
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
