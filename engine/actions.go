package engine

import (
	"cmp"
	"net/url"
	"runtime"
	"strings"

	"ssg/engine/internal/disk"
	"ssg/engine/internal/guard"
	"ssg/engine/internal/loss"
	"ssg/engine/internal/policy"
	"ssg/engine/paths"
	"ssg/engine/rules"
	"ssg/engine/shell"
)

// machine is where a call is judged.
type machine struct {
	system paths.System
	disk   disk.Disk
	// assumed holds the values of fields that are not to be looked up, for all actions that have them.
	assumed map[string]string
}

var thisMachine = machine{system: paths.System(runtime.GOOS)}

// actionList collects the actions of one call.
type actionList struct {
	call     Call
	policy   *policy.Policy
	layout   *paths.Layout
	guard    *guard.Guard
	dir      string
	base     rules.Action // What all of the call's actions share.
	actions  []rules.Action
	on       machine
	surveyed *loss.Survey
	earlier
	origins   map[*shell.Script]string
	committed map[string]string // What git holds of each script's file.
	details   []detail          // Of each action.
	err       error             // The first of the analysis.
}

func newActionList(p *policy.Policy, call Call, on machine) *actionList {
	call = call.asReleased()
	layout, command := paths.NewLayout(on.system, call.Project, call.Dirs), inputText(call, "command")
	layout.Disk = on.disk
	list := &actionList{
		call: call, on: on, policy: p, layout: layout, guard: &guard.Guard{Layout: layout, Dirs: call.Dirs},
		dir: on.system.Slashes(cmp.Or(call.Dir, call.Project)),
		base: rules.Action{
			Target: call.Target, Command: command, Line: command, Program: call.Opener, FoldCase: on.system.FoldsCase(),
			Client: call.Client, Tool: call.Tool, MCPServer: call.MCPServer, MCPTool: call.MCPTool, Input: call.Input,
			Origin: cmp.Or(call.Origin, rules.OriginCall), Operation: call.Operation, Project: layout.Project, Cwd: call.Cwd(),
		},
	}
	if call.Opener != "" {
		list.base.Origin, list.base.Operation = rules.OriginOpen, cmp.Or(call.Operation, "open")
	}
	return list
}

// actionsOf lists what a call does: first the call as sent, then each command and file inside it.
func actionsOf(p *policy.Policy, call Call, on machine) (*actionList, error) {
	list := newActionList(p, call, on)
	if len(call.Argv) > 0 {
		list.addStarted()
		return list, nil
	}
	list.addSent()
	for _, file := range call.Files {
		action := list.base
		action.Target, action.Content = file.Target, file.Content
		list.addToolFile(action, file.Path, file.Delete)
		list.addPicked(file.Target, file.Path)
	}
	if call.Target == rules.Execution {
		list.addInner(list.base.Line)
	}
	list.addParts()
	return list, list.err
}

// addSent adds the call as sent, and the read that a search or a fetch amounts to.
func (l *actionList) addSent() {
	action := l.base
	action.Content = inputText(l.call, "content", "new_string")
	name := inputText(l.call, "file_path", "path")
	switch {
	case name == "":
		if len(l.call.Files) > 0 {
			action.Knowledge = rules.UnknownContent // Each file brings its own.
		}
		l.add(action, detail{})
	case l.call.Target == rules.Network || strings.Contains(name, "://") && localFile(name) == "":
		action.Paths = []string{name}
		l.add(action, detail{})
	default:
		l.addToolFile(action, name, false)
		l.addPicked(action.Target, name)
	}

	read := l.base
	read.Target = rules.Read
	switch {
	case l.call.Target == rules.Network:
		for _, key := range []string{"path", "url", "command"} {
			for word := range strings.FieldsSeq(inputText(l.call, key)) {
				if localFile(word) != "" {
					l.addToolFile(read, word, false)
				}
			}
		}
	case l.call.Target == rules.Search && !l.call.Lists:
		if name != "" {
			l.addToolFile(read, name, false)
		}
		l.addSearched(l.grep(), cmp.Or(name, "."), l.call.Globs)
	}
}

// addPicked adds the files that a read tool aims at with a glob, which some take in place of a path.
func (l *actionList) addPicked(target rules.Target, name string) {
	if target == rules.Read && l.call.Opener == "" && strings.ContainsAny(name, "*?[{") {
		l.addSearched(shell.Grep{}, ".", []string{l.layout.System.Slashes(name)})
	}
}

// addSearched adds a read of each glob, and of the files below dir that a search shows.
func (l *actionList) addSearched(grep shell.Grep, dir string, globs []string) {
	facts, err := grep.Reads(dir, globs, l.env())
	l.err = cmp.Or(l.err, err)
	read := l.base
	read.Target = rules.Read
	for _, fact := range facts {
		l.addToolFile(read, fact.Path, false)
	}
}

// addToolFile adds what a file tool, or a native open, does to a path.
func (l *actionList) addToolFile(action rules.Action, given string, isDelete bool) {
	var effect shell.Effect
	switch {
	case l.call.Opener != "":
		action.Knowledge = rules.UnknownContent
	case isDelete:
		effect, action.Knowledge = shell.Delete, rules.UnknownContent
	case action.Target == rules.Read:
		effect = shell.Read
	case action.Target == rules.Edit:
		effect, action.Knowledge, action.Operation = shell.Overwrite, rules.ContentFragment, "edit"
	case action.Target == rules.Write && l.call.Appends:
		effect, action.Knowledge = shell.Append, rules.ContentFragment
	case action.Target == rules.Write:
		effect = shell.Overwrite
	}
	action.Effect = string(effect)

	name := l.absolute(given)
	first := len(l.actions)
	l.addPath(action, name, !isDelete && !l.call.onLinkItself(), detail{})
	// "src/../../x" must not pass for something in src.
	if sent := &l.actions[first]; given != sent.Paths[0] && !strings.Contains("/"+l.layout.System.Slashes(cmp.Or(localFile(given), given))+"/", "/../") {
		sent.Paths = append(sent.Paths, l.layout.System.Slashes(given))
	}
}

// localFile returns the path of a file: URL, and "" for anything else.
func localFile(address string) string {
	if len(address) < len("file:/") || !strings.EqualFold(address[:len("file:/")], "file:/") {
		return ""
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return address[len("file:"):]
	}
	if name := strings.TrimPrefix(parsed.Path, "/"); paths.HasDrive(name) {
		return name
	}
	return parsed.Path
}

// inputText returns the first of the keys that holds text.
func inputText(call Call, keys ...string) string {
	for _, key := range keys {
		if text, _ := call.Input[key].(string); text != "" {
			return text
		}
	}
	return ""
}
