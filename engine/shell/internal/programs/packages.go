package programs

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// ownVerbs are the commands of pnpm, yarn and bun that no script or installed program of that name replaces.
const ownVerbs = "add audit bin cache config create dedupe dlx exec global import info init link list login logout ls npm outdated patch pm prune " +
	"rebuild remove rm store un uninstall unlink up update upgrade why x"

const (
	npmValued  = "w m L workspace package loglevel registry userconfig cache script-shell node-options tag otp access omit include message location"
	pnpmValued = "F filter filter-prod loglevel reporter workspace-concurrency test-pattern changed-files-ignore-pattern"
)

// lifecycles are the scripts that a package manager's own commands run.
var lifecycles = []struct{ verbs, scripts string }{
	{"install i ci", "preinstall install postinstall prepare"},
	{"publish", "prepublishOnly prepack prepare postpack publish postpublish"},
	{"pack", "prepack prepare postpack"},
	{"version", "preversion version postversion"},
}

// manifest is a package.json.
type manifest struct {
	state.Source `json:"-"`
	Name         string
	Scripts      map[string]string
	Workspaces   any
}

func manifestOf(source state.Source) (m manifest) {
	_ = json.Unmarshal([]byte(source.Text), &m) // A field of another type leaves the others as they are.
	m.Source = source
	return m
}

// packageManager follows the scripts that npm, pnpm, yarn and bun run, and the programs that the last three start by name.
func packageManager(a *state.State, c *state.Command, given opt.Options) {
	const valued = pnpmValued + " C prefix dir cwd workspace include exclude from j jobs require"
	words, all := given.Operands, given.Has("r recursive workspaces ws") || c.Name == "npm" && slices.Contains(c.Argv, "-ws")
	picks := given.All("F filter workspace w")
	next := func(n int) {
		more := opt.Parse(val.After(words, n), valued, opt.Leading)
		words, given.Flags, picks = more.Operands, slices.Concat(given.Flags, more.Flags), append(picks, more.All("F filter")...)
		all = all || more.Has("r recursive")
	}
	switch verb := given.Operand(0); {
	case verb == "workspace":
		picks = append(picks, given.Operand(1))
		next(2)
	case verb == "workspaces" && given.Operand(1) == "foreach":
		all = true
		next(2)
	case val.Among(verb, "workspaces recursive"):
		all = true
		next(1)
	}
	verb := val.First(words)
	runs := val.Among(verb, "run run-script rum urn")
	switch {
	case runs && c.Name == "npm":
		words = words[1:]
	case runs:
		next(1)
	case len(words) == 0 && c.Name == "yarn" && len(c.Args()) == 0:
		words = []string{"install"}
	case c.Name == "npm" && val.Among(verb, "t tst"):
		words = append([]string{"test"}, words[1:]...)
	}
	if len(words) == 0 || given.Has("help h version dry-run") || !runs && (val.Among(verb, ownVerbs) || c.Name == "bun" && val.Among(verb, "test build")) {
		return
	}
	name, args := words[0], words[1:]
	if val.First(args) == "--" {
		args = args[1:]
	}
	steps, startsProgram := []string{"pre" + name, name, "post" + name}, c.Name != "npm"
	if at := slices.IndexFunc(lifecycles, func(row struct{ verbs, scripts string }) bool { return val.Among(name, row.verbs) }); at >= 0 && !runs {
		if given.Has("ignore-scripts") || slices.Contains(args, "--ignore-scripts") || slices.Contains(args, "--dry-run") || at == 0 && len(opt.Parse(args, "", opt.Anywhere).Operands) > 0 {
			return
		}
		steps, name, startsProgram = strings.Fields(lifecycles[at].scripts), "", false
	} else if c.Name == "npm" && !runs && !val.Among(name, "test start stop restart") {
		return
	} else if given.Has("ignore-scripts") {
		steps = steps[1:2]
	}
	a.Subshell(func() {
		if dir := given.Value("C prefix dir cwd"); dir != "" && (c.Name == "bun" || dir != c.Value("C prefix dir cwd")) { // The row has taken the leading one.
			a.ChangeDir(dir)
		}
		for _, m := range chosen(a, picks, all, c.Name == "pnpm" && given.Has("w workspace-root")) {
			if _, has := m.Scripts[name]; has || name == "" {
				startsProgram = false
				m.run(a, c, steps, name, args)
			}
		}
		switch {
		case !startsProgram:
		case c.Name == "bun" && (path.Ext(name) != "" || strings.Contains(name, "/")):
			a.RunArgs(append([]string{interpreterOf(name, "node")}, words...), c.Stdin)
		default:
			a.RunRest(c, words)
		}
	})
}

// npm takes its options anywhere before "--".
func npm(a *state.State, c *state.Command) {
	if val.Among(opt.Parse(c.Args(), npmValued, opt.Leading).Operand(0), "exec x") {
		return
	}
	args := slices.DeleteFunc(slices.Clone(c.Args()), func(arg string) bool { return arg == "-ws" })
	packageManager(a, c, seekScript(a, args, npmValued+" C prefix", opt.Anywhere))
}

// seekScript sorts a package manager's arguments so that an unknown option's value is not taken for a verb or a script.
func seekScript(a *state.State, args []string, valued string, style opt.Style) opt.Options {
	return opt.Seek(args, valued, style, func(given opt.Options) bool {
		source, _ := a.Nearest("package.json")
		_, isScript := manifestOf(source).Scripts[given.Operand(0)]
		return isScript || val.Among(given.Operand(0), ownVerbs+" run run-script workspace workspaces install i ci publish") || hasVerbs(given.Operand(0))
	})
}

