package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/hook"
	"ssg/hook/audit"
	"ssg/internal/display"
	"ssg/internal/jsonline"
)

type allowOptions struct {
	lasts, revoke           string
	always, yes, list, json bool

	where      here
	exceptions hook.Exceptions
}

func newAllowCommand() *cobra.Command {
	var o allowOptions
	cmd := &cobra.Command{
		Use:   "allow [ID]",
		Short: "Let a stopped call through: once, for a while, or for good",
		Long: `Show a stopped call and its rule, ask, and let exactly that call through once, in its project, within an hour.
Without an ID it is the latest that was stopped in this project. Then have the agent make the call again.
Run this in your own terminal: an agent's ssg allow is denied. It never lifts a system rule.`,
		Example: "  ssg allow\n  ssg allow 6f1c0a9be2d4473a --for 2h\n  ssg allow --always\n  ssg allow --list",
		Args:    cobra.MaximumNArgs(1),
		RunE: runHere(func(cmd *cobra.Command, args []string, where here) error {
			o.where, o.exceptions = where, exceptionsOf(where)
			revokes := cmd.Flags().Changed("revoke")
			switch {
			case (o.list || revokes) && len(args) > 0:
				return errors.New("--list and --revoke take no further argument")
			case o.json && !o.list:
				return errors.New("--json goes with --list")
			case slices.Contains(args, "") || revokes && o.revoke == "":
				return errors.New("the id is empty")
			case o.list:
				return o.showAll(cmd.OutOrStdout())
			case revokes:
				revoked, err := o.exceptions.Revoke(o.revoke, o.where.project)
				for _, what := range revoked {
					fmt.Fprintln(cmd.OutOrStdout(), "Revoked:", display.Line(what))
				}
				return err
			}
			return o.allow(cmd, cmp.Or(args...))
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.lasts, "for", "", "let the call through any number of times for this `DURATION`: 30m, 2h, 7d")
	flags.BoolVar(&o.always, "always", false, "save a narrow rule that lets the call through for good")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask; needed without a terminal")
	flags.BoolVar(&o.list, "list", false, "list the grants, and the rules saved for you and this project")
	flags.BoolVar(&o.json, "json", false, "with --list: print JSON")
	flags.StringVar(&o.revoke, "revoke", "", "take back the grant or saved rule with this `ID`")
	cmd.MarkFlagsMutuallyExclusive("for", "always", "list", "revoke")
	return cmd
}

func exceptionsOf(where here) hook.Exceptions { return (&hook.Gate{Dirs: where.dirs}).Exceptions() }

func (o *allowOptions) allow(cmd *cobra.Command, id string) error {
	lasts, isDuration := audit.ParseDuration(o.lasts)
	if cmd.Flags().Changed("for") && (!isDuration || lasts == 0) {
		return fmt.Errorf("--for is %q; use a time such as 30m, 2h or 7d", o.lasts)
	}
	stop, err := o.exceptions.Stop(id, o.where.project)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	showStop(out, stop)
	if err := o.exceptions.Check(stop); err != nil {
		return err
	}
	if o.always {
		return o.allowForGood(cmd, stop)
	}
	how := "once"
	if lasts > 0 {
		how = "for " + o.lasts
	}
	if err := o.confirm(cmd, "Let this call through "+how+"?"); err != nil {
		return err
	}
	grant, err := o.exceptions.Grant(stop, lasts)
	if err == nil {
		fmt.Fprintf(out, "Allowed %s, until %s. Have the agent make the same call again.\nTo take it back: ssg allow --revoke %s\n",
			how, localTime(grant.Expires), display.Line(grant.ID))
	}
	return err
}

func (o *allowOptions) allowForGood(cmd *cobra.Command, stop audit.Record) error {
	list, err := o.exceptions.Rules(stop)
	if err != nil {
		return fmt.Errorf("this call cannot be allowed for good: %w; without --always, ssg allow lets it through once", err)
	}
	out := cmd.OutOrStdout()
	for _, rule := range list {
		fmt.Fprintf(out, "In %s:\n\n%s\n\n", display.Line(o.where.short(rule.File)), display.Block(rule.Text))
	}
	if err := o.confirm(cmd, "Save this?"); err != nil {
		return err
	}
	if err := o.exceptions.Save(stop, list, false); err != nil {
		return err
	}
	fmt.Fprintln(out, "Saved. Have the agent make the same call again.")
	for _, rule := range list {
		fmt.Fprintln(out, "To take it back: ssg allow --revoke", rule.ID)
	}
	return nil
}

func (o *allowOptions) confirm(cmd *cobra.Command, question string) error {
	switch user := consoleOf(cmd); {
	case o.yes:
	case !user.canAsk():
		return errors.New("there is no terminal to ask in, so nothing was allowed; add --yes")
	case !user.agrees(cmd.Context(), question):
		return errors.New("nothing was allowed")
	}
	return nil
}

func showStop(out io.Writer, stop audit.Record) {
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(out, "%-10s %s\n", label, display.Line(text))
		}
	}
	row("call", stop.ID+", "+localTime(stop.Time)+", from "+stop.Sender())
	row("directory", cmp.Or(stop.Cwd, stop.Project))
	row("tool", stop.Tool)
	row("command", stop.Command)
	row("path", stop.Path)
	for _, file := range stop.Details().Files {
		if file.Delete {
			file.Target = "delete"
		}
		row("file", string(file.Target)+" "+file.Path)
	}
	if arguments := stop.Details().Arguments; stop.MCPTool != "" && len(arguments) > 0 {
		row("arguments", jsonline.Text(arguments))
	}
	row("decision", string(stop.Decision))
	row("rule", strings.Join(stop.Rules(), ", "))
	row("reason", stop.Reason)
	if stop.Cut {
		row("note", "Part of the call was cut from its record, so you do not see all of it here.")
	}
	fmt.Fprintln(out)
}

func (o *allowOptions) showAll(out io.Writer) error {
	grants, grantsErr := o.exceptions.Grants()
	saved, savedErr := o.exceptions.Saved(o.where.project)
	err := errors.Join(grantsErr, savedErr)
	if o.json {
		listing := map[string]any{"version": 1, "grants": append([]hook.Grant{}, grants...), "rules": append([]hook.SavedRule{}, saved...)}
		return errors.Join(err, printJSON(out, listing))
	}
	for _, grant := range grants {
		how := "until"
		if grant.Once {
			how = "once, until"
		}
		fmt.Fprintf(out, "%s  %s %s, in %s\n    %s\n", display.Line(grant.ID), how, localTime(grant.Expires),
			display.Line(cmp.Or(grant.Project, "no project")), display.Line(grant.Subject))
	}
	for _, rule := range saved {
		fmt.Fprintf(out, "%s  always, by %s\n    %s\n", rule.ID, display.Line(o.where.short(rule.File)), display.Line(rule.Condition))
	}
	if len(grants)+len(saved) == 0 && err == nil {
		fmt.Fprintln(out, "There are no grants and no saved rules.")
	}
	return err
}
