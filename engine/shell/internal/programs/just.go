package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// justfile runs the recipes of just.
type justfile struct {
	taskFile
	*state.State
	source       state.Source
	given        map[string]string // On the command line.
	done         map[string]bool
	depth, steps int
}

func runJust(a *state.State, c *state.Command) {
	j := &justfile{taskFile: newTaskFile(), State: a, given: map[string]string{}, done: map[string]bool{}}
	words := c.Operands
	if name := c.Value("set"); name != "" && len(words) > 0 {
		j.given[name], words = words[0], words[1:]
	}
	for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		j.given[name] = value
	}
	a.Subshell(func() {
		if dir, recipe := path.Split(val.First(words)); dir != "" {
			a.ChangeDir(dir)
			words = append(strings.Fields(recipe), words[1:]...)
		}
		if j.source, _ = a.Load(c.Value("f justfile")); !c.Has("f justfile") {
			j.source, _ = a.Nearest("justfile Justfile .justfile")
		}
		if j.source.Text == "" {
			return
		}
		a.ChangeDir(cmp.Or(c.Value("d working-directory"), path.Dir(j.source.File)))
		j.parseJust(j.source.File, j.load(a), 0)
		if len(words) == 0 {
			words = []string{j.first}
		}
		for alone := true; len(words) > 0; alone = false {
			name, count := cmp.Or(j.variables["alias "+words[0]], words[0]), 0
			if t := j.tasks[name]; t != nil {
				if count = min(len(t.params), len(words)-1); slices.ContainsFunc(t.params, isVariadic) {
					count = len(words) - 1
				}
			}
			j.run(name, words[1:1+count], taskName(a, c, name, alone && len(words) == 1+count))
			words = words[1+count:]
		}
	})
}

func isVariadic(param string) bool { return strings.ContainsAny(param[:1], "*+") }

func (f *taskFile) parseJust(file string, load loader, depth int) {
	var current *task
	attributes := ""
	if f.variables["import "+file] != "" || depth > maxExpansions {
		return
	}
	f.variables["import "+file] = file
	for line := range strings.SplitSeq(load(file), "\n") {
		if line == "" || line[0] == ' ' || line[0] == '\t' {
			if current != nil && line != "" {
				current.lines = append(current.lines, line)
			}
			continue
		}
		words := justWords(strings.TrimPrefix(strings.TrimPrefix(line, "export "), "@"))
		colon := slices.Index(words, ":")
		switch {
		case len(words) < 2 && line[0] != '[':
		case line[0] == '[':
			attributes += line
		case val.Among(words[0], "import import?") && colon < 0:
			f.parseJust(path.Join(path.Dir(file), strings.Trim(words[1], `"'`)), load, depth+1)
		case slices.Contains(words, ":="):
			at := slices.Index(words, ":=")
			f.variables[strings.Join(words[:at], " ")], current = strings.Join(words[at+1:], " "), nil
		case colon > 0:
			current = &task{params: words[1:colon], needs: words[colon+1:], attributes: attributes}
			if f.tasks[words[0]] = current; f.first == "" && depth == 0 || strings.Contains(attributes, "[default]") {
				f.first = words[0]
			}
			attributes = ""
		}
	}
}

// justWords splits a line at blanks, colons and operators, but not inside quotes or brackets.
func justWords(line string) (words []string) {
	start, depth := 0, 0
	flush := func(end, next int) {
		if start < end {
			words = append(words, line[start:end])
		}
		start = next
	}
	for i := 0; i < len(line); i++ {
		switch char := line[i]; {
		case char == '"' || char == '\'' || char == '`':
			i += 1 + strings.IndexByte(line[i+1:], char)
		case char == '(':
			depth++
		case char == ')':
			depth--
		case depth > 0:
		case char == '#':
			flush(i, len(line))
			return words
		case char == ' ' || char == '\t' || char == ',':
			flush(i, i+1)
		case strings.HasPrefix(line[i:], ":="):
			flush(i, i)
			flush(i+2, i+2)
			i++
		case char == ':' || char == '/' || char == '+' && start < i:
			flush(i, i)
			flush(i+1, i+1)
		}
	}
	flush(len(line), len(line))
	return words
}

