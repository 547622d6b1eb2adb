package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/internal/display"
	"ssg/internal/locate"
)

// auditOptions holds the flags that audit and blocked share.
type auditOptions struct {
	rangeFlags
	filter       audit.Filter
	decisions    []string
	until        string
	limit        int
	follow, json bool
	nothing      string // What to say when there is nothing to show.
}

func newAuditCommand() *cobra.Command {
	options := &auditOptions{nothing: "No recorded call matches."}
	cmd := &cobra.Command{
		Use:     "audit [TEXT]",
		Short:   "List the recorded calls, newest first",
		Example: "  ssg audit --since 2h --client claude-code\n  ssg audit 'git push' --project .\n  ssg audit --follow --json",
	}
	return options.attach(cmd, nil)
}

func newBlockedCommand() *cobra.Command {
	options := &auditOptions{nothing: "No blocked call matches.", filter: audit.Filter{NotRun: true}}
	cmd := &cobra.Command{
		Use:     "blocked [TEXT]",
		Short:   "List the calls that were stopped, and why",
		Example: "  ssg blocked --since 7d\n  ssg blocked --follow",
	}
	return options.attach(cmd, []string{string(rules.Block), string(rules.Force)})
}

func (o *auditOptions) attach(cmd *cobra.Command, decisions []string) *cobra.Command {
	flags := cmd.Flags()
	flags.StringSliceVar(&o.decisions, "decision", decisions, "only these decisions: allow, shadow, log, ask, force, block")
	flags.StringVar(&o.filter.Client, "client", "", "only calls from this client")
	flags.StringVar(&o.filter.Tool, "tool", "", "only calls of this tool")
	flags.StringVar(&o.filter.Rule, "rule", "", "only calls decided by the rule with this id")
	flags.StringVar(&o.filter.Text, "text", "", "only calls that mention this, in any case (the same as TEXT)")
	o.rangeFlags.attach(cmd)
	flags.StringVar(&o.until, "until", "", "only calls before this `time`")
	flags.IntVarP(&o.limit, "limit", "n", 50, "show at most this many; 0 shows all or, with --follow, only new ones")
	flags.BoolVarP(&o.follow, "follow", "f", false, "show the latest calls oldest first, then each new one")
	flags.BoolVar(&o.json, "json", false, "print one JSON record a line")
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dirs, err := locate.FromEnv(os.Getenv)
		if err != nil {
			return err
		}
		if err := o.complete(dirs, args); err != nil {
			return err
		}
		view, err := audit.Of(dirs).Open()
		if err != nil {
			return err
		}
		defer view.Close()
		out := &recordPrinter{out: bufio.NewWriter(cmd.OutOrStdout()), json: o.json, colour: useColour(cmd.OutOrStdout())}
		if o.follow {
			return o.tail(cmd, view, out)
		}
		return errors.Join(o.list(cmd, view, out), out.out.Flush())
	}
	return cmd
}

// complete fills in the parts of the filter that are given as text.
func (o *auditOptions) complete(dirs locate.Dirs, args []string) (err error) {
	if o.limit < 0 {
		return fmt.Errorf("--limit is %d; use 0 or more", o.limit)
	}
	if len(args) > 0 && o.filter.Text != "" {
		return errors.New("give the text once, either as an argument or with --text")
	}
	o.filter.Text += strings.Join(args, "")
	if o.filter.Decisions, err = audit.ParseVerdicts(o.decisions...); err != nil {
		return err
	}
	if o.filter.Until, err = audit.ParseTime(o.until, time.Now()); err != nil {
		return fmt.Errorf("--until: %w", err)
	}
	o.filter.Since, o.filter.Project, err = o.parse(dirs)
	return err
}

// rangeFlags narrow the past calls that a command reads.
type rangeFlags struct{ since, project string }

func (f *rangeFlags) attach(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.since, "since", "", "only calls from this `time` on: 30m, 2h, 7d, 2026-01-31, 2026-01-31T14:00")
	cmd.Flags().StringVar(&f.project, "project", "", "only calls in the project that holds this `directory`")
}

func (f *rangeFlags) parse(dirs locate.Dirs) (since time.Time, project string, err error) {
	if since, err = audit.ParseTime(f.since, time.Now()); err != nil {
		return since, "", fmt.Errorf("--since: %w", err)
	}
	if f.project == "" {
		return since, "", nil
	}
	dir, err := filepath.Abs(f.project)
	if project = dirs.Project(dir); project == "" && err == nil {
		err = fmt.Errorf("--project: %s is not in a project", dir)
	}
	return since, project, err
}

func (o *auditOptions) list(cmd *cobra.Command, view *audit.View, out *recordPrinter) error {
	shown := 0
	for record, err := range view.Scan(o.filter) {
		if err == nil {
			err = out.print(record)
		}
		if shown++; err != nil || shown == o.limit {
			return err
		}
	}
	if shown == 0 && !o.json {
		fmt.Fprintln(cmd.ErrOrStderr(), o.nothing)
	}
	return nil
}

func (o *auditOptions) tail(cmd *cobra.Command, view *audit.View, out *recordPrinter) error {
	latest, err := audit.First(view.Scan(o.filter), o.limit)
	for _, record := range slices.Backward(latest) {
		err = errors.Join(err, out.print(record))
	}
	if err := errors.Join(err, out.out.Flush()); err != nil {
		return err
	}
	o.filter.NotRun = false // Nobody has had the time to answer a new ask.
	for record, err := range view.Follow(cmd.Context()) {
		if err == nil && o.filter.Match(record) {
			err = errors.Join(out.print(record), out.out.Flush())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recordPrinter prints records as they come, so its columns have fixed widths.
type recordPrinter struct {
	out          *bufio.Writer
	json, colour bool
}

func (p *recordPrinter) print(r audit.Record) error {
	if p.json {
		_, err := p.out.Write(r.Line())
		return err
	}
	project := "-"
	if r.Project != "" {
		project = filepath.Base(r.Project)
	}
	text := fmt.Sprintf("%s  %s  %-11s  %-12s  %-8s  %s", p.paint("2", localTime(r.Time)),
		p.paint(verdictColour(r.Decision), fmt.Sprintf("%-6s", r.Decision)),
		display.Line(r.Sender()), display.Line(project), display.Line(r.Tool), display.Line(r.Subject()))
	ending := r.Ending()
	if r.NotRun() {
		ending += ", refused at the client's prompt or not finished yet"
	}
	if ending != "" {
		text += "  " + p.paint("2", "("+ending+")")
	}
	if r.RuleID != "" || r.Reason != "" {
		text += "\n    " + p.paint("2", strings.Trim(r.RuleID+": "+r.Reason, ": "))
	}
	if r.Decision.Stricter(rules.Log) {
		text += "  " + p.paint("2", "[id "+r.ID+"]")
	}
	_, err := io.WriteString(p.out, text+"\n")
	return err
}

func (p *recordPrinter) paint(colour, text string) string {
	if !p.colour {
		return display.Line(text)
	}
	return "\x1b[" + colour + "m" + display.Line(text) + "\x1b[0m"
}

func verdictColour(verdict rules.Verdict) string {
	switch {
	case verdict == rules.Allow:
		return "32"
	case verdict == rules.Ask:
		return "33"
	case verdict.Stops():
		return "31"
	}
	return "36"
}
