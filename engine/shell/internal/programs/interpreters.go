package programs

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/inline"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

func python(a *state.State, c *state.Command) {
	// Python's own options end after -c or -m.
	args, rest := c.Args(), []string(nil)
	if at := slices.IndexFunc(args, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsAny(arg[len(arg)-1:], "cm") && !strings.Contains(arg, " ")
	}); at >= 0 && len(opt.Parse(args[:at], "W X", opt.Leading).Operands) == 0 {
		args, rest = args[:min(at+2, len(args))], val.After(args, at+2)
	}
	c.Options = opt.Parse(args, "c m W X", opt.Leading)
	c.Operands = slices.Concat(c.Operands, rest)
	switch module := c.Value("m"); {
	case val.Among(module, "json.tool base64"):
		a.Read(c, opt.Parse(rest, "indent", opt.Anywhere).Operands...)
	case module == "http.server":
		a.File(c, fact.Read, opt.Parse(rest, "d directory", opt.Anywhere).Value("d directory"))
	case val.Among(module, "awscli django alembic flask twine poetry"):
		a.RunArgs(append([]string{strings.TrimSuffix(module, "cli")}, rest...), c.Stdin)
	case module != "":
		for _, file := range [...]string{"%.py", "%/__main__.py", "src/%.py", "src/%/__main__.py"} {
			interpretFile(a, c, append([]string{strings.Replace(file, "%", strings.ReplaceAll(module, ".", "/"), 1)}, rest...), inline.Python)
		}
	case state.ProgramName(c.Operand(0)) == "manage.py":
		a.RunRest(c, c.Operands)
	default:
		interpret(a, c, c.All("c"), inline.Python)
	}
}

func node(a *state.State, c *state.Command) {
	code := c.All("e p eval print")
	switch verb := c.Operand(0); {
	case slices.Contains(c.Argv, "-pe") || c.Value("p") == "-e":
		code = []string{verb}
	case c.Name == "deno" && verb == "eval":
		code = []string{c.Argv[len(c.Argv)-1]}
	case c.Name == "bun" && verb == "x":
		wrap(a, c, c.Operands[1:])
		return
	case c.Name == "bun" && len(code) == 0 && len(c.Operands) > 0:
		packageManager(a, c, seekScript(a, c.Args(), nodeValued, opt.Leading))
		return
	case c.Has("run"):
		c.Operands = append([]string{"run", c.Value("run")}, c.Operands...)
		packageManager(a, c, c.Options)
		return
	case c.Has("c check test"):
		return
	case c.Name == "tsx" && verb == "watch":
		c.Options = opt.Parse(c.Operands[1:], "", opt.Leading)
	case c.Name == "deno" && verb == "run":
		if c.Options = opt.Parse(c.Operands[1:], "", opt.Leading); val.IsAddress(c.Operand(0)) {
			a.Report(c, fact.RunDownload)
		}
	}
	if _, isFile := a.Stat(c.Operand(0)); !isFile && len(code) == 0 && len(c.Operands) > 0 {
		for _, end := range [...]string{".js", ".ts", "/index.js"} {
			interpretFile(a, c, append([]string{c.Operands[0] + end}, c.Operands[1:]...), inline.JavaScript)
		}
	}
	interpret(a, c, code, inline.JavaScript)
}

func perlOrRuby(a *state.State, c *state.Command) {
	code := c.All("e E")
	if len(code) > 0 && c.Has("i") {
		touch(a, c, &program{effect: fact.Read, inPlace: "i"}, c.Operands)
	} else if len(code) > 0 && (c.Has("n p") || strings.Contains(code[0], "<>") || strings.Contains(code[0], "ARGF")) {
		a.Read(c, c.Operands...)
	}
	interpret(a, c, code, inline.Perl)
}

// interpret follows the code that an interpreter gets: inline, from a file, or on its input.
func interpret(a *state.State, c *state.Command, given []string, language inline.Language) {
	params := append([]string{c.Name}, c.Operands...)
	switch code := strings.Join(given, "\n"); {
	case len(given) > 0:
		if strings.Contains(c.Stdin, val.Downloaded) && inline.Evaluates(code, language) {
			a.Report(c, fact.RunDownload)
		}
		interpretCode(a, c, code, params, language)
	case len(c.Operands) > 0 && (c.Dashes != 0 || c.Name != "php"):
		interpretFile(a, c, c.Operands, language)
	case !c.Has("v V version"):
		a.FollowInput(c, func(code string) { interpretCode(a, c, code, params, language) })
	}
}

// interpretFile follows the file that params start with. In the other languages, only one that the line writes is.
func interpretFile(a *state.State, c *state.Command, params []string, language inline.Language) {
	if language == inline.JavaScript || language == inline.Python && !val.Among(c.Name, "lua luajit rscript julia") || a.Content(c, params[0]) != val.Unknown {
		a.FollowFile(c, params[0], func(code string) { interpretCode(a, c, code, params, language) })
	}
}

func interpretCode(a *state.State, c *state.Command, code string, params []string, language inline.Language) {
	if strings.HasPrefix(strings.TrimSpace(code), val.Downloaded) {
		a.Report(c, fact.RunDownload)
		return
	}
	a.Subshell(func() {
		a.Params = params
		inline.Follow(a, c, code, language)
	})
}
