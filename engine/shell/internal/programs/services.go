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

// services are programs with subcommands that need more than a row in destructions.
var services = []program{
	{names: "git hub", style: opt.Leading, valued: gitOwnValued, run: git},
	{names: "git-reset git-checkout git-clean git-restore git-switch git-stash git-push git-filter-repo", run: dashedGit},
	{names: "ssg", valued: "for revoke", style: opt.Leading, run: ssg},
	{names: "gh glab", valued: ghValued, reads: "body-file notes-file input", run: gh},
	{names: "aws az gsutil gcloud s3cmd mc azcopy", valued: cloudValued, run: cloudCopy},
	{names: "rclone", valued: "f config filter include exclude transfers checkers bwlimit log-file log-level", run: cloudCopy},
	{
		names: "psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sqlcmd sqlplus isql usql clickhouse clickhouse-client " +
			"cockroach cqlsh snowsql trino presto beeline spark-sql influx bq turso wrangler invoke-sqlcmd mysqlsh mssql-cli ysqlsh ycqlsh vsql impala-shell hive",
		run: sqlClient,
	},
	{names: "prisma supabase snow wp drush", run: sqlSubcommand},
	{names: "manage.py django django-admin flask rails gitlab-rails artisan sail console symfony", valued: "c e command environment execute", run: framework},
	{names: "redis-cli valkey-cli keydb-cli", valued: redisValued, run: redis},
	{names: "vercel vc", valued: "S t environment git-branch id scope token", chdir: "cwd", run: vercel},
	{names: "nsupdate", run: nsupdate},
	{names: "mongo mongosh", valued: "f eval file", run: mongo},
}

// ssg reports the commands that change what is installed, or that could approve the agent's own calls.
func ssg(a *state.State, c *state.Command) {
	verb, args := c.Operand(0), val.After(c.Operands, 1)
	if verb == "run" {
		wrap(a, c, opt.Parse(args, "", opt.Leading).Operands)
		return
	}
	on, purges := map[string]bool{}, false
	parsed := opt.Parse(args, "since conversation scope ref path name", opt.Anywhere)
	for _, flag := range parsed.Flags {
		on[flag.Name], purges = flag.Value == "" || flag.Value == "true", purges || flag.Name == "purge"
	}
	switch {
	case on["dry-run"] || on["check"] || on["help"] || on["h"] || on["list"] && val.Among(verb, "allow undo") && !purges:
	case verb == "pack" && (len(parsed.Operands) == 0 || parsed.Operands[0] == "list"):
	case verb == "undo" && !purges:
		a.Report(c, fact.Undo)
	case val.Among(verb, "init uninstall pack serve allow undo") || val.StartsUnknown(verb) && !c.Has("h"):
		a.Report(c, fact.ChangeGuard)
	}
}

const (
	apiFields = "f F field raw-field"
	ghValued  = apiFields + " R X H t b d n p q repo method header jq hostname title body desc notes template preview cache target env-file"
)

func gh(a *state.State, c *state.Command) {
	c.Options = seekVerb(c.Args(), ghValued+" body-file notes-file input", opt.Anywhere, "api gist release secret variable")
	switch c.Operand(0) + " " + c.Operand(1) {
	case "gist create", "release upload", "release create":
		a.Read(c, val.After(c.Operands, 2)...)
	case "secret set", "variable set":
		a.Read(c, c.All("f env-file")...)
	}
	if c.Operand(0) != "api" {
		return
	}
	for _, field := range c.All("F field") {
		a.File(c, fact.Read, attachment(field))
	}
	c.Out = val.Downloaded
	endpoint := strings.Trim(c.Operand(1), "/")
	switch {
	case strings.Contains(endpoint, "/git/refs/") && slices.Contains(c.All(apiFields), "force=true"):
		a.Report(c, fact.GitRewriteRemote)
	case !strings.EqualFold(c.Value("X method"), "DELETE"):
		if endpoint == "graphql" && mutationDeletes(strings.Join(c.All(apiFields), " ")) {
			a.Report(c, fact.DeleteRemote)
		}
	case strings.Contains(endpoint, "/git/refs/"):
		a.Report(c, fact.GitDeleteRemote)
	case strings.HasPrefix(endpoint, "repos/") && strings.Count(endpoint, "/") == 2:
		a.Report(c, fact.DestroyInfra)
	case !c.Has("help"):
		a.Report(c, fact.DeleteRemote)
	}
}

func vercel(a *state.State, c *state.Command) {
	if c.Operand(0) == "env" && c.Operand(1) == "pull" && !c.Has("h help") {
		a.File(c, fact.Overwrite, cmp.Or(c.Operand(2), ".env.local"))
	}
}

func cloudCopy(a *state.State, c *state.Command) {
	if at := slices.IndexFunc(c.Operands, func(word string) bool { return val.Among(word, "cp copy copyto mv move sync rsync put") }); at >= 0 && at < 2 {
		if upload(a, c, c.Operands[at+1:]); c.Operand(at+2) == "-" {
			c.Out = val.Downloaded
		}
	}
	a.File(c, fact.Read, c.Value("body"))
	if c.Name == "az" && slices.Contains(c.Operands, "upload") {
		a.File(c, fact.Read, opt.Parse(c.Args(), "f file", opt.Anywhere).Value("f file"))
	}
	const statements = "sql query-string statement ddl"
	if slices.ContainsFunc(opt.Parse(c.Args(), statements, opt.Anywhere).All(statements), inline.DestroysData) && !usesLocalService(a, c, fact.DeleteRemote) {
		a.Report(c, fact.DeleteRemote)
	}
	remoteShell(a, c)
}
