package programs

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// makefile reads GNU make's language, as far as it decides which commands run.
type makefile struct {
	taskFile
	*state.State
	dir       string
	given     map[string]string // On the command line, and the automatic variables.
	reading   bool              // No command runs yet, and a variable that is not set is empty.
	depth     int
	steps     int // What is left for expanding, which goes on after the analysis where git's version is read.
	done      map[string]bool
	patterns  []string
	reread    func(loader) taskFile
	makefiles state.Source
}

func runMake(a *state.State, c *state.Command) {
	given, goals := map[string]string{}, []string(nil)
	for _, operand := range c.Operands {
		if name, value, ok := strings.Cut(operand, "="); ok {
			given[strings.TrimRight(name, ":+?")] = value
		} else if strings.Trim(operand, "0123456789"+val.Marks) != "" || !c.Has("j l jobs") { // Not the number of -j 4.
			goals = append(goals, operand)
		}
	}
	given["MAKECMDGOALS"] = strings.Join(goals, " ")
	files := c.All("f file makefile")
	if slices.Contains(files, "-") {
		files = []string{a.Pipe(c.Stdin)}
	}
	for name := range strings.FieldsSeq("GNUmakefile makefile Makefile") {
		if source, ok := a.Load(name); files == nil && ok {
			files = []string{source.File}
		}
	}
	if files == nil {
		return
	}
	dir, files := a.Dir, val.Each(files, a.Key)
	fresh := func() *makefile {
		return &makefile{taskFile: newTaskFile(), State: a, dir: dir, given: given, steps: 8 * state.MaxScriptBytes, done: map[string]bool{}}
	}
	m := fresh()
	m.makefiles = state.Source{File: files[0]}
	m.reread = func(load loader) taskFile { return fresh().parseAll(files, load) }
	m.parseAll(files, m.load(a))
	if goals == nil {
		goals = strings.Fields(cmp.Or(m.expand(m.variables[".DEFAULT_GOAL"]), m.first))
	}
	a.Subshell(func() {
		for name, value := range given { // They also reach an inner make.
			a.Set(name, value)
		}
		for _, goal := range goals {
			m.build(goal, taskName(a, c, goal, len(goals) == 1), 0)
		}
	})
}

func (m *makefile) parseAll(files []string, load loader) taskFile {
	defer state.Swap(&m.reading, true)()
	m.variables["MAKEFILE_LIST"] = files[0]
	for _, file := range files {
		m.parse(load(file), load, 0)
	}
	return m.taskFile
}

// conditional is an ifeq or one of its kin. Where the condition is not known, all its branches count.
type conditional struct{ skips, taken bool }

func (m *makefile) parse(text string, load loader, depth int) {
	var current []*task
	var open []conditional
	if m.steps -= len(text); m.steps < 0 || depth > maxExpansions {
		return
	}
	lines := strings.Split(strings.NewReplacer("\\\n\t", " ", "\\\n", " ").Replace(text), "\n")
	for i := 0; i < len(lines) && len(open) < state.MaxDepth; i++ {
		skips := slices.ContainsFunc(open, func(c conditional) bool { return c.skips })
		if recipe, ok := strings.CutPrefix(lines[i], "\t"); ok && current != nil {
			for _, t := range current {
				if m.steps -= len(lines[i]); !skips && m.steps > 0 {
					t.lines = append(t.lines, recipe)
				}
			}
			continue
		}
		line, _, _ := strings.Cut(strings.TrimSpace(lines[i]), "#")
		line = strings.TrimPrefix(strings.TrimPrefix(line, "export "), "override ")
		word, rest := firstWord(line)
		switch at := indexOutside(line, ":="); {
		case val.Among(word, "ifeq ifneq ifdef ifndef"):
			open = append(open, m.branch(conditional{}, line))
		case word == "else" && len(open) > 0:
			open[len(open)-1] = m.branch(open[len(open)-1], rest)
		case word == "endif" && len(open) > 0:
			open = open[:len(open)-1]
		case word == "define":
			start := i + 1
			for i++; i < len(lines) && strings.TrimSpace(lines[i]) != "endef"; {
				i++
			}
			if name, _ := firstWord(rest); !skips {
				m.variables[name] = strings.Join(lines[start:i], "\n")
			}
		case skips:
		case val.Among(word, "include -include sinclude"):
			for name := range strings.FieldsSeq(m.expand(rest)) {
				if !m.Layout.System.IsAbs(name) {
					name = path.Join(m.dir, name)
				}
				m.parse(load(name), load, depth+1)
			}
		case at < 0:
		case strings.HasPrefix(strings.TrimLeft(line[at:], ":"), "="):
			current = nil
			m.assign(line)
		default:
			current = m.rule(line[:at], strings.TrimLeft(line[at:], ":"))
		}
	}
}

