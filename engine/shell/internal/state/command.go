package state

import (
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/val"
)

// Command is one simple command, expanded.
type Command struct {
	opt.Options
	Argv   []string
	Heads  []string // Every value that the first word may have, if there are several.
	Text   string
	Starts []int // Where each of argv starts in text. Nil if text was made from argv.
	Name   string
	shown  []string // The arguments as facts show them.
	Direct bool     // The shell itself starts it, so it may name a function.

	Stdin string
	Out   string // What it prints.
	// Finds says whether a search prints something of a line. It is nil for any other command.
	Finds        func(line string) bool
	ShowsContext bool   // The search also prints the lines around those.
	Shows        string // The file whose committed content it prints.

	// While they are set, these go into each fact.
	Operation, Other string
	Git              *fact.Git
}

func (c *Command) Args() []string { return val.After(c.Argv, 1) }

// ProgramName reduces /usr/bin/Git.exe to git.
func ProgramName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	if extension := path.Ext(name); val.Among(extension, ".exe .cmd .bat .com") {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// RunArgs follows a command that another one puts together.
func (a *State) RunArgs(argv []string, stdin string) string {
	return a.Run(&Command{Argv: argv, Text: val.QuoteAll(argv), Stdin: stdin})
}

// RunRest follows the command that the last arguments of c make up.
func (a *State) RunRest(c *Command, rest []string) {
	from := len(c.Argv) - len(rest)
	if c.Starts == nil || len(rest) == 0 || from < 0 || !slices.Equal(rest, c.Argv[from:]) {
		c.Out = a.RunArgs(rest, c.Stdin)
		return
	}
	inner := &Command{Argv: rest, Text: c.Text[c.Starts[from]:], Stdin: c.Stdin}
	for _, start := range c.Starts[from:] {
		inner.Starts = append(inner.Starts, start-c.Starts[from])
	}
	c.Out = a.Run(inner)
}

// ShellCode follows code that runs in a shell of its own.
func (a *State) ShellCode(code, stdin string) (out string) {
	a.Subshell(func() { out = a.Code(code, stdin) })
	return out
}

// Report adds a fact about a command as a whole.
func (a *State) Report(c *Command, effect fact.Effect) { a.add(c, fact.Fact{Effect: effect}) }

func (a *State) add(c *Command, found fact.Fact) {
	if c.shown == nil {
		c.shown = val.Each(append([]string{c.Text}, c.Args()...), val.Shown)
	}
	found.Command, found.Program, found.Args = c.shown[0], val.Shown(c.Name), c.shown[1:]
	found.Operation, found.Other, found.Git = c.Operation, val.Shown(c.Other), c.Git
	if found.Script = a.Script; a.Spend(len(found.Path)) {
		a.Facts = append(a.Facts, found)
	}
}
