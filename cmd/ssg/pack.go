package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"ssg/internal/config"
	"ssg/internal/display"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources"
)

type packOptions struct {
	resources.PackRequest
	applyOptions
	yes bool
}

func newPackCommand() *cobra.Command {
	var o packOptions
	add := &cobra.Command{
		Use:   "add SOURCE",
		Short: "Copy the rules of a git URL or a directory, and pin them",
		Long: `Fetch rule files and catalogs with your own git, lint them, copy them to .sigmashake/packs/NAME, and declare
the pack in config.json with its commit and digest.`,
		Example: "  ssg pack add https://example.com/platform/agent-rules.git --ref v3 --path rules/cloud --name cloud",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.Source = args[0]
			return o.run(cmd, resources.Machine.AddPack)
		},
	}
	add.Flags().StringVar(&o.Ref, "ref", "", "the branch, tag or commit `REF` to take, and that update follows")
	add.Flags().StringVar(&o.Path, "path", "", "take only this `DIR` of the source, with its subfolders")
	add.Flags().StringVar(&o.Name, "name", "", "the pack's `NAME`, in place of the source's")
	update := &cobra.Command{
		Use: "update [NAME]", Short: "Move one pack, or all, to what the source holds now", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Name = strings.Join(args, ""); o.Name == "" && (len(args) > 0 || o.Ref != "") {
				return errors.New("name the pack that you mean")
			}
			return o.run(cmd, resources.Machine.UpdatePacks)
		},
	}
	update.Flags().StringVar(&o.Ref, "ref", "", "follow this `REF` from now on")
	remove := &cobra.Command{
		Use: "remove NAME", Short: "Remove a pack", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.Name = args[0]
			return o.run(cmd, resources.Machine.RemovePack)
		},
	}
	list := &cobra.Command{
		Use: "list", Short: "Show the packs of every level, and whether their copies are intact", Args: cobra.NoArgs,
		RunE: runHere(o.list),
	}
	cmd := &cobra.Command{
		Use: "pack", Short: "Share pinned sets of rules", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, verb := range []*cobra.Command{add, update, remove, list} {
		verb.Flags().StringVar((*string)(&o.Scope), "scope", "", "the `SCOPE` of the pack: project, user or system")
		verb.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
		verb.PreRunE = func(*cobra.Command, []string) error {
			return checkScope(o.Scope, config.ScopeProject, config.ScopeUser, config.ScopeSystem)
		}
		o.attach(verb)
		cmd.AddCommand(verb)
	}
	return cmd
}

func (o *packOptions) run(cmd *cobra.Command, declare func(resources.Machine, context.Context, resources.PackRequest) reconcile.Declare) error {
	run, err := o.start(cmd, o.Scope)
	if err != nil {
		return err
	}
	if o.Dir, err = os.Getwd(); err == nil {
		o.Dir, err = filepath.EvalSymlinks(o.Dir) // As the project's path is.
	}
	if err != nil {
		return err
	}
	var stop func()
	run.ctx, stop = interruptible(run.ctx) // So that a fetch is cleared away.
	defer stop()
	result, err := run.reconcile(declare(run.machine, run.ctx, o.PackRequest), func(proposed plan.Plan, _ reconcile.State) error {
		if run.canAsk() && !o.yes {
			return run.confirm(proposed, "Apply this plan?")
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !o.dryRun {
		result.Notices = append(result.Notices, run.machine.RulesNotices()...)
	}
	return run.show(result, "Every pack is as its source has it.")
}

func (o *packOptions) list(cmd *cobra.Command, _ []string, where here) error {
	out := cmd.OutOrStdout()
	machine, err := resources.ThisMachine(where.dirs, where.project)
	if err != nil {
		return err
	}
	packs, err := machine.Packs()
	if err != nil {
		return err
	}
	packs = slices.DeleteFunc(packs, func(pack resources.PackStatus) bool { return o.Scope != "" && pack.Scope != o.Scope })
	if o.json {
		return printJSON(out, map[string]any{"version": 1, "packs": packs})
	}
	if len(packs) == 0 {
		_, err := fmt.Fprintln(out, "No pack is declared here. ssg pack add SOURCE adds one.")
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSCOPE\tSTATE\tRULES\tCOMMIT\tREF\tPATH\tSOURCE")
	cell := func(text string) string { return cmp.Or(display.Line(text), "-") }
	for _, p := range packs {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%.12s\t%s\t%s\t%s\n", p.Name, p.Scope, p.State, p.Rules, cell(p.Commit), cell(p.Ref), cell(p.Path), cell(p.Source))
	}
	return table.Flush()
}