func firstWord(line string) (word, rest string) {
	end := strings.IndexAny(line+" ", " \t(")
	return line[:end], strings.TrimSpace(line[end:])
}

// indexOutside is strings.IndexAny for what stands in no brackets.
func indexOutside(text, chars string) int {
	depth := 0
	for i := range len(text) {
		switch char := text[i]; {
		case depth == 0 && strings.IndexByte(chars, char) >= 0:
			return i
		case char == '(' || char == '{':
			depth++
		case char == ')' || char == '}':
			depth--
		}
	}
	return -1
}

func (m *makefile) branch(before conditional, condition string) conditional {
	word, rest := firstWord(condition)
	holds, sides := true, ""
	switch word {
	case "ifdef", "ifndef":
		sides = m.expand("$(" + rest + ")")
		holds = (sides != "") == (word == "ifdef")
	case "ifeq", "ifneq":
		rest = strings.TrimSuffix(strings.TrimPrefix(rest, "("), ")")
		at := max(cmp.Or(indexOutside(rest, ",")+1, indexOutside(rest, " ")+1), 1)
		left, right := m.expand(rest[:at-1]), m.expand(rest[min(at, len(rest)):])
		sides, holds = left+right, (strings.Trim(left, ` "'`) == strings.Trim(right, ` "'`)) == (word == "ifeq")
	}
	if before.taken || !val.IsKnown(sides) {
		return conditional{skips: before.taken, taken: before.taken}
	}
	return conditional{skips: !holds, taken: holds}
}

func (m *makefile) assign(line string) {
	left, value, _ := strings.Cut(line, "=")
	name, value := strings.TrimRight(left, " \t:+?!"), strings.TrimSpace(value)
	old, isSet := m.variables[name]
	if m.steps -= len(old) * (1 + strings.Count(value, name)); m.steps < 0 {
		return
	}
	switch left[max(len(left)-1, 0):] {
	case "?":
		if isSet || m.Variable(name) != nil {
			return
		}
	case "+":
		value = strings.TrimSpace(old + " " + value)
	case "!":
		value = "$(shell " + value + ")"
	case ":":
		value = strings.ReplaceAll(value, "$("+name+")", old)
	}
	m.variables[name] = value
}

// rule records "targets: needs; recipe", and returns the tasks that the next lines belong to.
func (m *makefile) rule(targets, rest string) (tasks []*task) {
	needs, recipe, hasRecipe := strings.Cut(rest, ";")
	if indexOutside(needs, "=") >= 0 { // A variable for these targets only.
		return nil
	}
	needed := strings.Fields(m.expand(needs))
	for name := range strings.FieldsSeq(m.expand(targets)) {
		if m.steps -= 16 * len(needed); m.steps < 0 {
			break
		}
		t := cmp.Or(m.tasks[name], &task{})
		if t.needs = append(t.needs, needed...); hasRecipe {
			t.lines = append(t.lines, recipe)
		}
		if m.first == "" && !strings.Contains(name, "%") && (name[0] != '.' || strings.Contains(name, "/")) {
			m.first = name
		}
		if m.tasks[name] == nil && strings.Contains(name, "%") {
			m.patterns = append(m.patterns, name)
		}
		m.tasks[name], tasks = t, append(tasks, t)
	}
	return tasks
}

// taskFor returns the rule of a target: its own, or else a pattern's, with what the % stands for.
func (m *makefile) taskFor(target string) (name, stem string) {
	if m.tasks[target] != nil {
		return target, ""
	}
	if m.steps -= 16 * len(m.patterns); m.steps < 0 {
		return "", ""
	}
	for _, pattern := range m.patterns {
		before, after, ok := strings.Cut(pattern, "%")
		if ok && len(pattern) > len(name) && len(target) >= len(pattern) && strings.HasPrefix(target, before) && strings.HasSuffix(target, after) {
			name, stem = pattern, target[len(before):len(target)-len(after)]
		}
	}
	return name, stem
}

