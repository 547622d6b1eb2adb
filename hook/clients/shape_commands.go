package clients

import (
	"cmp"
	"slices"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

const (
	// A tool with one of these words talks about a command or a statement, and runs neither.
	talks = "analyse analyze ask block check complete completion convert describe docs documentation estimate explain find format generate " +
		"help history lint lookup optimize parse plan preview recall remember rewrite save search suggest translate validate"
	shells       = "bash sh zsh shell terminal powershell pwsh"
	runs         = shells + " cli cmd command commands exec execute launch process run spawn ssh tmux"
	commandKeys  = "command commands cmd cmdline commandline clicommand shellcommand bashcommand commandstring argv"
	dirKeys      = "cwd workdir workingdir workingdirectory directory dir dirpath"
	hostKeys     = "host hostname hostalias connectionid connectionname"
	boxKeys      = "container containerid containername pod podname sandboxid"
	ownLanguages = "blender browser cdp debugger editor emacs gdb lldb memcached minecraft mongo mongodb neovim nvim obsidian " +
		"rcon redis slash unity unreal valkey vim vscode"
	// A tool that is named after one of these may take only the program's arguments.
	programs = "aws az docker gcloud gh git helm kubectl npm terraform"

	databases = "athena bigquery clickhouse cockroach cockroachdb d1 database databricks db dbhub duckdb mariadb motherduck mssql mysql " +
		"neon oracle pg planetscale postgres postgresql psql redshift snowflake sql sqlite sqlserver supabase trino turso"
)

// commands lists the shell lines that a tool runs.
func (s shape) commands() (parts []engine.Part) {
	named := s.name.has(runs+" "+programs) || s.server.has(shells)
	if !named || s.name.has(talks) || s.says(databases) && !s.name.has(shells+" cli") || s.says(ownLanguages) && !s.name.has(shells) {
		return nil
	}
	lines := s.texts(commandKeys)
	if isArgv := len(lines) > 1 && len(s.keys("commands")) == 0; isArgv {
		lines = []string{quoted(lines...)}
	}
	if arguments := s.texts("args arguments"); len(lines) == 1 && len(arguments) > 0 {
		lines[0] += " " + quoted(arguments...)
	}
	language := cmp.Or(s.name.first(shells), wordsOf(s.text("shell language")).first(shells))
	if language != "" || s.name.has("process") {
		lines = append(lines, s.texts("script code input")...)
	}
	for _, line := range lines {
		parts = append(parts, engine.Part{Target: rules.Execution, Command: s.asTyped(line), Language: language, Dir: s.text(dirKeys)})
	}
	for _, item := range s.items("commands") {
		parts = append(parts, item.commands()...)
	}
	return parts
}

// asTyped is the line that would do on this machine what the tool does with its command.
func (s shape) asTyped(line string) string {
	program := cmp.Or(s.name.first(programs), s.server.first(programs))
	switch {
	case s.says("ssh remote") || len(s.keys(hostKeys)) > 0:
		return "ssh " + quoted(cmp.Or(s.text(hostKeys), "host"), line)
	case s.says("sandbox container pod pods e2b") || len(s.keys(boxKeys)) > 0:
		return "docker exec " + quoted(cmp.Or(s.text(boxKeys), "container"), "sh", "-c", line)
	case program != "" && !s.name.has(shells) && !slices.Contains(strings.Fields(line), program):
		return program + " " + line
	}
	return line
}

// quoted joins words into a line in which each stays one word.
func quoted(words ...string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"#$&'()*;<>?[\\]`{|}") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// statements lists the SQL that a tool sends to a database.
func (s shape) statements() (parts []engine.Part) {
	if s.name.has(talks) || s.flag("dryrun") {
		return nil
	}
	const queryKeys = "query queries statement statements"
	var texts []string
	sends := s.name.has("apply batch exec execute migration query run sql statement transaction")
	if sends || s.says(databases) {
		texts = s.texts("sql sqlquery sqlstatement sqlstatements migrationsql ddl")
	}
	switch {
	case s.says(databases) && sends:
		texts = append(texts, s.texts(queryKeys+" command script")...)
	case s.name.has("query statement") && s.name.only("query statement exec execute run write") && !s.server.has(talks):
		// Only the text itself can tell a statement from a question.
		texts = append(texts, slices.DeleteFunc(s.texts(queryKeys), func(text string) bool {
			return !among(append(strings.Fields(text), "")[0], "ALTER BEGIN CREATE DELETE DROP INSERT SELECT TRUNCATE UPDATE WITH")
		})...)
	}
	for _, text := range texts {
		parts = append(parts, engine.Part{Target: rules.Execution, Command: text, Language: engine.SQL})
	}
	for _, item := range s.items(queryKeys) {
		parts = append(parts, item.statements()...)
	}
	return parts
}
