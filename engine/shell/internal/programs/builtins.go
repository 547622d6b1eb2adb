package programs

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// builtins change the shell's state, or print something that later commands use.
var builtins = []program{
	{names: "cd chdir pushd", run: changeDir},
	{names: "popd", run: popDir},
	{names: "eval", run: func(a *state.State, c *state.Command) { c.Out = a.Code(strings.Join(c.Args(), " "), c.Stdin) }},
	{names: "source .", style: opt.Leading, run: source},
	{names: "trap", style: opt.Leading, run: trap},
	{names: "alias", run: alias},
	{names: "set", style: opt.Leading, valued: "o", run: setParams},
	{names: "shift", run: shift},
	{names: "unset", run: unset},
	{names: "read", valued: "d n N p t u i a", run: readVariables},
	{names: "mapfile readarray", valued: "d n O s u C c", run: readArray},
	{names: "true false : test [ exit return sleep wait shopt umask", run: func(_ *state.State, c *state.Command) { c.Out = "" }},

	{names: "echo", run: echo},
	{names: "printf", style: opt.Leading, valued: "v", run: printf},
	{names: "yes", run: func(_ *state.State, c *state.Command) { c.Out = cmp.Or(c.Operand(0), "y") + "\n" }},
	{names: "pwd", run: func(a *state.State, c *state.Command) { c.Out = a.Dir + "\n" }},
	{names: "whoami logname", run: func(a *state.State, c *state.Command) { c.Out = path.Base(a.Home()) + "\n" }},
	{names: "date", valued: "d r s date reference", reads: "f file", run: printsName},
	{names: "seq uuidgen nproc uname hostname id", run: printsName},
	{names: "printenv", run: printenv},
	{names: "mktemp", valued: "p suffix", run: mktemp},
	{names: "dirname basename realpath readlink", valued: "relative-to relative-base", run: printPath},
	{names: "which type whereis", run: which},
	{names: "pgrep pidof", valued: "u U P", run: func(_ *state.State, c *state.Command) { c.Out = processOf + c.Operand(0) + "\n" }},
	{names: "kill", run: kill},
	{names: "ls", valued: "I T w ignore hide sort time time-style format width", run: listNames},
}

func changeDir(a *state.State, c *state.Command) {
	if c.Name == "pushd" {
		a.DirStack = append(a.DirStack, a.Dir)
	}
	switch c.Out = ""; {
	case len(c.Operands) == 0:
		a.ChangeDir(val.First(a.Variable("HOME")))
	case c.Operands[0] == "-":
		a.ChangeDir(val.First(a.Variable("OLDPWD")))
	default:
		a.ChangeDir(strings.ReplaceAll(c.Operands[0], "*", val.SomeName)) // A glob picks one directory here.
	}
}

func popDir(a *state.State, c *state.Command) {
	dir := val.Unknown
	if last := len(a.DirStack) - 1; last >= 0 {
		dir, a.DirStack = a.DirStack[last], a.DirStack[:last]
	}
	c.Out = ""
	a.ChangeDir(dir)
}

// trap looks at the code when the shell ends, by when the variables that it uses are set.
func trap(a *state.State, c *state.Command) {
	c.Out = ""
	a.AtExit = append(a.AtExit, func() { a.Show(c, a.Code(c.Operand(0), val.Unknown)) })
}

// alias only defines a name. Like a script that is written and not started, it counts once the line uses it.
func alias(a *state.State, c *state.Command) {
	for _, definition := range c.Operands {
		if name, code, ok := strings.Cut(definition, "="); ok {
			body := func(stdin string) string { return a.Code(code+` "$@"`, stdin) }
			a.Functions[name] = &state.Function{Body: body, Doubtful: true} // Scripts ignore aliases.
		}
	}
}

func setParams(a *state.State, c *state.Command) {
	if c.Has("u") || slices.Contains(c.All("o"), "nounset") {
		a.SetSure(state.NoUnset, "on")
	}
	if c.Out = ""; len(c.Argv) == 1 {
		c.Out = a.Environment(c)
	} else if len(c.Operands) > 0 && !strings.HasPrefix(c.Operands[0], "+") {
		a.Params = append([]string{val.First(a.Params)}, c.Operands...)
	}
}

func shift(a *state.State, c *state.Command) {
	n, err := strconv.Atoi(cmp.Or(c.Operand(0), "1"))
	if c.Out = ""; err != nil && a.Script != nil {
		a.Params = []string{val.First(a.Params), val.Unknown}
	} else if n > 0 && n < len(a.Params) {
		a.Params = slices.Concat(a.Params[:1], a.Params[n+1:])
		a.Spend(len(a.Params))
	}
}

func unset(a *state.State, c *state.Command) {
	c.Out = ""
	for _, name := range c.Operands {
		if a.Set(name, ""); a.Functions[name] != nil {
			a.Functions[name].Doubtful = true
		}
	}
}

