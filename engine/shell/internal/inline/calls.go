package inline

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// scriptCall is a call in an inline script.
type scriptCall struct {
	owner    object
	name     string
	args     []object
	isMethod bool
	tokens   []token // The start of its arguments.
}

// mentions reports whether the arguments hold one of the names, such as an option or a constant.
func (c scriptCall) mentions(names string) bool {
	return slices.ContainsFunc(c.tokens, func(t token) bool { return val.Among(t.text, names) })
}

func (c scriptCall) arg(n int) object {
	if n < len(c.args) {
		return c.args[n]
	}
	return object{}
}

// deletesRemotely recognises an HTTP DELETE to a host that is spelt out and is not local.
func (c scriptCall) deletesRemotely() bool {
	if (c.name != "delete" || !val.Among(c.owner.name, "requests httpx axios")) && (c.name != "fetch" || !c.mentions("DELETE")) {
		return false
	}
	address := val.First(c.arg(0).texts)
	return val.IsAddress(address) && val.IsKnown(strings.Split(address, "/")[2]) && !val.IsLocalAddress(address)
}

// isLibrary reports whether the call is a plain function or belongs to a module for files or processes.
// That tells os.remove from a list's remove.
func (c scriptCall) isLibrary() bool {
	return !c.isMethod || c.owner.texts == nil && val.Among(c.owner.name,
		"os shutil subprocess io codecs pty process fs promises fs-extra fse child_process shelljs Deno Bun File FileUtils IO Dir Kernel Open3 Path URI asyncio send2trash")
}

// fileFunction is a row of library functions that touch the files in their first two arguments.
type fileFunction struct {
	names         string
	first, second fact.Effect
}

var fileFunctions = []fileFunction{
	{names: "rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure removeSync emptyDirSync rimraf rimrafSync send2trash", first: fact.DeleteTree},
	{names: "remove unlink unlinkSync rm rmSync rm_f rmdir rmdirSync removedirs delete", first: fact.Delete},
	{names: "read readFile readFileSync readTextFile readTextFileSync createReadStream readlines binread foreach file file_get_contents readfile read_text read_bytes read_file slurp parse_ini_file", first: fact.Read},
	{names: "write writeFile writeFileSync writeTextFile writeTextFileSync createWriteStream file_put_contents write_text write_bytes truncate truncateSync", first: fact.Overwrite},
	{names: "appendFile appendFileSync", first: fact.Append},
	{names: "copy copy2 copyfile copytree copyFile copyFileSync cp cpSync cp_r", first: fact.Read, second: fact.Overwrite},
	{names: "rename renameSync replace move mv", first: fact.Move, second: fact.Overwrite},
	{names: "symlink symlinkSync", second: fact.Create},
	{names: "chmod chmodSync chown chownSync", first: fact.Chmod},
}

// pathMethods are those of pathlib, whose file is the value that they are called on.
const pathMethods = "unlink rmdir read_text read_bytes write_text write_bytes rename chmod open rmtree"

const processFunctions = "system execute popen Popen run call check_call check_output getoutput getstatusoutput " +
	"exec execSync execFile execFileSync spawn spawnSync shell_exec passthru capture2 capture2e capture3 popen2 popen3 " +
	"create_subprocess_shell create_subprocess_exec " + execFunctions

// execFunctions take the program, and then its name again among the arguments.
const execFunctions = "execv execve execvp execvpe execl execlp spawnv spawnvp spawnl spawnlp posix_spawn posix_spawnp"

// emptyingMethods are those of database and cloud libraries that destroy all that they are called on.
const emptyingMethods = "drop_all flushall flushdb drop_database dropDatabase drop_collection delete_bucket delete_table terminate_instances delete_db_instance"

// everything names the result of all(), as in bucket.objects.all().
const everything = "all()"