func (j *justfile) run(name string, args []string, link string) {
	t, key := j.tasks[name], name+" "+val.QuoteAll(args)
	if t == nil || j.done[key] || len(j.done) > state.MaxAlternatives {
		return
	}
	j.done[key] = true
	params := map[string]string{}
	for i, param := range t.params {
		name, preset, _ := strings.Cut(strings.TrimLeft(param, "*+$"), "=")
		switch {
		case i >= len(args):
			params[name] = j.evaluate(preset, params)
		case isVariadic(param):
			params[name] = strings.Join(args[i:], " ")
		default:
			params[name] = args[i]
		}
	}
	for _, need := range t.needs {
		if words := justWords(strings.TrimSuffix(strings.TrimPrefix(need, "("), ")")); len(words) > 0 {
			j.run(words[0], val.Each(words[1:], func(word string) string { return j.evaluate(word, params) }), link+" > "+words[0])
		}
	}
	reread := func(load loader) taskFile {
		old := newTaskFile()
		old.parseJust(j.source.File, load, 0)
		return old
	}
	j.follow(j.State, j.source, link, name, reread, func() {
		j.Subshell(func() {
			for name, value := range params {
				j.Set(name, value)
			}
			j.Params = append([]string{name}, args...)
			j.body(t, params)
		})
	})
}

func (j *justfile) body(t *task, params map[string]string) {
	if strings.Contains(t.attributes, "no-cd") {
		j.ChangeDir(val.First(j.Variable("OLDPWD")))
	} else if _, dir, ok := strings.Cut(t.attributes, "working-directory"); ok {
		dir, _, _ = strings.Cut(dir, "]")
		j.ChangeDir(strings.Trim(dir, `:()"' `))
	} else if dir := j.variables["set working-directory"]; dir != "" {
		j.ChangeDir(j.evaluate(dir, nil))
	}
	var body strings.Builder
	for _, line := range t.lines {
		indent := len(t.lines[0]) - len(strings.TrimLeft(t.lines[0], " \t"))
		for line = line[min(indent, len(line)):] + "\n"; line != "" && j.Spend(len(line)); {
			plain, rest, found := strings.Cut(line, "{{")
			expression, rest, _ := strings.Cut(rest, "}}")
			if body.WriteString(plain); found {
				body.WriteString(j.evaluate(expression, params))
			}
			line = rest
		}
	}
	if interpreter := shebang(body.String()); interpreter != nil {
		j.RunArgs(slices.Concat(interpreter, []string{j.Pipe(body.String())}, j.Params[1:]), val.Unknown)
	} else if strings.Contains(t.attributes, "[script") {
		j.Code(body.String(), val.Unknown)
	} else {
		for line := range strings.Lines(strings.ReplaceAll(body.String(), "\\\n", " ")) {
			j.ShellCode(strings.TrimLeft(line, "@-"), val.Unknown)
		}
	}
}

// evaluate gives the value of an expression: strings, names and calls, joined with + or /.
func (j *justfile) evaluate(expression string, params map[string]string) (value string) {
	if j.steps++; j.depth > maxExpansions || j.steps > state.MaxFields {
		return val.Unknown
	}
	defer state.Swap(&j.depth, j.depth+1)()
	for _, word := range justWords(expression) {
		function, args, isCall := strings.Cut(strings.TrimSuffix(word, ")"), "(")
		given, isGiven := params[word]
		switch {
		case word == "if", len(value) > val.MaxPath:
			return val.Unknown
		case word == "+":
		case word == "/":
			value += word
		case word[0] == '"' || word[0] == '\'':
			value += strings.Trim(word, word[:1])
		case word[0] == '`' && j.Script != nil:
			value += strings.TrimSpace(j.ShellCode(strings.Trim(word, "`"), val.Unknown))
		case isGiven || j.given[word] != "":
			value += cmp.Or(given, j.given[word])
		case isCall:
			value += j.call(function, args, params)
		default:
			j.used = append(j.used, word)
			value += j.evaluate(cmp.Or(j.variables[word], "if"), nil)
		}
	}
	return value
}

func (j *justfile) call(function, args string, params map[string]string) string {
	switch words := justWords(args); {
	case function == "" || function == "quote":
		return j.evaluate(args, params)
	case val.Among(function, "justfile_directory justfile_dir source_directory source_dir"):
		return path.Dir(j.source.File)
	case val.Among(function, "home_directory home_dir"):
		return j.Home()
	case function == "just_executable":
		return "just"
	case val.Among(function, "env env_var env_var_or_default") && len(words) > 0:
		if values := j.Variable(j.evaluate(words[0], params)); values != nil || len(words) == 1 {
			return val.First(values)
		}
		return j.evaluate(strings.Join(words[1:], " "), params)
	}
	return val.Unknown
}