func readVariables(a *state.State, c *state.Command) {
	c.Out = ""
	if !a.Spend(len(c.Stdin)) {
		return
	}
	values := []string{val.Derived(c.Stdin)}
	if len(c.Operands) <= 1 {
		values = val.Lines(c.Stdin)
	}
	for _, name := range append(c.All("a"), c.Operands...) {
		a.Set(name, values...)
	}
}

func readArray(a *state.State, c *state.Command) {
	if c.Out = ""; a.Spend(len(c.Stdin)) {
		a.Set(cmp.Or(c.Operand(0), "MAPFILE"), strings.Join(val.Lines(c.Stdin), val.FieldBreak))
	}
}

func echo(_ *state.State, c *state.Command) {
	args, end := c.Args(), "\n"
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		args = args[1:]
	}
	c.Out = val.DecodeEscapes(strings.Join(args, " ")) + end // As sh and zsh do even without -e.
}

func printf(a *state.State, c *state.Command) {
	var out strings.Builder
	format, args := val.DecodeEscapes(c.Operand(0)), val.After(c.Operands, 1)
	for used := true; used && a.Spend(len(format)); used = used && len(args) > 0 {
		used = false
		for rest := format; rest != ""; {
			text, verb, _ := strings.Cut(rest, "%")
			out.WriteString(text)
			width := verb
			verb = strings.TrimLeft(verb, "-+ #.0123456789")
			if _, precision, _ := strings.Cut(width[:len(width)-len(verb)], "."); IsShort(precision) && len(args) > 0 {
				args = append([]string{val.KeepSecrets(args[0], nil)}, args[1:]...)
			}
			if strings.HasPrefix(verb, "%") {
				out.WriteByte('%')
			} else if verb != "" && len(args) > 0 {
				out.WriteString(args[0])
				args, used = args[1:], true
			}
			rest = verb[min(1, len(verb)):]
		}
	}
	if c.Out = out.String(); c.Has("v") {
		a.Set(c.Value("v"), c.Out)
		c.Out = ""
	}
}

func mktemp(a *state.State, c *state.Command) {
	dir := cmp.Or(c.Value("p tmpdir"), a.Temp())
	if len(c.Operands) > 0 && !c.Has("p t tmpdir") {
		dir = path.Dir(c.Operands[0])
	}
	c.Out = a.Fresh(dir, "tmp.") + "\n"
}

func printPath(a *state.State, c *state.Command) {
	name := val.First(c.Operands)
	switch {
	case c.Name == "basename" && (!val.IsKnown(path.Base(name)) || strings.Contains(path.Base(name), "*")):
		name = val.SomeName
	case c.Name == "basename":
		name = strings.TrimSuffix(path.Base(name), c.Operand(1))
	case val.StartsUnknown(name) && !strings.Contains(name, "/"):
	case c.Name == "dirname" && !val.IsKnown(path.Base(name)): // A found file may lie at any depth.
		name = path.Dir(name) + "/" + val.Unknown
	case c.Name == "dirname":
		name = path.Dir(strings.TrimSuffix(name, "/"))
	case c.Name == "readlink" && !c.Has("f e m canonicalize"):
		name = val.Unknown
	default:
		name = a.Key(name)
	}
	c.Out = name + "\n"
}

func printsName(_ *state.State, c *state.Command) { c.Out = val.SomeName + "\n" }

func which(_ *state.State, c *state.Command) {
	c.Out = "/usr/bin/" + path.Base(val.First(c.Operands)) + "\n"
}

func listNames(a *state.State, c *state.Command) {
	switch {
	case len(c.Operands) == 0:
		c.Out = "*\n"
	case c.Has("d") || strings.Contains(c.Operands[0], "*"):
		c.Out = strings.Join(c.Operands, "\n") + "\n"
	default:
		c.Out = strings.Join(val.Each(c.Operands, func(name string) string {
			if namesFile(a, name) {
				return name
			}
			return val.Unknown
		}), "\n") + "\n"
	}
}

// namesFile reports whether an argument of ls is a file, which ls prints as given. What it prints for a directory is
// bare, and so of no known place.
func namesFile(a *state.State, name string) bool {
	isDir, isFile := a.Stat(name)
	return isFile || !isDir && a.IsHiddenName(path.Base(name))
}

// processOf starts a word that stands for the id of the process named after it.
const processOf = val.SomeName + "pid:"

func kill(a *state.State, c *state.Command) {
	if !c.Has("0") && slices.ContainsFunc(c.Operands, func(id string) bool { return id == processOf+"ssg" || strings.HasPrefix(id, processOf+"ssg ") }) {
		a.Report(c, fact.ChangeGuard)
	}
}
