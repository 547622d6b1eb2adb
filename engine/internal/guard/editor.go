package guard

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
	"ssg/internal/client"
)

const settingsFile = "/settings.json"

// The settings are found in text, because a write may show only a fragment, or the command that makes it.
var (
	hookSetting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(useHooks|useClaudeHooks)\W*(\w*)|(\.github/hooks|\.copilot/hooks|\.claude/settings(?:\.local)?\.json)\W*((?i)false|true)`)
	})
	stringOrComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|//.*|(?s)/\*.*?\*/`) })
)

// SwitchesHooksOff reports whether a write may newly turn hooks off in VS Code's settings, which are otherwise
// anybody's to edit. The files in sources are those that a shell line could take the new text from.
func (g *Guard) SwitchesHooksOff(a *rules.Action, sources func() []string) bool {
	if !rules.Write.Covers(a.Target) || len(a.Paths) == 0 || a.Origin == rules.OriginOpen || a.Place == paths.Temp || a.Effect == string(shell.Delete) {
		return false
	}
	// The name alone also finds profiles, other builds of the editor, and the target of a link.
	file := a.Paths[0]
	if name := fold(a, path.Base(file)); name == ".vscode" { // A copy of a whole folder.
		file += settingsFile
	} else if "/"+name != settingsFile && path.Ext(name) != ".code-workspace" {
		return false
	}
	now := g.read(file)
	wasOff, wasOn := hookSettings(plain(now))
	then, isKnown := a.Content, a.Knowledge == rules.WholeContent
	if a.Knowledge == rules.ContentFragment {
		then, isKnown = client.EditIn(a.Input, a.Paths...).Apply(now)
	}
	if then = plain(then); !isKnown {
		then = a.Content + "\n" + a.Line
		if len(wasOn) > 0 && strings.Contains(then, "false") { // It may take the place of their "true".
			return true
		}
		for _, name := range sources() {
			then += "\n" + plain(g.read(name)+g.read(name+settingsFile))
		}
	}
	off, _ := hookSettings(then)
	return slices.ContainsFunc(off, func(name string) bool { return !slices.Contains(wasOff, name) })
}

func (g *Guard) read(name string) string {
	text, _ := g.Layout.Disk.ReadFile(name, 1<<20) // What cannot be read holds no setting.
	return string(text)
}

// hookSettings lists the switches of hooks that a text names, by whether it sets them to true.
func hookSettings(text string) (off, on []string) {
	for _, match := range hookSetting().FindAllStringSubmatch(text, -1) {
		if name := match[1] + match[3]; strings.EqualFold(match[2]+match[4], "true") {
			on = append(on, name)
		} else {
			off = append(off, name)
		}
	}
	return off, on
}

// plain takes the comments and the escapes out of JSON.
func plain(text string) string {
	return stringOrComment().ReplaceAllStringFunc(text, func(token string) string {
		if token[0] != '"' {
			return " "
		}
		token = strings.ReplaceAll(token, `\/`, "/")
		if unquoted, err := strconv.Unquote(token); err == nil {
			return `"` + unquoted + `"`
		}
		return token
	})
}
