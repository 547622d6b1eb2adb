package programs

import (
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// runFile follows a script that is started by its path, and reports whether there is one.
func runFile(a *state.State, c *state.Command) bool {
	if !strings.Contains(c.Argv[0], "/") || a.Starting == c.Argv[0] { // Some interpreters start their file again.
		return false
	}
	source, ok := a.Load(c.Argv[0])
	if !ok {
		return false
	}
	interpreter := shebang(source.Text)
	if interpreter == nil {
		interpreter = []string{interpreterOf(source.File, "sh")}
	}
	defer state.Swap(&a.Starting, c.Argv[0])()
	c.Out = a.Run(&state.Command{Argv: append(interpreter, c.Argv...), Text: c.Text, Stdin: c.Stdin})
	return true
}

// shebang returns the command that a script's first line names.
func shebang(text string) []string {
	line, _, _ := strings.Cut(text, "\n")
	line, ok := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if len(words) > 1 && path.Base(words[0]) == "env" {
		if words = words[1:]; words[0] == "-S" {
			words = words[1:]
		}
	}
	if !ok || len(words) == 0 {
		return nil
	}
	return append([]string{path.Base(words[0])}, words[1:]...)
}

// interpreterOf picks the program for a file that names none.
func interpreterOf(name, otherwise string) string {
	switch extension := strings.ToLower(path.Ext(name)); {
	case extension == ".py":
		return "python"
	case val.Among(extension, ".js .mjs .cjs .jsx .ts .mts .cts .tsx"):
		return "node"
	case extension == ".sh":
		return "sh"
	case val.Among(extension, ".ps1 .bat .cmd"):
		return "true" // These are not followed.
	}
	return otherwise
}

// source follows a file in this shell. A trap that it sets stays the file's.
func source(a *state.State, c *state.Command) {
	a.Open(c, fact.Source, c.Operand(0))
	a.FollowFile(c, c.Operand(0), func(code string) {
		traps, script := len(a.AtExit), a.Script
		if len(c.Operands) > 1 {
			defer state.Swap(&a.Params, append([]string{a.Inherited("0")}, c.Operands[1:]...))()
		}
		file := a.Variable("BASH_SOURCE")
		a.Set("BASH_SOURCE", c.Operand(0))
		c.Out = a.Code(code, val.Unknown)
		a.Set("BASH_SOURCE", file...)
		a.Resume("return")
		for i, trap := range a.AtExit[traps:] {
			a.AtExit[traps+i] = func() { a.Within(script, trap) }
		}
	})
}

// scriptRunner is uv and its kin, which fetch a script that is an address, and start Python for one that is a file.
func scriptRunner(a *state.State, c *state.Command) {
	switch {
	case !slices.Contains(c.Argv, "run"):
	case val.IsAddress(c.Operand(0)):
		a.Report(c, fact.RunDownload)
	case c.Name == "uv" && c.Has("m module"):
		a.RunArgs(append([]string{"python", "-m"}, c.Operands...), c.Stdin)
	case (c.Has("script") || path.Ext(c.Operand(0)) == ".py") && (!strings.Contains(c.Operand(0), "/") || a.Starting == c.Operand(0)):
		a.RunArgs(append([]string{"python"}, c.Operands...), c.Stdin)
	}
}
