package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/shell/internal/programs"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

func (a *walker) expandCall(c *state.Command, call *syntax.CallExpr) {
	if len(call.Args) == 0 {
		return
	}
	start := call.Args[0].Pos()
	c.Text = a.text(start, call.End())
	for i, word := range call.Args {
		values := a.spellings(word)
		if i == 0 && len(values) > 1 && word.Lit() == "" {
			c.Heads, values = values, values[:1]
		}
		for _, value := range values {
			for _, field := range splitFields(word, value) {
				c.Argv = append(c.Argv, field)
				c.Starts = append(c.Starts, len(a.text(start, word.Pos())))
			}
		}
	}
	if len(c.Argv) > 0 {
		c.Name = state.ProgramName(c.Argv[0])
	}
}

// call follows a simple command with its assignments.
func (a *walker) call(c *state.Command, call *syntax.CallExpr) string {
	mark := len(a.Changes)
	for _, assign := range call.Assigns {
		a.assign(assign)
		if assign.Name != nil && val.Among(assign.Name.Value, commandVariables) {
			a.ShellCode(val.First(a.Variable(assign.Name.Value)), val.Unknown)
		}
	}
	if len(c.Argv) == 0 {
		return ""
	}
	temporary := slices.Clone(a.Changes[mark:])
	if (programs.IsWindowsOnly(c) || strings.HasPrefix(strings.TrimPrefix(c.Text, "echo "), "$env:")) &&
		!strings.Contains(c.Text, "<(") && a.Functions[c.Argv[0]] == nil {
		return a.looseCode(c.Text, Windows, c.Stdin) // Its backslashes are no escapes.
	}
	c.Direct = true
	out := a.Run(c)
	for _, head := range val.After(c.Heads, 1) {
		rest := c.Argv[strings.Count(strings.Trim(c.Heads[0], val.FieldBreak), val.FieldBreak):]
		a.RunArgs(append(strings.Split(head, val.FieldBreak), val.After(rest, 1)...), c.Stdin)
	}
	for _, change := range slices.Backward(temporary) {
		a.Set(change.Name, change.Old...)
	}
	return out
}

// commandVariables hold a command that some program will run.
const commandVariables = "GIT_SSH_COMMAND GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF PAGER EDITOR VISUAL PROMPT_COMMAND"

// Run reports a command and all that it does, and returns what it prints.
func (a *walker) Run(c *state.Command) string {
	if len(c.Argv) == 0 || !a.Spend(len(c.Text)+len(c.Argv)) {
		return ""
	}
	c.Name, c.Out = state.ProgramName(c.Argv[0]), val.Derived(c.Stdin)
	a.Report(c, "")
	a.Nested(func() {
		if f := a.Functions[c.Argv[0]]; f != nil && !f.Running && c.Direct {
			if c.Out = a.CallFunction(f, append([]string{a.Inherited("0")}, c.Args()...), c.Stdin); !f.Doubtful {
				return
			}
		}
		if c.Direct && val.HasSecret(c.Argv[0]) && !val.HasSecret(c.Text) { // The shell names the command that it cannot find.
			defer func(word string) { c.Out += val.SecretsOf(word) }(c.Argv[0])
		}
		programs.HandSecrets(a.State, c)
		if programs.Follow(a.State, c); a.Script != nil && c.Direct && val.Among(c.Argv[0], "exit return break continue") {
			a.Left = c.Argv[0]
		}
		programs.MaskSecrets(a.State, c)
	})
	a.Print(c, c.Out)
	return c.Out
}

func (a *walker) assign(assign *syntax.Assign) {
	if assign.Name == nil || assign.Naked {
		return
	}
	name := assign.Name.Value
	sure := !assign.Append && assign.Array == nil && assign.Index == nil && (assign.Value == nil || a.isSure(assign.Value.Parts, 0))
	a.Regrow(a.Variable(name), func() { a.setVariable(assign) })
	if values := a.Variable(name); sure && len(values) == 1 {
		a.SetSure(name, values[0])
	} else {
		a.Unsure(name)
	}
}

func (a *walker) setVariable(assign *syntax.Assign) {
	name, values, separator := assign.Name.Value, []string{""}, ""
	a.substitutions(assign.Index)
	switch {
	case assign.Array != nil:
		var elements []string
		for _, element := range assign.Array.Elems {
			elements = append(elements, a.fields(element.Value)...)
		}
		values, separator = []string{strings.Join(elements, val.FieldBreak)}, val.FieldBreak
	case assign.Value != nil:
		values = a.values(assign.Value)
	}
	if assign.Index != nil {
		separator = val.FieldBreak
	}
	if old := a.Variable(name); (assign.Append || assign.Index != nil) && old != nil && a.Spend(len(old[0])) {
		values = a.Product([][]string{old, {separator}, values})
	}
	a.Set(name, values...)
}
