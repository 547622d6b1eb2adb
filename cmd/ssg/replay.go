package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"ssg/cmd/ssg/internal/replay"
	"ssg/engine"
	"ssg/internal/display"
	"ssg/internal/jsonline"
	"ssg/internal/locate"
)

// progressEvery is the number of calls between two progress lines.
const progressEvery = 5000

type replayOptions struct {
	rangeFlags
	rules, from string
	json        bool
}

func newReplayCommand() *cobra.Command {
	var o replayOptions
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Judge past calls again, to try rules before they apply",
		Long: `Judge the calls of the audit log, or of a client's own transcripts, by today's rules or by draft ones.
It lists the calls whose verdict would change, and counts the stops. It runs and records nothing, and needs no install.`,
		Example: "  ssg replay --from claude-code --since 30d\n  ssg replay --rules drafts --project .",
		Args:    cobra.NoArgs,
		RunE:    o.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&o.rules, "rules", "", "use the rules in `DIR` in place of yours and the projects'")
	o.attach(cmd)
	flags.StringVar(&o.from, "from", "", "read the transcripts of this `CLIENT`: claude-code, codex or gemini")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	return cmd
}

func (o *replayOptions) options() (options replay.Options, err error) {
	if options.Dirs, err = locate.FromEnv(os.Getenv); err != nil {
		return options, err
	}
	if options.Since, options.Project, err = o.parse(options.Dirs); err != nil {
		return options, err
	}
	if o.rules != "" {
		if options.RulesDir, err = filepath.Abs(o.rules); err != nil {
			return options, err
		}
	}
	if err := engine.Freeze(engine.Call{Dirs: options.Dirs, Project: options.Project, RulesDir: options.RulesDir}).Err; err != nil {
		return options, fmt.Errorf("the rules cannot be used:\n%s", display.Block(err.Error()))
	}
	return options, nil
}

func (o *replayOptions) run(cmd *cobra.Command, _ []string) error {
	options, err := o.options()
	if err != nil {
		return err
	}
	calls := replay.FromLog(options)
	if cmd.Flags().Changed("from") {
		if calls, err = replay.FromTranscripts(o.from, options); err != nil {
			return err
		}
	}
	// The changes go out as they come, since there may be more than fit in memory.
	out, notes, separator := bufio.NewWriter(cmd.OutOrStdout()), cmd.ErrOrStderr(), ""
	changed := func(c replay.Change) error { return printChange(out, c) }
	if o.json {
		fmt.Fprint(out, `{"version":1,"changed":[`)
		changed = func(c replay.Change) error {
			_, err := fmt.Fprint(out, separator, jsonline.Text(c))
			separator = ","
			return err
		}
	}
	summary, err := replay.Run(calls, options, changed, func(calls int) {
		switch {
		case calls%progressEvery != 0:
		case isTerminal(notes): // What comes next writes over it.
			out.Flush()
			fmt.Fprintf(notes, "Judged %d calls...\r", calls)
		case calls%(5*progressEvery) == 0:
			fmt.Fprintf(notes, "Judged %d calls...\n", calls)
		}
	})
	if err != nil {
		return err
	}
	if isTerminal(notes) && summary.Calls >= progressEvery {
		fmt.Fprint(notes, "\x1b[K")
	}
	if o.json {
		fmt.Fprintf(out, "],%s\n", jsonline.Text(summary)[1:])
	} else {
		printReplay(out, summary, o.from == "")
	}
	return out.Flush()
}

var doubtTexts = map[replay.Doubt]string{
	replay.CutText: "cut or redacted text", replay.NoContent: "content or arguments not stored", replay.NoDirectory: "no directory on record",
	replay.ProjectGone: "the project is gone", replay.BrokenRules: "broken rules, not judged", replay.UnknownRecord: "an unknown record, not judged",
}

func printChange(out io.Writer, c replay.Change) error {
	verdict := fmt.Sprintf("%-6s", c.Decision)
	if c.Was != "" {
		verdict = fmt.Sprintf("%-14s", c.Was+" -> "+c.Decision)
	}
	text := fmt.Sprintf("%s  %s  %-12s  %s", localTime(c.Time), verdict, filepath.Base(cmp.Or(c.Project, "-")), c.Call)
	if notes := strings.Trim(c.RuleID+"; "+doubtTexts[c.Doubt], "; "); notes != "" {
		text += "  (" + notes + ")"
	}
	_, err := fmt.Fprintln(out, display.Line(text))
	return err
}

func printReplay(out io.Writer, s replay.Summary, fromLog bool) {
	if s.Changes > 0 {
		fmt.Fprintln(out)
	}
	if len(s.Rules) > 0 {
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "CALLS\tDECISION\tRULE")
		for _, rule := range s.Rules {
			fmt.Fprintf(table, "%d\t%s\t%s\n", rule.Calls, rule.Decision, display.Line(rule.RuleID))
		}
		fmt.Fprintln(table)
		table.Flush()
	}
	fmt.Fprintf(out, "%s judged: %d stopped, which is %.1f in 1,000.", counted(s.Calls, "call"), s.Stops, s.StopsIn1000)
	if fromLog {
		fmt.Fprintf(out, " The verdict of %d would change.", s.Changes)
	}
	var doubts []string
	for _, doubt := range slices.Sorted(maps.Keys(s.Doubts)) {
		doubts = append(doubts, fmt.Sprintf("%s (%d)", doubtTexts[doubt], s.Doubts[doubt]))
	}
	fmt.Fprintf(out, "\n%d could not be judged faithfully%s.\n", s.Unfaithful, strings.TrimSuffix(": "+strings.Join(doubts, ", "), ": "))
	fmt.Fprintln(out, "Files and git were looked at as they are today, not as they were then.")
	if s.Calls == 0 && fromLog {
		fmt.Fprintln(out, "To read a client's own transcripts, add --from and one of:", strings.Join(replay.Clients(), ", "))
	}
}