// pnpm and yarn leave all after a script's name to the script.
func pnpm(a *state.State, c *state.Command) {
	packageManager(a, c, seekScript(a, c.Args(), pnpmValued+" C dir cwd", opt.Leading))
}

// monorepo is turbo and lerna, which run a script in each workspace.
func monorepo(a *state.State, c *state.Command) {
	if c.Dashes >= 0 {
		c.Operands = c.Operands[:c.Dashes]
	}
	for _, m := range chosen(a, c.All("F filter scope"), true, false) {
		for _, name := range c.Operands {
			m.run(a, c, []string{name}, name, nil)
		}
	}
}

// runAll is npm-run-all, whose operands are globs of scripts, each perhaps with arguments.
func runAll(a *state.State, c *state.Command) {
	for _, operand := range c.Operands {
		runMatching(a, c, operand)
	}
}

func runMatching(a *state.State, c *state.Command, operand string) {
	words := strings.Fields(operand)
	source, _ := a.Nearest("package.json")
	m, glob := manifestOf(source), strings.ReplaceAll(val.First(words), ":", "/")
	stem, deep := strings.CutSuffix(val.First(words), "**")
	for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
		if deep && strings.HasPrefix(name, stem) || val.Matches(glob, strings.ReplaceAll(name, ":", "/")) {
			m.run(a, c, []string{"pre" + name, name, "post" + name}, name, slices.DeleteFunc(slices.Clone(words[1:]), func(arg string) bool { return arg == "--" }))
		}
	}
}

// eachOperandIsCode runs each operand, of which "npm:build" is concurrently's short form for a script.
func eachOperandIsCode(a *state.State, c *state.Command) {
	for _, code := range c.Operands {
		if tool, script, _ := strings.Cut(code, ":"); val.Among(tool, "npm pnpm yarn bun") {
			runMatching(a, c, strings.Replace(script+"\n", "*\n", "**", 1))
		} else {
			a.ShellCode(code, val.Unknown)
		}
	}
}

// run follows some of a package's scripts. The one that was asked for gets the arguments.
func (m manifest) run(a *state.State, c *state.Command, steps []string, asked string, args []string) {
	for _, step := range steps {
		code, ok := m.Scripts[step]
		if !ok {
			continue
		}
		script := m.Part(taskName(a, c, step, step == asked), func(read func(string) string) bool {
			return manifestOf(state.Source{Text: val.Plain(read(m.File))}).Scripts[step] == m.Scripts[step]
		})
		if step == asked && len(args) > 0 {
			code += " " + val.QuoteAll(args)
		}
		a.Start(script, func() {
			a.Subshell(func() {
				a.Set("INIT_CWD", a.Dir)
				a.Set("npm_execpath", "npm")
				a.Dir, a.Params = path.Dir(m.File), []string{"sh"}
				a.Code(code, c.Stdin)
			})
		})
	}
}

// taskName is a task's link in a chain. The line's own command comes first, and stands for the task that it names.
func taskName(a *state.State, c *state.Command, task string, named bool) string {
	switch {
	case a.Script != nil:
		return task
	case named:
		return c.Text
	}
	return c.Text + " > " + task
}

// chosen returns the nearest package, or the workspaces that are picked by name or directory, or all of them, or their root.
func chosen(a *state.State, picks []string, all, root bool) (found []manifest) {
	source, ok := a.Nearest("package.json")
	if len(picks) == 0 && !all && !root || !ok {
		return []manifest{manifestOf(source)}
	}
	start := a.Dir
	defer state.Swap(&a.Dir, start)()
	for ; ok && a.Spend(len(source.Text)); source, ok = a.Nearest("package.json") {
		a.Dir = path.Dir(source.File)
		globs := workspaceGlobs(a, manifestOf(source))
		if globs != nil && root {
			return []manifest{manifestOf(source)}
		}
		for _, glob := range globs {
			for _, file := range a.Matching(strings.ReplaceAll(glob, "**", "*") + "/package.json") {
				member, _ := a.Load(file)
				if m := manifestOf(member); len(picks) == 0 || slices.ContainsFunc(picks, func(pick string) bool { return m.isPicked(pick, start) }) {
					found = append(found, m)
				}
			}
		}
		if globs != nil || a.Dir == path.Dir(a.Dir) {
			break
		}
		a.Dir = path.Dir(a.Dir)
	}
	return found
}

func (m manifest) isPicked(pick, from string) bool {
	pick = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(pick, "..."), "..."), "^{}")
	dir, wanted := path.Dir(m.File), path.Join(from, strings.ReplaceAll(pick, "**", "*"))
	return val.Matches(pick, m.Name) || val.Matches(pick, path.Base(m.Name)) || val.Matches(wanted, dir) || wanted == path.Dir(dir)
}

func workspaceGlobs(a *state.State, m manifest) (globs []string) {
	listed := m.Workspaces
	if nested, ok := listed.(map[string]any); ok {
		listed = nested["packages"]
	}
	items, _ := listed.([]any)
	for _, item := range items {
		if glob, ok := item.(string); ok {
			globs = append(globs, glob)
		}
	}
	yaml, _ := a.Load("pnpm-workspace.yaml")
	for line := range strings.Lines(yaml.Text) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "-" {
			globs = append(globs, strings.Trim(words[1], `"'`))
		}
	}
	return globs
}