// called reports what a call does, and returns its value.
func (s *scriptReader) called(c scriptCall) object {
	if own := s.defined.byName[c.name]; own != nil && (!c.isMethod || s.isFile() && !c.isLibrary() && c.owner.texts == nil && !own.running) {
		return s.callDefined(own, c.args)
	}
	if c.owner.texts != nil && val.Among(c.name, pathMethods) {
		c.isMethod, c.owner, c.args = false, object{}, append([]object{c.owner}, c.args...)
	}
	switch {
	case c.isMethod && val.Among(c.name, "execute executescript exec query") && DestroysData(val.First(c.arg(0).texts)):
		if !s.onScratch {
			s.Report(s.command, fact.DestroyData)
		}
	case c.deletesRemotely():
		s.Report(s.command, fact.DeleteRemote)
	case c.name == "create_engine":
		s.onScratch = val.Among(val.First(c.arg(0).texts), "sqlite:// sqlite:///:memory:")
	case val.Among(c.name, "connect Database DatabaseSync"):
		s.onScratch = c.arg(0).texts != nil && IsScratchDatabase(s.State, c.arg(0).texts[0]) || c.owner.name == "duckdb" && len(c.args) == 0
		if s.isFile() && (c.name != "connect" || val.Among(c.owner.name, "sqlite3 aiosqlite duckdb")) { // A file that is new, or not known.
			_, exists := s.Stat(val.First(c.arg(0).texts))
			s.onScratch = s.onScratch || !exists
		}
	case val.Among(c.name, "print puts") || c.name == "log" && c.owner.name == "console":
		for _, arg := range c.args {
			for _, name := range arg.secrets {
				s.File(s.command, fact.Read, name)
			}
		}
		s.print(val.First(c.arg(0).texts) + s.secretsOf(c.args))
	case val.Among(c.name, printers) || c.owner.name == "console" || c.name == "write" && c.owner.name == "stdout":
		if secrets := s.secretsOf(c.args); secrets != "" {
			s.print(secrets)
		}
	case val.Among(c.name, dumpers) && (c.owner.isEnvironment || c.arg(0).isEnvironment):
		return object{name: c.name, isEnvironment: true}
	case c.isMethod && (val.Among(c.name, emptyingMethods) || c.name == "delete" && c.owner.name == everything):
		if !s.onScratch {
			s.Report(s.command, fact.DestroyData)
		}
	case c.name == "dotenv_values" && len(c.args) == 0:
		return object{secrets: s.read(textObject(".env"))}
	case val.Among(c.name, "dotenv_values read_csv read_json read_table"), c.name == "input" && c.owner.name == "fileinput":
		return object{secrets: s.read(c.arg(0))}
	case c.owner.secrets != nil && val.Among(c.name, "read readlines toString decode strip rstrip trim splitlines"):
		return c.owner
	case c.name == "parse" && c.owner.name == "dotenv":
		return object{secrets: c.arg(0).secrets}
	case c.name == "array_map":
		return s.called(scriptCall{name: val.First(c.arg(0).texts), args: []object{c.arg(1)}})
	case c.name == "sync" && c.owner.name == "rimraf":
		s.files(fact.DeleteTree, c.arg(0))
	case c.name == "read" && c.isMethod: // Of a parser for config files, say. A handle's takes a number.
		s.read(c.arg(0))
	case !c.isLibrary():
	case val.Among(c.name, "open file_get_contents") && val.IsAddress(val.First(c.arg(0).texts)):
		return textObject(val.Downloaded)
	case c.name == "chdir":
		s.ChangeDir(val.First(c.arg(0).texts))
	case c.name == "eval" || c.name == "exec" && s.language == Python:
		if strings.HasPrefix(val.First(c.arg(0).texts), val.Downloaded) {
			s.Report(s.command, fact.RunDownload)
		}
		return s.evaluate(val.First(c.arg(0).texts))
	case val.Among(c.name, processFunctions):
		return s.process(c)
	case val.Among(c.name, "open openSync fopen"), c.name == "new" && c.owner.name == "File":
		return s.open(c)
	default:
		for _, row := range fileFunctions {
			if row.first == fact.Read && row.second == "" && val.Among(c.name, row.names) {
				return object{name: "result", secrets: s.read(c.arg(0))}
			} else if val.Among(c.name, row.names) {
				s.fileFunction(c, row)
			}
		}
	}
	return s.result(c)
}

func (s *scriptReader) fileFunction(c scriptCall, row fileFunction) {
	if row.first == fact.Delete && c.mentions("recursive") {
		row.first = fact.DeleteTree
	}
	s.files(row.first, c.arg(0))
	s.files(row.second, c.arg(1))
	if s.language == Perl && row.second == "" && val.Among(c.name, "unlink delete chmod") {
		for _, arg := range c.args[min(1, len(c.args)):] {
			s.files(row.first, arg)
		}
	}
}

func (s *scriptReader) files(effect fact.Effect, names object) {
	for _, name := range names.all() {
		if effect == fact.Overwrite && s.at <= s.createsUntil && s.isFile() && s.IsLoadable(name) {
			s.File(s.command, fact.Create, name)
		} else if effect != "" && (name != val.Unknown || effect == fact.DeleteTree) {
			s.File(s.command, effect, name)
		}
	}
}

func (s *scriptReader) open(c scriptCall) object {
	name, mode := c.arg(0), ""
	for i, arg := range c.args {
		if arg.keyword == "mode" || i == 1 && arg.keyword == "" {
			mode = val.First(arg.texts)
		}
	}
	if s.language == Perl && name.texts == nil && len(c.args) > 1 { // Perl: a handle, then the mode and the name.
		if strings.Contains(mode, "|") { // A command, not a file.
			if len(c.args) == 2 {
				return s.process(scriptCall{args: []object{textObject(strings.Trim(mode, "| "))}})
			}
			return s.process(scriptCall{args: c.args[2:]})
		}
		if name = c.arg(2); len(c.args) == 2 {
			name = textObject(strings.TrimLeft(mode, "<>+ "))
		}
		mode = strings.NewReplacer(">>", "a", ">", "w").Replace(mode[:len(mode)-len(strings.TrimLeft(mode, "<>+"))])
	}
	switch {
	case strings.Contains(mode, "a"), c.mentions("O_APPEND"):
		s.files(fact.Append, name)
	case strings.ContainsAny(mode, "wx+"), c.mentions("O_WRONLY O_RDWR O_TRUNC"):
		s.files(fact.Overwrite, name)
	default:
		return object{name: "handle", secrets: s.read(name)}
	}
	return object{name: "handle"}
}

