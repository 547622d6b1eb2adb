package state

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/shell/internal/val"
)

// MaxAlternatives bounds how many values a variable may have after branches. Past it, the variable is unknown.
const MaxAlternatives = 64

// scope is the state of the shell.
type scope struct {
	Dir      string
	DirStack []string
	Params   []string // $0, $1 and so on. Nil where they are unknown.
	// variables holds every value that a variable may have. An array is one value with field breaks in it.
	variables map[string][]string
	Changes   []change
	Functions map[string]*Function
	Declared  []*Function // In order, while they are surely defined.
	Left      string      // In a script: the exit, return, break or continue after which nothing runs.
	AtExit    []func()    // Traps, and functions in case the line never calls them.
}

// change records what an assignment replaced.
type change struct {
	Name string
	Old  []string
}

type Function struct {
	Body     func(stdin string) string
	Running  bool
	Doubtful bool // It may not be defined where it is called, so a program of its name counts too.
}

func (s *scope) Set(name string, values ...string) {
	s.Changes = append(s.Changes, change{name, s.variables[name]})
	s.variables[name] = values
}

// sureMark starts the name under which a variable's value is kept again while it is sure.
const sureMark = "="

// NoUnset names a variable that stands for set -u.
const NoUnset = "-u"

// SetSure assigns a value that is no guess, so that a script's conditions may rely on it.
func (s *scope) SetSure(name, value string) {
	s.Set(name, value)
	s.Set(sureMark+name, value)
}

func (s *scope) Unsure(name string) {
	if s.variables[sureMark+name] != nil {
		s.Set(sureMark + name)
	}
}

func (s *scope) IsSure(name string) bool {
	return s.variables[name] != nil && slices.Equal(s.variables[name], s.variables[sureMark+name])
}

// KnowsParams reports whether it is sure how many arguments there are.
func (s *scope) KnowsParams() bool {
	return len(s.Params) > 0 && len(s.Params) <= MaxAlternatives && !strings.ContainsAny(strings.Join(s.Params[1:], ""), val.Unknown+val.Downloaded+"*")
}

// Resume goes on after the place that a return, a break or a continue leads to.
func (s *scope) Resume(after string) {
	if s.Left == after {
		s.Left = ""
	}
}

// SomeNumber stands for a number that is not known. A script's conditions must not take it for any one.
func (a *State) SomeNumber() string {
	if a.Script != nil {
		return val.SomeName
	}
	return "1"
}

// undo takes back all but the first n assignments.
func (s *scope) undo(n int) {
	for _, change := range slices.Backward(s.Changes[n:]) {
		s.variables[change.Name] = change.Old
	}
	s.Changes = s.Changes[:n]
}

// doubt marks all but the first n functions as doubtful.
func (s *scope) doubt(n int) {
	for _, f := range s.Declared[n:] {
		f.Doubtful = true
	}
	s.Declared = s.Declared[:n]
}

// Subshell runs in a copy of the shell.
func (a *State) Subshell(run func()) {
	outer := a.scope
	a.AtExit, a.DirStack = nil, nil
	a.Nested(run)
	for i := 0; i < len(a.AtExit); i++ { // A trap may set another.
		a.Left = ""
		a.Nested(a.AtExit[i])
	}
	a.Left = outer.Left
	a.undo(len(outer.Changes))
	a.doubt(len(outer.Declared))
	a.Dir, a.DirStack, a.Params, a.AtExit = outer.Dir, outer.DirStack, outer.Params, outer.AtExit
}

// Maybe runs code that the shell may skip, so a variable that it sets may also keep its old value.
func (a *State) Maybe(run func()) {
	mark, functions, params, left := len(a.Changes), len(a.Declared), len(a.Params), a.Left
	run()
	if a.Left = left; a.Script != nil && len(a.Params) != params && params > 0 { // A shift that may not happen.
		a.Params = []string{val.First(a.Params), val.Unknown}
	}
	a.doubt(functions)
	seen := map[string]bool{}
	for _, change := range a.Changes[mark:] {
		if seen[change.Name] || !a.Spend(0) {
			continue
		}
		if seen[change.Name] = true; strings.HasPrefix(change.Name, sureMark) {
			a.variables[change.Name] = nil
			continue
		}
		values := slices.Clone(a.variables[change.Name])
		for _, old := range change.Old {
			if old != "" && len(values) <= MaxAlternatives && !slices.Contains(values, old) {
				values = append(values, old)
			}
		}
		if len(values) > MaxAlternatives {
			values = []string{val.Unknown}
		}
		a.variables[change.Name] = values
	}
}

// Variable returns the values of a variable, or nil if the line does not tell.
func (a *State) Variable(name string) []string {
	if values := a.variables[name]; values != nil {
		return values
	}
	if value := a.Inherited(name); value != "" {
		return []string{value}
	}
	return nil
}

func (a *State) Inherited(name string) string {
	switch name {
	case "HOME", "USERPROFILE", "HOMEPATH":
		return a.Home()
	case "APPDATA":
		return a.Home() + "/AppData/Roaming"
	case "LOCALAPPDATA":
		return a.Home() + "/AppData/Local"
	case "SYSTEMROOT", "WINDIR":
		return "C:/Windows"
	case "PROGRAMFILES":
		return "C:/Program Files"
	case "SYSTEMDRIVE", "HOMEDRIVE":
		return "C:"
	case "PWD", "CD":
		return a.Dir
	case "USER", "LOGNAME", "USERNAME":
		return path.Base(a.Home())
	case "TMPDIR", "TEMP", "TMP":
		return a.Temp()
	case "0", "BASH_SOURCE":
		if len(a.Params) > 0 {
			return a.Params[0]
		}
		return "sh"
	case "SHELL":
		return "/bin/sh"
	case "IFS":
		return " "
	case "$", "!", "?", "#", "RANDOM", "BASHPID", "PPID", "UID", "SECONDS":
		return a.SomeNumber()
	}
	if a.Host != nil {
		return ""
	}
	return a.environment[name]
}

func (a *State) Home() string {
	if a.Host != nil {
		return RemoteHome
	}
	return a.Layout.Home
}

func (a *State) Temp() string {
	if a.Host != nil {
		return "/tmp"
	}
	return cmp.Or(a.Layout.Temp, "/tmp")
}

func (a *State) ChangeDir(dir string) {
	a.Set("OLDPWD", a.Dir)
	if a.Dir = a.Absolute(dir); !val.StartsUnknown(a.Dir) {
		a.Dir = a.Layout.System.Clean(a.Dir)
	}
	if len(a.Dir) > val.MaxPath {
		a.Dir = val.Unknown
	}
}

// AssignAll takes the leading NAME=value arguments, and returns the rest.
func (a *State) AssignAll(args []string) []string {
	for ; len(args) > 0; args = args[1:] {
		name, value, ok := strings.Cut(args[0], "=")
		if !ok || !syntax.ValidName(name) {
			break
		}
		a.SetSure(name, value)
	}
	return args
}

func (a *State) CallFunction(f *Function, params []string, stdin string) string {
	defer Swap(&a.Params, params)()
	defer Swap(&f.Running, true)()
	defer a.Resume("return")
	return f.Body(stdin)
}
