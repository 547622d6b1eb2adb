package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"ssg/internal/display"
)

// Style says how a plan is rendered as text.
type Style struct {
	Colour bool
	Diffs  bool
}

// Text renders a line for each pending change.
func (p Plan) Text(style Style) string {
	pending := p.Pending()
	width := 0
	for _, change := range pending {
		width = max(width, len(change.Address))
	}
	var out strings.Builder
	for _, change := range pending {
		head := fmt.Sprintf("%s %-*s", sign(change.Action), width, change.Address)
		fmt.Fprintf(&out, "  %s  %s%s\n", style.paint(head), display.Line(p.Short(change.Path)), change.why())
		for _, line := range change.Rules.lines() {
			fmt.Fprintf(&out, "      %s\n", style.paint(display.Line(line)))
		}
		if style.Diffs {
			for _, line := range diffLines(change.Before, change.After) {
				fmt.Fprintf(&out, "      %s\n", style.paint(display.Line(line)))
			}
		}
	}
	return out.String()
}

// why ends a change's line.
func (c Change) why() string {
	if c.Reason == "" {
		return ""
	}
	return "  (" + display.Line(c.Reason) + ")"
}

func (r *Rules) lines() (lines []string) {
	if r == nil {
		return nil
	}
	add := func(label string, ids []string) {
		for _, id := range ids {
			if slices.Contains(r.Allows, id) {
				id += "  (ALLOW)"
			}
			lines = append(lines, label+id)
		}
	}
	add("+ added    ", r.Added)
	add("~ changed  ", r.Changed)
	add("- removed  ", r.Removed)
	return lines
}

// NoticeText renders the notices, each with its fix.
func (p Plan) NoticeText() string {
	var out strings.Builder
	// Two entries of one file can have the same to say.
	notices := slices.CompactFunc(slices.Clone(p.Notices), func(a, b Notice) bool { return a.Text == b.Text && a.Fix == b.Fix })
	for i, notice := range notices {
		label := "Warning"
		if notice.Level == Note {
			label = "Note"
		}
		fmt.Fprintf(&out, "%s: %s\n", label, display.Line(notice.Text))
		// After an upgrade, dozens in a row have the same fix.
		if notice.Fix != "" && (i+1 == len(notices) || notices[i+1].Fix != notice.Fix) {
			fmt.Fprintf(&out, "  Fix: %s\n", display.Line(notice.Fix))
		}
	}
	return out.String()
}

// Short spells a path from the project or the home directory, where it lies in one.
func (p Plan) Short(path string) string {
	for _, base := range []struct{ dir, name string }{{p.Project, ""}, {p.Home, "~"}} {
		if rel, err := filepath.Rel(base.dir, path); base.dir != "" && err == nil && filepath.IsLocal(rel) {
			return filepath.Join(base.name, rel)
		}
	}
	return path
}

func diffLines(before, after string) []string {
	if before == after {
		return nil
	}
	var lines []string
	// The first two lines name the files. Hunk headers count lines of the excerpt, which is no file.
	for i, line := range strings.Split(strings.TrimSuffix(udiff.Unified("", "", before, after), "\n"), "\n")[2:] {
		switch {
		case !strings.HasPrefix(line, "@@"):
			lines = append(lines, line[:1]+" "+line[1:])
		case i > 0:
			lines = append(lines, "  ...")
		}
	}
	return lines
}

func sign(action Action) string {
	return map[Action]string{Create: "+", Update: "~", Delete: "-"}[action]
}

// paint colours a line by the sign that it starts with.
func (s Style) paint(line string) string {
	colour, signed := map[byte]string{'+': "32", '~': "33", '-': "31"}[line[0]]
	if !s.Colour || !signed {
		return line
	}
	return "\x1b[" + colour + "m" + line + "\x1b[0m"
}

// FileText renders a change of a whole file under a name that is safe to show, with its unified diff if there is one.
func (s Style) FileText(change Change, name, diff string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "  %s%s\n", s.paint(sign(change.Action)+" "+name), change.why())
	for line := range strings.Lines(diff) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			fmt.Fprintf(&out, "      %s\n", s.paint(display.Block(line)))
		}
	}
	return out.String()
}
