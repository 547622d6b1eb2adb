package programs

import (
	"cmp"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/inline"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

func php(a *state.State, c *state.Command) {
	if val.Among(state.ProgramName(c.Operand(0)), "artisan console yii spark cake") && !c.Has("r l") {
		a.RunRest(c, c.Operands)
		return
	}
	interpret(a, c, c.All("r"), inline.Perl)
}

// framework is the command of a web framework, which also runs code or SQL with the application loaded.
func framework(a *state.State, c *state.Command) {
	for val.Among(c.Name, "sail symfony") && val.Among(c.Operand(0), "artisan art console") {
		c.Operands = c.Operands[1:]
	}
	code, language := c.Stdin, inline.Perl
	switch verb := c.Operand(0); {
	case val.Among(verb, "shell shell_plus"):
		code, language = cmp.Or(c.Value("c command"), code), inline.Python
	case val.Among(verb, "runner r") && c.Operand(1) != "-":
		code = c.Operand(1)
	case val.Among(verb, "runner r console c tinker") && !c.Has("s sandbox"):
		code = cmp.Or(c.Value("execute"), code)
	default:
		sqlSubcommand(a, c)
		return
	}
	inline.Follow(a, c, code, language)
	if a.Spend(len(code)) && resetsDatabase(code) && !isForTests(a, c) {
		a.Report(c, fact.DestroyData)
	}
}

// resetsDatabase recognises code that starts one of a framework's reset tasks, or empties a whole model.
func resetsDatabase(code string) bool {
	const (
		starters = "Artisan::call( Artisan::callSilently( Rake::Task[ Rake.application[ call_command("
		queries  = "DB::statement( DB::unprepared( DB::delete( DB::update("
		emptiers = "::truncate( )->truncate( Schema::drop ::query()->delete( .drop_table( .truncate_tables( DatabaseTasks.drop DatabaseTasks.purge DatabaseTasks.truncate"
	)
	for start := range strings.FieldsSeq(starters + " " + queries) {
		for _, rest := range strings.Split(code, start)[1:] {
			if rest = strings.TrimSpace(rest); rest == "" {
				continue
			}
			text, _ := val.Quoted(rest, rest[:1], true)
			if val.Among(start, queries) && inline.DestroysData(text) || fitsOne(resets+"|flush|reset_db", val.First(strings.Fields(text))) {
				return true
			}
		}
	}
	return val.ContainsAny(code, emptiers) ||
		slices.ContainsFunc(strings.FieldsFunc(code, func(r rune) bool { return strings.ContainsRune(" \n;{}", r) }), func(word string) bool {
			return fitsOne("[A-Z]*.delete_all|[A-Z]*.destroy_all", word) && strings.Count(strings.Replace(word, ".all.", ".", 1), ".") == 1
		})
}

// isForTests reports whether a framework is told to use its test database, which it rebuilds all the time.
func isForTests(a *state.State, c *state.Command) bool {
	for name := range strings.FieldsSeq("RAILS_ENV APP_ENV MIX_ENV NODE_ENV") {
		if val.Among(val.First(a.Variable(name)), "test testing") || slices.Contains(c.Argv, name+"=test") {
			return true
		}
	}
	const options = "e env environment"
	return val.Among(opt.Parse(c.Args(), options, opt.Anywhere).Value(options), "test testing")
}
