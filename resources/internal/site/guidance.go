package site

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ssg/engine"
	"ssg/engine/catalog"
	"ssg/engine/rules"
	"ssg/hook/clients"
	"ssg/internal/checkpoint"
	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
)

// summaryLimit keeps the always-on summary under the 12,000 characters that every Antigravity build loads.
const summaryLimit = 10700

// policy is a site's own rules and catalogs, as lines for a model to read.
type policy struct {
	denied, asked, gated []string
}

// guidance writes texts for the model from a site's rules, which it reads once.
type guidance struct {
	site Site
	once sync.Once
	// policy follows the rules setting, and written does not.
	policy, written policy
	err             error
}

func (g *guidance) part(address, path string, render func(policy) []byte) Part {
	file := g.site.textFile(kind.Named(address, append(g.site.packAddresses(), g.site.ownAddress("starter"))...), path, "")
	file.Text = func(view *reconcile.View) ([]byte, error) {
		g.once.Do(func() {
			if g.policy, g.err = readPolicy(view, g.site, g.site.Config.Rules); len(g.site.Config.Rules) == 0 {
				g.written = g.policy
			} else {
				g.written, _ = readPolicy(view, g.site, nil) // It has the same faults.
			}
		})
		text := render(g.policy)
		if len(g.site.Config.Rules) == 0 {
			return text, g.err
		}
		if written := render(g.written); !bytes.Equal(text, written) {
			text = append(text, settingNote(written)...)
		}
		return text, g.err
	}
	if g.site.DriftOnly { // A change of the rules setting is no drift, although init follows it.
		file.Accepts = func(current []byte) bool {
			written := render(g.written)
			return bytes.Equal(current, kind.Stamp(written)) || bytes.HasSuffix(current, settingNote(written))
		}
	}
	return Part{Resource: file, Role: Guidance}
}

// settingNote ends a text that the rules setting has changed, and tells what it was made from.
func settingNote(written []byte) []byte {
	return fmt.Appendf(nil, "\n<!-- Changed from %.16s by the rules setting. -->\n", reconcile.Digest(written))
}

func readPolicy(view *reconcile.View, s Site, settings map[string]string) (policy, error) {
	var p policy
	ruleDirs, catalogDirs := []string{locate.RulesDir(s.Root)}, []string{locate.CatalogDir(s.Root)}
	for _, declared := range s.Config.Packs {
		dir := s.PackCopy(declared).Dir
		ruleDirs, catalogDirs = append(ruleDirs, dir), append(catalogDirs, filepath.Join(dir, locate.CatalogDirName))
	}
	files, err := parseEach(view, ruleDirs, ".rules", rules.Parse)
	if err != nil {
		return p, err
	}
	own, _ := rules.Parse(engine.BuiltIn, []byte(engine.SelfProtectionRules())) // A test parses them.
	all := append(own, slices.Concat(files...)...)
	slices.SortStableFunc(all, func(a, b rules.Rule) int { return b.Priority - a.Priority })
	for _, rule := range all {
		about := cmp.Or(rule.Message, rule.Prompt)
		if about == "" {
			about = cmp.Or(rule.Condition(), "always")
		}
		line := bullet("`%s` (%s): %s", rule.ID, rule.Target, about)
		switch setting := settings[rule.ID]; {
		case !rule.Enabled:
		case setting == config.RuleDeny || setting == "" && (rule.Verdict == rules.Block || rule.Verdict == rules.Force):
			p.denied = append(p.denied, line)
		case setting == config.RuleAsk || setting == "" && rule.Verdict == rules.Ask:
			p.asked = append(p.asked, line)
		}
	}
	catalogs, err := parseEach(view, catalogDirs, ".json", catalog.Parse)
	for _, service := range catalogs {
		for _, operation := range service.Gated() {
			p.gated = append(p.gated, bullet("`%s` (%s): %s", operation.Tool, service.Service, operation.Requirement()))
		}
	}
	return p, err
}

