// Package shell finds what a command line does, without running any of it. It reports facts; rules hold the policy.
//
// This package walks the shell's syntax. It hands each command to internal/programs, which hands inline code to
// internal/inline. All three work on one state.State, and those two come back here only through state.Walker.
package shell

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/programs"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// MaxLength is the most bytes in a line.
const MaxLength = 4 << 20

// MaxScriptLength is the most bytes in a script on disk that is followed.
const MaxScriptLength = state.MaxScriptBytes

// The parser has no bound of its own, so its stack is measured after every so many bytes.
const (
	maxFrames       = 50_000
	frameCheckBytes = 16 << 10
)

// Dialect is the language of a command line.
type Dialect int

// The dialects. Windows stands for both PowerShell and cmd, whose plain forms do not clash.
const (
	POSIX Dialect = iota
	Windows
)

// Env is where a line runs.
type Env struct {
	Layout    *paths.Layout
	Dir       string
	Dialect   Dialect
	Variables map[string]string // Besides those that follow from Layout.
	// Likely returns globs of the paths that the caller's rules are about. Of a glob's many matches, those that fit
	// them are always reported, and they supply names where the disk has none. It may be nil.
	Likely func() []string
	// Secrets says which files are secret. Without it, none is.
	Secrets Secrets
	// Scripts has the scripts and tasks on disk that the line starts followed too.
	Scripts bool
}

// walker follows a line as a shell would, on values that may be partly unknown.
type walker struct {
	*state.State
	source  string // The text that the current syntax tree points into.
	repeats int
}

// Analyze lists what a command line does.
func Analyze(line string, env Env) ([]Fact, error) {
	if len(line) > MaxLength {
		return nil, fmt.Errorf("the command is longer than %d MiB; write large content with a file tool", MaxLength>>20)
	}
	a := &walker{repeats: 1}
	a.State = state.New(a, env.Layout, env.Dir, env.Variables, env.Likely, len(line))
	a.ReadsScripts = env.Scripts
	env.tellSecrets(a.State)
	a.Subshell(func() {
		if env.Dialect == Windows {
			a.looseCode(line, Windows, val.Unknown)
		} else {
			a.Code(line, val.Unknown)
		}
	})
	a.SettleSecrets()
	return exported(a.State)
}

// Code follows shell code and returns its output. What does not parse is split into commands as plain text.
func (a *walker) Code(source, stdin string) string {
	if !a.Spend(len(source)) {
		return val.Unknown
	}
	source = strings.ToValidUTF8(strings.ReplaceAll(source, val.FieldBreak, ""), "?")
	statements, err := parse(source)
	if delimiter := unclosedHeredoc(err); delimiter != "" { // Shells let the end of the text close it.
		source += "\n" + delimiter + "\n"
		statements, err = parse(source)
	}
	if err != nil && strings.Contains(source, "eval ") { // Bash takes eval a=(1 2), which means nearly the same without eval.
		source = regexp.MustCompile(`\beval +(\w+\+?=\()`).ReplaceAllString(source, "$1")
		statements, err = parse(source)
	}
	if errors.Is(err, state.ErrTooDeep) {
		a.Err = state.ErrTooDeep
		return val.Unknown
	}
	defer state.Swap(&a.source, source)()
	out := a.Printed(a.statements(statements, stdin))
	if err != nil {
		parsed := 0
		if len(statements) > 0 {
			parsed = min(int(statements[len(statements)-1].End().Offset()), len(source))
		}
		dialect := POSIX
		if programs.LooksLikeWindows(source[parsed:]) {
			dialect = Windows
		}
		a.looseCode(source[parsed:], dialect, val.Unknown)
	}
	return out
}

func (a *walker) WindowsCode(source, stdin string) string {
	return a.looseCode(source, Windows, stdin)
}

// parse returns the statements that stand before the first error.
func parse(source string) (statements []*syntax.Stmt, err error) {
	for statement, failure := range syntax.NewParser().StmtsSeq(&shallowReader{text: strings.NewReader(source)}) {
		if failure != nil {
			err = failure
		} else if err == nil {
			statements = append(statements, statement)
		}
	}
	return statements, err
}

func unclosedHeredoc(err error) string {
	failure, _ := errors.AsType[syntax.ParseError](err)
	if delimiter, ok := strings.CutPrefix(failure.Text, "unclosed here-document "); ok {
		return strings.Trim(delimiter, "`'\"")
	}
	return ""
}

// shallowReader stops the parser before nesting overflows the stack, which no recover can catch.
type shallowReader struct {
	text      *strings.Reader
	unchecked int
}

func (r *shallowReader) Read(buffer []byte) (int, error) {
	if r.unchecked += len(buffer); r.unchecked >= frameCheckBytes {
		r.unchecked = 0
		var frame [1]uintptr
		if runtime.Callers(maxFrames, frame[:]) > 0 {
			return 0, state.ErrTooDeep
		}
	}
	return r.text.Read(buffer)
}

// text returns the source between two positions.
func (a *walker) text(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(a.source))
	return a.source[min(int(from.Offset()), end):end]
}
