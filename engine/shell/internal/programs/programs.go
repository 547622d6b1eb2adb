// Package programs holds the tables of what each program does with its arguments.
package programs

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// program is a row of knowledge about programs. All lists are words with spaces between them.
type program struct {
	names  string
	valued string // Options that take a value, besides those in the fields below.
	style  opt.Style

	skip    int         // Leading operands that are no files and no command: a pattern, a mode, a duration.
	instead string      // Options that stand in for those operands.
	effect  fact.Effect // What happens to the files that the other operands name.
	inPlace string      // Options with which they are overwritten instead.
	tree    string      // Options that make a delete or chmod recursive.
	harmful string      // If set, the effect needs one of these options.
	dry     string      // Options with which nothing happens.
	passes  bool        // It prints what it reads, or lines of it.

	reads  string // Options whose value is a file to read.
	writes string // Options whose value is a file to overwrite.
	runs   string // Options whose value is shell code.
	chdir  string // Options whose value is the directory to work in.

	verbs string // If set, it wraps a command only after one of these, such as "run".
	wraps bool   // The other operands are a command.

	run func(*state.State, *state.Command) // What the fields cannot say.
}

// Known reports whether a program has a row.
func Known(name string) bool { return rowOf(name) != nil }

func rowOf(name string) *program {
	name = family(name)
	for _, table := range [...][]program{builtins, filePrograms, runners, services} {
		for i := range table {
			if val.Among(name, table[i].names) {
				return &table[i]
			}
		}
	}
	return nil
}

// family reduces python3.12 to python, mkfs.ext4 to mkfs and prisma@5 to prisma.
func family(name string) string {
	name, _, _ = strings.Cut(name, "@")
	if stem, _, _ := strings.Cut(name, "."); stem == "mkfs" || strings.HasPrefix(name, "newfs") {
		return "mkfs"
	}
	if stem := strings.TrimRight(name, "0123456789."); val.Among(stem, "python pypy perl ruby php pip lua gpg") {
		return stem
	}
	return name
}

// Follow reports what the tables know of a command.
func Follow(a *state.State, c *state.Command) {
	word := c.Argv[0]
	if runFile(a, c) && a.Written[a.Key(word)] != nil { // One on disk may also be a program with a row, as bin/rails is.
		return
	}
	if strings.ContainsAny(c.Name, "*?[") && strings.Contains(word, "/") { // /bin/r?
		for name := range strings.FieldsSeq("rm cat git dd sh bash") {
			if val.Matches(c.Name, name) {
				c.Name = name
				break
			}
		}
	}
	switch row := rowOf(c.Name); {
	case row != nil:
		apply(a, c, row)
	case strings.HasPrefix(word, val.Downloaded):
		a.Report(c, fact.RunDownload)
	case word == val.Unknown: // Perhaps $SUDO, or nothing.
		if start := slices.IndexFunc(c.Argv, func(arg string) bool { return arg != val.Unknown }); start > 0 {
			a.RunRest(c, c.Argv[start:])
		}
	}
	reportSubcommand(a, c)
}

// apply reports what a row says about a command.
func apply(a *state.State, c *state.Command, row *program) {
	valued := strings.Join([]string{row.valued, row.reads, row.writes, row.runs, row.chdir}, " ")
	style := row.style
	if row.wraps {
		style = opt.Leading
	}
	c.Options = opt.Seek(c.Args(), valued, style, row.startsAt)
	if val.First(c.Args()) == "--help" || c.Has(row.dry) { // Further on, it may be an inner command's, or on BSD a file.
		return
	}
	wraps := row.wraps && row.verbs == ""
	if row.verbs != "" && val.Among(c.Operand(0), row.verbs) {
		rest := opt.Seek(c.Operands[1:], valued, opt.Leading, row.startsAt)
		c.Flags, c.Operands, wraps = append(c.Flags, rest.Flags...), rest.Operands, true
	}
	if dir := c.Value(row.chdir); dir != "" {
		defer state.Swap(&a.Dir, a.Absolute(dir))()
	}
	a.File(c, fact.Read, c.All(row.reads)...)
	a.File(c, fact.Overwrite, c.All(row.writes)...)
	for _, code := range c.All(row.runs) {
		c.Out = a.ShellCode(code, c.Stdin)
	}
	operands := c.OperandsAfter(row.skip, row.instead)
	if row.effect != "" && (row.harmful == "" || c.Has(row.harmful)) {
		touch(a, c, row, operands)
	}
	if wraps {
		wrap(a, c, operands)
	}
	if row.run != nil {
		row.run(a, c)
	}
}

// startsAt reports whether the operands of a wrapper start where they should: at a verb, or at a program that has a row.
func (row *program) startsAt(given opt.Options) bool {
	name := state.ProgramName(given.Operand(row.skip))
	return !row.wraps || Known(name) || hasVerbs(name) || row.verbs != "" && (val.Among(given.Operand(0), row.verbs) || isNoValue(given.Operand(0)))
}

// touch applies a row's effect to the operands.
func touch(a *state.State, c *state.Command, row *program, names []string) {
	effect := row.effect
	switch {
	case effect == fact.WipeDisk:
		wipe(a, c, names)
		return
	case effect == fact.Delete && (a.Walking || c.HasAbbreviated(row.tree)):
		effect = fact.DeleteTree
	case effect == fact.Chmod && (a.Walking || c.HasAbbreviated(row.tree)):
		effect = fact.ChmodTree
	case c.HasAbbreviated(row.inPlace):
		effect = fact.Overwrite
		defer state.Swap(&c.Operation, fact.Edit)()
	}
	if effect != fact.Read {
		a.File(c, effect, names...)
		return
	}
	input := c.Stdin
	if len(names) > 0 {
		input = a.Read(c, names...)
	}
	if c.Out = val.Derived(input); row.passes {
		c.Out = input
	}
}

// wrap follows the command that a wrapper starts, after any NAME=value.
func wrap(a *state.State, c *state.Command, operands []string) {
	a.Subshell(func() {
		if val.Among(c.Name, "env genv") && c.Has("i ignore-environment") {
			a.ClearEnvironment()
		}
		operands = a.AssignAll(operands)
		for len(operands) > 0 && (operands[0] == "--" || operands[0] == "-") {
			operands = a.AssignAll(operands[1:])
		}
		switch {
		case len(operands) == 0:
		case val.Among(operands[0], "-c --command"): // flock FILE -c CODE
			c.Out = a.ShellCode(val.First(operands[1:]), c.Stdin)
		default:
			a.RunRest(c, operands)
		}
	})
}

// wipe reports a disk tool. On an image file it is only a write.
func wipe(a *state.State, c *state.Command, names []string) {
	if slices.ContainsFunc(names, func(name string) bool {
		return strings.HasPrefix(a.Key(name), "/dev/") && !strings.HasPrefix(a.Key(name), "/dev/shm/") || val.StartsUnknown(name)
	}) {
		a.Report(c, fact.WipeDisk)
	} else {
		a.File(c, fact.Overwrite, names...)
	}
}
