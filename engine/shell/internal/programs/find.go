package programs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// narrowingTests are the tests of find that take a value and leave only some files.
// All that start with -newer are among them too.
const narrowingTests = "-regex -iregex -mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin -anewer -cnewer -mnewer -Bnewer -used -size " +
	"-user -group -uid -gid -perm -flags -context -links -inum -samefile -lname -ilname -xtype -xattrname"

// selection is what the tests of a find have picked so far.
type selection struct {
	state.Search
	roots    []string
	names    []string
	narrowed bool

	skipsNone bool // It also lists hidden and ignored files.
}

// everyFile is the glob of a search that has no test.
const everyFile = "**/*"

// files returns values that stand for the files found.
func (s selection) files(a *state.State) []string {
	var files []string
	for _, root := range s.roots {
		root = strings.TrimSuffix(root, "/") + "/"
		switch {
		case len(s.names) > 0:
		case s.narrowed:
			files = append(files, root+val.SomeName)
		default:
			files = append(files, root+"*")
			if s.Dir, s.Glob = a.Absolute(root), everyFile; s.skipsNone {
				a.Searches[a.Key(root+"*")] = s.Search
			}
		}
		for _, name := range s.names {
			if len(files) > state.MaxFields {
				return append(files, val.Unknown)
			}
			files = append(files, root+name)
			s.Dir, s.Glob = a.Absolute(root), "**/"+name
			a.Searches[a.Key(root+name)] = s.Search
		}
	}
	return files
}

func find(a *state.State, c *state.Command) {
	args := c.Args()
	for len(args) > 0 && val.Among(args[0], "-H -L -P -E -X -d -f -x -s -O0 -O1 -O2 -O3 -D --") {
		if args[0] == "-D" && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	found, secrets := selection{skipsNone: true}, ""
	for ; len(args) > 0 && !strings.HasPrefix(args[0], "-") && !val.Among(args[0], "( !"); args = args[1:] {
		found.roots = append(found.roots, args[0])
	}
	if found.roots == nil {
		found.roots = []string{"."}
	}
	negated, negatedGroups := false, 0
	for i := 0; i < len(args) && a.Spend(0); i++ {
		arg, value, counts := args[i], val.First(args[i+1:]), !negated && negatedGroups == 0
		switch {
		case arg == "(" && !counts:
			negatedGroups++
		case arg == ")":
			negatedGroups = max(0, negatedGroups-1)
		case val.Among(arg, "-name -iname -path -ipath -wholename -iwholename"):
			name := strings.TrimPrefix(strings.TrimPrefix(value, "./"), "*/")
			if i++; counts {
				found.names, found.NoCase = append(found.names, name), found.NoCase || arg[1] == 'i'
			} else {
				found.Except = append(found.Except, name)
			}
		case arg == "-maxdepth":
			found.Depth, _ = strconv.Atoi(value)
		case arg == "-printf":
			i++
		case val.Among(arg, narrowingTests) || strings.HasPrefix(arg, "-newer"):
			i++
			found.narrowed = found.narrowed || counts
		case val.Among(arg, "-empty -nouser -nogroup -executable") || arg == "-type" && val.Among(value, "l s p b c"):
			found.narrowed = found.narrowed || counts
		case arg == "-prune" && val.Among(value, "-o -or"):
			found.Except, found.names, found.narrowed = append(found.Except, found.names...), nil, false
		case arg == "-delete":
			a.File(c, fact.DeleteTree, found.files(a)...)
		case val.Among(arg, "-fprint -fprint0 -fprintf -fls"):
			a.File(c, fact.Overwrite, value)
		case val.Among(arg, "-exec -execdir -ok -okdir"):
			length := slices.IndexFunc(args[i+1:], func(word string) bool { return word == ";" || word == "+" })
			if length < 0 {
				length = len(args) - i - 1
			}
			restore := state.Swap(&a.Walking, true)
			secrets += runEach(a, args[i+1:i+1+length], "{}", found.files(a))
			restore()
			i += length + 1
			found.narrowed = found.narrowed || val.Among(val.First(val.After(args, i-length)), "grep test")
		}
		negated = arg == "!" || arg == "-not"
	}
	c.Out = strings.Join(found.files(a), "\n") + "\n" + secrets
}

func fd(a *state.State, c *state.Command) {
	args, run := c.Args(), []string(nil)
	if at := slices.IndexFunc(args, func(arg string) bool { return val.Among(arg, "-x -X --exec --exec-batch") }); at >= 0 {
		args, run = args[:at], args[at+1:]
	}
	c.Options = opt.Parse(args, "e t d E S o j c extension type max-depth min-depth exact-depth exclude size owner threads color "+
		"changed-within changed-before ignore-file max-results batch-size path-separator", opt.Anywhere)
	found := selection{roots: val.After(c.Operands, 1), narrowed: c.Has("e S o extension size owner changed-within changed-before")}
	found.Except = c.All("E exclude")
	found.Depth, _ = strconv.Atoi(c.Value("d max-depth"))
	if len(found.roots) == 0 {
		found.roots = []string{"."}
	}
	if name := strings.ReplaceAll(strings.Trim(c.Operand(0), "^$"), `\`, ""); strings.Trim(name, ".*") != "" {
		found.names = []string{name}
	}
	if len(run) > 0 && !slices.Contains(run, "{}") {
		run = append(slices.Clone(run), "{}")
	}
	runEach(a, run, "{}", found.files(a))
	c.Out = strings.Join(found.files(a), "\n") + "\n"
}

// runEach follows a command once for each value of its placeholder, and returns the secrets that it prints.
func runEach(a *state.State, template []string, placeholder string, values []string) (secrets string) {
	for _, value := range values {
		argv := val.Each(template, func(arg string) string {
			if !a.Spend(len(arg) + strings.Count(arg, placeholder)*len(value)) {
				return ""
			}
			return strings.ReplaceAll(arg, placeholder, value)
		})
		if a.Err != nil || len(template) == 0 {
			break
		}
		a.Subshell(func() { secrets = val.SecretsOf(secrets + a.RunArgs(argv, val.Unknown)) })
	}
	return secrets
}

func xargs(a *state.State, c *state.Command) {
	input := c.Stdin
	if name := c.Value("a arg-file"); name != "" {
		input = a.Read(c, name)
	}
	if !a.Spend(len(input)) {
		return
	}
	switch {
	case len(c.Operands) == 0:
		c.Out = input
	case c.Has("I i J replace"):
		c.Out += runEach(a, c.Operands, cmp.Or(c.Value("I i J replace"), "{}"), val.Lines(input))
	case c.Has("0 d null delimiter"):
		c.Out = a.RunArgs(slices.Concat(c.Operands, val.Lines(input)), val.Unknown)
	default:
		words := val.Each(strings.Fields(input), func(word string) string { return strings.Trim(word, `"'`) })
		c.Out = a.RunArgs(slices.Concat(c.Operands, words), val.Unknown)
	}
}

// parallel is GNU parallel, which hands its command to a shell.
func parallel(a *state.State, c *state.Command) {
	template, values := c.Operands, val.Lines(c.Stdin)
	if at := slices.Index(template, ":::"); at >= 0 {
		template, values = template[:at], template[at+1:]
	}
	code := strings.Join(template, " ")
	if !strings.Contains(code, "{}") {
		code += " {}"
	}
	if len(template) > 0 {
		values = val.Each(values, val.Quote)
	}
	c.Out += runEach(a, []string{"sh", "-c", code}, "{}", values)
}