func (m *makefile) build(target, link string, depth int) {
	if m.done[target] || depth > maxExpansions {
		return
	}
	m.done[target] = true
	name, stem := m.taskFor(target)
	t := m.tasks[name]
	if t == nil {
		return
	}
	needs := strings.Fields(strings.NewReplacer("%", stem, "|", "").Replace(strings.Join(t.needs, " ")))
	if len(needs) == 0 && !slices.Contains(cmp.Or(m.tasks[".PHONY"], t).needs, target) {
		if isDir, isFile := m.Stat(target); isDir || isFile { // It is up to date.
			return
		}
	}
	for _, need := range needs {
		m.build(need, link+" > "+need, depth+1)
	}
	m.given["@"], m.given["*"], m.given["<"], m.given["^"] = target, stem, val.First(needs), strings.Join(needs, " ")
	m.follow(m.State, m.makefiles, link, name, m.reread, func() {
		var lines []string
		for line := range strings.Lines(m.expand(strings.Join(t.lines, "\n"))) {
			lines = append(lines, strings.TrimLeft(line, "@-+ \t"+val.Unknown))
		}
		if m.tasks[".ONESHELL"] != nil {
			lines = []string{strings.Join(lines, "")}
		}
		for _, line := range lines {
			m.ShellCode(line, val.Unknown)
		}
	})
}

// expand replaces the variables and functions in a text.
func (m *makefile) expand(text string) string {
	if m.steps -= len(text) + 16; m.steps < 0 || m.depth > maxExpansions {
		return val.Unknown
	}
	defer state.Swap(&m.depth, m.depth+1)()
	var out strings.Builder
	for m.steps > 0 {
		plain, rest, _ := strings.Cut(text, "$")
		if out.WriteString(plain); rest == "" {
			break
		}
		reference, end := rest[:1], 1
		if reference == "(" || reference == "{" {
			if end = indexOutside(rest[1:], ")}") + 2; end < 2 {
				break
			}
			reference = rest[1 : end-1]
		}
		value := reference
		if rest[0] != '$' {
			value = m.reference(reference)
		}
		m.steps -= len(value)
		out.WriteString(value)
		text = rest[end:]
	}
	return out.String()
}

func (m *makefile) reference(text string) string {
	function, rest, isCall := strings.Cut(text, " ")
	if !isCall {
		return m.value(m.expand(text))
	}
	var args []string
	for tail := rest + ","; len(args) < state.MaxAlternatives; {
		at := indexOutside(tail, ",")
		if at < 0 {
			break
		}
		args, tail = append(args, tail[:at]), tail[at+1:]
	}
	arg := func(n int) string { return strings.TrimSpace(m.expand(append(val.After(args, n), "")[0])) }
	switch function {
	case "shell":
		if !m.reading && m.Script != nil {
			return strings.Join(strings.Fields(m.ShellCode(m.expand(rest), val.Unknown)), " ")
		}
	case "call":
		values := val.Each(args, m.expand)
		defer state.Swap(&m.given, maps.Clone(m.given))()
		for i, value := range values[:min(len(values), 10)] {
			m.given[string(rune('0'+i))] = value
		}
		return m.value(strings.TrimSpace(val.First(values)))
	case "if":
		if condition := arg(0); condition == "" {
			return arg(2)
		} else if val.IsKnown(condition) {
			return arg(1)
		}
	case "or":
		return cmp.Or(arg(0), arg(1))
	case "strip", "wildcard", "sort", "lastword", "firstword":
		if value := arg(0); function == "strip" || !m.reading && (function == "wildcard" || !strings.Contains(value, " ")) {
			return value
		}
	case "abspath", "realpath":
		if !m.reading {
			return m.Key(arg(0))
		}
	case "dir":
		if value := arg(0); val.IsKnown(value) {
			return path.Dir(value) + "/"
		}
	case "info", "warning", "error", "eval":
		return ""
	}
	return val.Unknown
}

func (m *makefile) value(name string) string {
	if value, ok := m.given[name]; ok {
		return value
	}
	m.used = append(m.used, name)
	if text, ok := m.variables[name]; ok {
		return m.expand(text)
	}
	switch values := m.Variable(name); {
	case name == "MAKE":
		return "make"
	case name == "RM":
		return "rm -f"
	case name == "CURDIR":
		return m.dir
	case values == nil && m.reading:
		return ""
	default:
		return val.First(values)
	}
}
