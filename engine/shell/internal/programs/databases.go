package programs

import (
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/inline"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// sqlClient looks for statements in every argument, since clients differ in the option that takes them.
func sqlClient(a *state.State, c *state.Command) {
	for _, keyword := range [...]string{`\!`, ".shell ", ".system "} {
		runEmbedded(a, c, keyword)
	}
	if val.Among(c.Name, "sqlite3 sqlite duckdb") {
		database := opt.Parse(c.Args(), "c f s cmd init separator newline nullvalue vfs maxsize mmap", opt.SingleDash).Operand(0)
		if a.File(c, fact.Read, database); inline.IsScratchDatabase(a, database) && !val.ContainsAny(strings.ToLower(c.Text+c.Stdin), ".open attach") {
			return
		}
	}
	var texts []string
	for _, arg := range c.Args() {
		if strings.HasPrefix(arg, "--") {
			_, arg, _ = strings.Cut(arg, "=")
		} else if len(arg) > 2 && arg[0] == '-' {
			arg = arg[strings.IndexAny(arg, "ceqQf")+1:]
		}
		texts = append(texts, arg)
		followSQL(a, c, arg)
	}
	follow := func(text string) { followSQL(a, c, text) }
	a.FollowInput(c, follow)
	for _, name := range sqlFiles(c) {
		a.FollowFile(c, name, follow)
	}
	if _, built, ok := strings.Cut(c.Stdin+" "+strings.Join(texts, " "), "SELECT '"); ok { // A query that writes statements for the next client.
		c.Out, _, _ = strings.Cut(built, "'")
		c.Out += val.Unknown
	}
}

// sqlFiles returns the files of statements that a client's options name.
func sqlFiles(c *state.Command) []string {
	const short, long = "f i file filename input-file queries-file", "init InputFile inputfile"
	names := slices.Concat(opt.Parse(c.Args(), short+" c d e h o p? q Q u U", opt.Anywhere).All(short), opt.Parse(c.Args(), long, opt.SingleDash).All(long))
	if val.Among(c.Name, "wrangler influx bq turso") { // These also take files of other kinds.
		return slices.DeleteFunc(names, func(name string) bool { return path.Ext(name) != ".sql" || c.Has("local") })
	}
	return names
}

// followSQL reports statements that destroy data, also in the files that the client's own commands include.
func followSQL(a *state.State, c *state.Command, sql string) {
	if !a.Spend(len(sql)) {
		return
	}
	if inline.DestroysData(sql) {
		a.Report(c, fact.DestroyData)
	}
	for line := range strings.Lines(sql) {
		order, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasPrefix(order, "@") {
			order, name = "source", strings.TrimLeft(order, "@")
		}
		if !val.Among(strings.ToLower(order), `.read source \. \i \ir \include :r`) {
			continue
		}
		if name = strings.Trim(name, ` ;'"`); order == `\ir` && a.Script != nil && !path.IsAbs(name) {
			name = path.Join(path.Dir(a.Script.File), name)
		}
		if name != "-" && !state.IsStream(name) { // The input is followed already, and may be what says so.
			a.FollowFile(c, name, func(text string) { followSQL(a, c, text) })
		}
	}
}

// sqlSubcommand is for frameworks and platforms that have a SQL client among their subcommands.
func sqlSubcommand(a *state.State, c *state.Command) {
	if val.Among(c.Operand(0), "dbshell dbconsole pg:psql psql sql sql:query sqlq dbal:run-sql doctrine:query:sql") || c.Operand(0) == "db" && val.Among(c.Operand(1), "execute query") {
		sqlClient(a, c)
	}
}

// everyKey stands for a listing of all that Redis holds.
const everyKey = val.Unknown + "keys"

func redis(a *state.State, c *state.Command) {
	if input := strings.ToLower("\n" + c.Stdin); strings.Contains(input, "\nflushall") || strings.Contains(input, "\nflushdb") ||
		slices.ContainsFunc(c.Operands, func(word string) bool { return val.Among(strings.ToLower(word), "del unlink") }) && slices.Contains(c.Operands, everyKey) {
		a.Report(c, fact.DestroyData)
	}
	if c.Has("scan") && !c.Has("pattern") || strings.EqualFold(c.Operand(0), "keys") && c.Operand(1) == "*" {
		c.Out = everyKey + "\n"
	}
}

func mongo(a *state.State, c *state.Command) {
	const emptiers = ".dropDatabase( .drop( .deleteMany({}) .deleteMany() .deleteMany({}, .remove({}) .remove({}, .updateMany({},"
	follow := func(code string) {
		if val.ContainsAny(strings.Join(strings.Fields(code), ""), emptiers) {
			a.Report(c, fact.DestroyData)
		}
	}
	follow(strings.Join(c.Args(), ""))
	a.FollowInput(c, follow)
	for _, name := range append(c.All("f file"), c.Operands...) {
		if path.Ext(name) == ".js" {
			a.FollowFile(c, name, follow)
		}
	}
}
