package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"ssg/internal/display"
	"ssg/internal/undo"
	"ssg/plan"
)

func (r *undoRun) printList(ctx context.Context, history *undo.History) error {
	request, err := r.resolve(history)
	if err != nil {
		return err
	}
	entries, err := history.List(ctx, request)
	if err != nil {
		return err
	}
	if r.json {
		for _, entry := range entries {
			if err := printJSON(r.out, entry); err != nil {
				return err
			}
		}
		return nil
	}
	if len(entries) == 0 {
		fmt.Fprintln(r.out, "No call has changed files here."+r.offHint())
		return nil
	}
	table := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TIME\tID\tCLIENT\tCHANGED\tADDED\tREMOVED\tCALL")
	for _, e := range entries {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%s\n", localTime(e.Time), e.ID, display.Line(e.Client), e.Changed, e.Added, e.Removed, callText(e))
	}
	return table.Flush()
}

func (r *undoRun) offHint() string {
	if !r.project.Enabled {
		return ` No checkpoints are taken, because your config says "undo": false.`
	}
	return ""
}

func callText(e undo.Entry) string {
	text := display.Line(e.Call)
	if runes := []rune(text); len(runes) > 120 {
		text = string(runes[:117]) + "..."
	}
	switch {
	case e.Undone:
		text += "  (undone)"
	case e.Unfinished:
		text += "  (never ended)"
	}
	return text
}

func (r *undoRun) print(report undo.Report, asked bool) error {
	if r.json {
		return printJSON(r.out, report)
	}
	r.printText(r.out, report, asked)
	return nil
}

// printText shows a plan, or what was done. After a question it does not repeat the changes.
func (r *undoRun) printText(out io.Writer, report undo.Report, asked bool) {
	var text strings.Builder
	short := func(path string) string {
		return display.Line(plan.Plan{Project: r.project.Root, Home: r.project.Home}.Short(path))
	}
	if !asked {
		text.WriteString(heading(report.Project))
		for _, call := range report.Calls {
			fmt.Fprintf(&text, "Call %s  %s  %s  %s\n", call.ID, localTime(call.Time), display.Line(call.Client), callText(call))
		}
		style := plan.Style{Colour: useColour(out)}
		for i, change := range report.Changes {
			if i == 0 {
				text.WriteString("\n")
			}
			path := short(change.Path)
			if change.Dir {
				path += string(filepath.Separator)
			}
			text.WriteString(style.FileText(change.Change, path, change.Diff))
		}
	}
	for _, list := range []struct {
		title string
		paths []undo.Skipped
	}{{"Conflicts, left alone (--force takes them back too)", report.Conflicts}, {"Cannot be restored", report.Unrestorable}, {"Left as it is", report.Ignored}} {
		for i, skipped := range list.paths {
			if i == 0 {
				fmt.Fprintf(&text, "\n%s:\n", list.title)
			}
			fmt.Fprintf(&text, "  ! %s: %s\n", short(skipped.Path), display.Line(skipped.Reason))
		}
	}
	for _, ref := range report.Refs {
		verb := "moved"
		if ref.New == "" {
			verb = "dropped"
		}
		fmt.Fprintf(&text, "\nCall %s %s %s, which was at %s. Undo leaves that to you:\n  %s\n", undo.Short(ref.Call), verb, display.Line(ref.Name), ref.Old, display.Line(ref.Command))
	}
	if notes := (plan.Plan{Notices: report.Notices}).NoticeText(); notes != "" {
		text.WriteString("\n" + notes)
	}
	fmt.Fprintf(out, "%s\n\n%s\n", strings.TrimRight(text.String(), "\n"), r.closing(report))
}

func (r *undoRun) closing(report undo.Report) string {
	switch counts := report.Summary; {
	case len(report.Calls) == 0:
		return "Nothing to undo: no call here has a change left to take back." + r.offHint()
	case len(report.Changes) == 0 && len(report.Conflicts) > 0:
		return "No changes. For an earlier call, take its id from ssg undo --list."
	case len(report.Changes) == 0 && len(report.Unrestorable) > 0:
		return "No changes."
	case len(report.Changes) == 0:
		return "No changes. The files are as they were before."
	case report.Applied:
		return fmt.Sprintf("Done: %d restored, %d changed back, %d removed. To take this undo back: ssg undo %s", counts.Create, counts.Update, counts.Delete, report.ID)
	default:
		return fmt.Sprintf("Plan: %d to restore, %d to change back, %d to remove. The undo can itself be undone.", counts.Create, counts.Update, counts.Delete)
	}
}

// progressLine shows how far a large restore is: in place on a terminal, and otherwise a line for each quarter.
type progressLine struct {
	out   io.Writer
	shown int64 // In percent.
}

func (p *progressLine) update(done, total int64) {
	percent, inPlace := 100*done/max(total, 1), isTerminal(p.out)
	if total < 32<<20 || percent == p.shown || !inPlace && percent/25 == p.shown/25 {
		return
	}
	format := "Restoring: %d%% of %s\n"
	if p.shown = percent; inPlace {
		format = "\rRestoring: %d%% of %s"
	}
	fmt.Fprintf(p.out, format, percent, display.Bytes(total))
}

func (p *progressLine) end() {
	if p.shown > 0 && isTerminal(p.out) {
		fmt.Fprintln(p.out)
	}
}