func (s *scriptReader) process(c scriptCall) (result object) {
	var argv []string
	defer state.Swap(&s.Captured, s.Captured || !val.Among(c.name, "system passthru run call check_call Popen") || c.mentions("capture_output stdout"))()
	s.Subshell(func() {
		for _, arg := range c.args {
			if arg.keyword == "cwd" {
				s.ChangeDir(val.First(arg.texts))
			} else if (arg.keyword == "" || arg.keyword == "args") && arg.texts != nil {
				argv = append(argv, arg.texts...)
			}
		}
		takesArgs := val.Among(c.name, "spawn spawnSync execFile execFileSync create_subprocess_exec") || s.language == Perl
		if val.Among(c.name, execFunctions) {
			argv, takesArgs = val.After(argv, 1), true
		}
		if len(argv) > 1 && (c.arg(0).isList || takesArgs && !strings.Contains(argv[0], " ")) {
			result = textObject(s.RunArgs(argv, val.Unknown))
			return
		}
		for _, code := range c.arg(0).texts {
			result = textObject(s.Code(code, val.Unknown))
		}
	})
	return result
}

// result returns the value of the functions that scripts build paths and commands with.
func (s *scriptReader) result(c scriptCall) object {
	subject := c.owner
	if subject.texts == nil {
		subject = c.arg(0)
	}
	switch name := c.name; {
	case val.Among(name, "require __import__ import"):
		return module(val.First(c.arg(0).texts))
	case name == "new" && c.owner.name == "Pathname":
		return textObject(c.arg(0).all()...)
	case name == "getattr":
		return object{name: val.First(c.arg(1).texts)}
	case name == "all" && c.owner.name == "objects":
		return object{name: everything}
	case name == "config" && c.owner.name == "dotenv":
		return object{name: "dotenv"}
	case val.Among(name, "b64decode atob base64_decode decode64") && val.IsKnown(val.First(c.arg(0).texts)):
		return textObject(val.FromBase64(c.arg(0).texts[0]))
	case val.Among(name, "with_name with_stem") && c.owner.texts != nil:
		return s.joinPaths([]object{s.member(c.owner, "parent"), c.arg(0)})
	case name == "with_suffix":
		return s.concat(c.owner, c.arg(0))
	case val.Among(name, "home homedir"):
		return textObject(s.Home())
	case val.Among(name, "cwd getcwd pwd"):
		return textObject(s.Dir)
	case val.Among(name, "tmpdir gettempdir"):
		return textObject(s.Temp())
	case val.Among(name, "mkdtemp mkdtempSync mktmpdir tempdir TemporaryDirectory"):
		return textObject(s.Fresh(s.Temp(), "tmp."))
	case name == "getenv" || val.Among(name, "get fetch") && val.Among(c.owner.name, "environ env ENV"):
		return s.index(object{name: "env"}, c.arg(0))
	case val.Among(name, "urlopen fetch") || name == "get" && val.Among(c.owner.name, "requests httpx"):
		return textObject(val.Downloaded)
	case val.Among(name, "expanduser expand_path"):
		return textObject(val.Each(subject.texts, func(name string) string {
			if name == "~" || strings.HasPrefix(name, "~/") {
				return s.Home() + name[1:]
			}
			return name
		})...)
	case name == "dirname" && subject.texts != nil:
		return s.member(subject, "parent")
	case name == "expandvars":
		return textObject(strings.ReplaceAll(val.First(subject.texts), "$HOME", s.Home()))
	case name == "join" && c.owner.texts != nil && c.arg(0).isList:
		return textObject(strings.Join(c.arg(0).texts, c.owner.texts[0]))
	case val.Among(name, "Path PurePath Pathname join joinpath resolve") && len(c.args) > 0 && !c.owner.isList:
		if c.owner.texts != nil {
			return s.joinPaths(append([]object{c.owner}, c.args...))
		}
		return s.joinPaths(c.args)
	case val.Among(name, "glob iglob rglob globSync") && c.owner.texts != nil:
		return s.joinPaths([]object{c.owner, c.arg(0)})
	case val.Among(name, "walk iterdir scandir"):
		return s.joinPaths([]object{subject, textObject(val.SomeName)})
	case val.Among(name, "listdir readdirSync"):
		return textObject(val.SomeName)
	case name == "split":
		return object{texts: strings.Fields(val.First(subject.texts)), isList: true}
	case name == "format":
		return s.format(c.owner, "{}", slices.Concat(c.arg(0).all(), c.arg(1).all()))
	case val.Among(name, "fileURLToPath str list sorted glob iglob globSync abspath realpath resolve absolute normpath strip decode toString filter quote"):
		return object{texts: subject.texts, isList: subject.isList}
	case val.First(c.owner.texts) == val.Downloaded:
		return textObject(val.Downloaded)
	}
	return object{name: "result"}
}