// bullet makes one line of a list. A rule's text can neither start another line nor close the block.
func bullet(format string, args ...any) string {
	line := display.Line(strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
	return "- " + strings.ReplaceAll(line, "<", "&lt;") + "\n"
}

// write lists the policy, with the most important lines first, as far as they fit in room bytes.
func (p policy) write(out *bytes.Buffer, room int) {
	leftOut := 0
	// Each section has its share, so that a long first one does not crowd the others out.
	sections := slices.DeleteFunc([]section{
		{"Never do these", p.denied}, {"Ask the user before these", p.asked}, {"Gated MCP operations", p.gated},
	}, func(s section) bool { return len(s.lines) == 0 })
	for _, section := range sections {
		fmt.Fprintf(out, "\n## %s\n\n", section.title)
		share := room / len(sections)
		for _, line := range section.lines {
			if len(line) > share {
				leftOut++
				continue
			}
			share -= len(line)
			out.WriteString(line)
		}
	}
	if leftOut > 0 {
		fmt.Fprintf(out, "\n%d more are in force. `ssg list` shows them all.\n", leftOut)
	}
}

type section struct {
	title string
	lines []string
}

// userRulesText is the block that a user pastes into Antigravity's user rules.
func userRulesText(p policy) []byte {
	var out bytes.Buffer
	out.WriteString("<!-- " + kind.Marker + ` Paste the block below into Antigravity's user rules. ssg init writes it anew. -->

<RULE[SSG-GOVERNANCE]>
# Check tool calls with ssg

Some calls need a check first: those that change anything, read a secret, run code or use the network.
For each, give the tool's name and input to the MCP tool ` + "`ssg_evaluate`" + `. If you lack that tool, run:

    echo '{"tool":"<name>","input":{...}}' | SSG_CLIENT=antigravity ssg eval

| Decision | What you do |
|---|---|
| allow, log, shadow | Go ahead. |
| block | Drop the call and tell the user why. Do not look for another way to the same effect. |
| ask | Put the question to the user, and wait for the answer. |
| force | Drop the call, and follow the substitute that comes with the decision. |

If neither check is to be had, the lists below still bind you, and whatever they do not name is allowed.

` + checkpoint.Advice + "\n")
	p.write(&out, 1<<30)
	out.WriteString("\n## Tools and their input\n\n| Tool | Capability | Input field (from argument) |\n|---|---|---|\n")
	protocol, _ := clients.Named(client.Antigravity)
	for _, tool := range protocol.Tools {
		var fields []string
		for _, field := range tool.Fields {
			fields = append(fields, fmt.Sprintf("`%s` (`%s`)", field.Name, field.From))
		}
		if len(fields) > 0 {
			fmt.Fprintf(&out, "| `%s` | %s | %s |\n", tool.Name, cmp.Or(tool.Target, "none"), strings.Join(fields, ", "))
		}
	}
	out.WriteString("\nSend any other tool with its arguments as they are.\n</RULE[SSG-GOVERNANCE]>\n")
	return out.Bytes()
}

// summaryText is the rule file that Antigravity loads by itself. It asks for no check, as the hook makes one.
func summaryText(p policy) []byte {
	var out bytes.Buffer
	out.WriteString("---\ntrigger: always_on\ndescription: What the ssg guard refuses\n---\n\n<!-- " + kind.Marker + ` ssg init writes it anew. -->

# What ssg refuses

A hook checks each of your tool calls. When it refuses one, tell the user why, and do not look for another way
to the same effect.

` + checkpoint.Advice + "\n")
	p.write(&out, summaryLimit)
	return out.Bytes()
}

// parseEach parses the files of directories as they will be after the plan. Broken ones are left out:
// init and doctor report them on their own.
func parseEach[T any](view *reconcile.View, dirs []string, suffix string, parse func(file string, data []byte) (T, error)) ([]T, error) {
	var all []T
	for _, dir := range dirs {
		names, err := view.List(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if !strings.HasSuffix(name, suffix) || strings.HasPrefix(name, ".") {
				continue
			}
			if parsed, err := parse(name, view.Peek(filepath.Join(dir, name))); err == nil {
				all = append(all, parsed)
			}
		}
	}
	return all, nil
}
