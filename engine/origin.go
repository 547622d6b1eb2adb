package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine/rules"
	"ssg/engine/shell"
	"ssg/internal/git"
)

// maxLink is the most characters that a chain shows of one command.
const maxLink = 100

// inScript marks an action as a script's. Whether that is the project's is left open until it matters.
func (l *actionList) inScript(action *rules.Action, script *shell.Script) {
	if action.Origin = rules.OriginScript; !script.Rewritten {
		action.Settle = func() string { return remembered(&l.origins, script, l.originOf) }
	}
}

func (l *actionList) originOf(script *shell.Script) string {
	if script.IsIn(func(name string) string { return remembered(&l.committed, name, l.committedText) }) {
		return rules.OriginProjectScript
	}
	return rules.OriginScript
}

// committedText returns a file as HEAD has it. In a project without git, that is the file as it stands.
func (l *actionList) committedText(name string) string {
	resolved, _ := l.layout.Resolve(name, true)
	var data []byte
	err := git.ErrNotInstalled
	if repo, inGit := git.Find(filepath.FromSlash(resolved)); inGit && l.on.disk.Root == nil {
		rel, _ := l.layout.System.Within(filepath.ToSlash(repo.Root), resolved)
		data, err = repo.Output(context.Background(), "cat-file", "blob", "HEAD:"+rel)
	}
	root, _ := l.layout.Resolve(cmp.Or(l.layout.Project, l.dir), true)
	if _, inProject := l.layout.System.Within(root, resolved); inProject && errors.Is(err, git.ErrNotInstalled) {
		data, _ = l.layout.Disk.ReadFile(resolved, shell.MaxScriptLength) // What cannot be read is not committed.
	}
	return string(data)
}

// chainOf names the way from the call to an action in a script, and is empty for any other.
func (l *actionList) chainOf(action *rules.Action) string {
	script := l.detailOf(action).script
	if script == nil {
		return ""
	}
	links := []string{asLink(action.Command)}
	for ; script != nil; script = script.Parent {
		links = append(links, asLink(script.Name))
	}
	slices.Reverse(links)
	return strings.Join(slices.Compact(links), " > ")
}

func asLink(command string) string {
	link := []rune(strings.Join(strings.Fields(command), " "))
	if len(link) > maxLink {
		return string(link[:maxLink]) + "..."
	}
	return string(link)
}
