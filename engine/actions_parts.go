package engine

import (
	"cmp"
	"strings"

	"ssg/engine/rules"
	"ssg/engine/shell"
)

// Part is one thing that a call does beside what its Target says, as when an MCP tool writes a file. It is judged as
// a call of that target would be, and the call as sent is judged as well.
type Part struct {
	Target rules.Target `json:"target"`
	Dir    string       `json:"dir,omitempty"` // Absolute, or relative to the call's.

	Command string `json:"command,omitempty"`
	// Language is that of an execution's command: SQL, or the name of a shell. Empty stands for the system's shell.
	Language string `json:"language,omitempty"`

	Path    string   `json:"path,omitempty"`
	Content string   `json:"content,omitempty"`
	Globs   []string `json:"globs,omitempty"`
	Lists   bool     `json:"lists,omitempty"`
	Appends bool     `json:"appends,omitempty"`
	// Like makes a write do to Path, and to To, what a program does: one of the Like constants.
	Like string `json:"like,omitempty"`
	To   string `json:"to,omitempty"`

	// Unless drops the part where that file exists. Anywhere looks for Path in every directory below Dir.
	Unless   string `json:"unless,omitempty"`
	Anywhere bool   `json:"anywhere,omitempty"`
}

// The values of Part.Language and Part.Like.
const (
	SQL = "sql"

	LikeDelete = "rm -r"
	LikeMove   = "mv"
	LikeCopy   = "cp -r"
	LikeMkdir  = "mkdir"
)

// addParts adds the actions of each part. Rules on the tool and its input see in them what the call sent.
func (l *actionList) addParts() {
	call, base, dir := l.call, l.base, l.dir
	defer func() { l.call, l.base, l.dir = call, base, dir }()
	for _, part := range call.Parts {
		if l.dir = dir; part.Dir != "" {
			l.dir = l.absolute(part.Dir)
		}
		l.call.Tool, l.call.Target, l.call.Files = cmp.Or(part.Language, call.Tool), part.Target, nil
		l.call.Globs, l.call.Lists, l.call.Appends = part.Globs, part.Lists, part.Appends
		l.call.Input = map[string]any{"command": part.Command, "path": part.Path, "content": part.Content}
		l.base.Target, l.base.Command, l.base.Line = part.Target, part.Command, part.Command
		l.addPart(part)
	}
}

func (l *actionList) addPart(part Part) {
	switch action := l.base; {
	case part.Unless != "" && l.exists(part.Unless):
	case part.Anywhere:
		l.addAnywhere(part)
	case part.Like != "":
		line := part.Like
		for _, name := range []string{part.Path, part.To} {
			if name != "" {
				line += " '" + strings.ReplaceAll(l.absolute(name), "'", `'\''`) + "'"
			}
		}
		l.call.Tool, l.base.Target = "bash", rules.Execution
		l.addInner(line)
	case part.Language == SQL:
		action.Inner, action.Effect = true, string(shell.EffectOfSQL(part.Command))
		l.add(action, detail{})
	default:
		if l.addSent(); part.Target == rules.Execution {
			l.addInner(part.Command)
		}
	}
}

func (l *actionList) addAnywhere(part Part) {
	if l.layout.System.IsAbs(l.layout.System.Slashes(part.Path)) {
		return
	}
	action := l.base
	action.Content = part.Content
	found, err := shell.Grep{}.Reads(".", []string{"**/" + part.Path}, l.env())
	l.err = cmp.Or(l.err, err)
	for _, file := range found {
		if l.exists(file.Path) {
			l.addToolFile(action, file.Path, false)
		}
	}
}

func (l *actionList) exists(name string) bool {
	_, err := l.layout.Disk.Lstat(l.absolute(name))
	return err == nil
}

// absolute is the file that a tool means by a path or a file: URL.
func (l *actionList) absolute(given string) string {
	name := l.layout.System.Slashes(cmp.Or(localFile(given), given))
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = l.layout.Home + name[1:]
	}
	return l.layout.System.Join(l.dir, name)
}
