package programs

import (
	"encoding/base64"
	"slices"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// cmdlet is a row of PowerShell and cmd commands, in lower case.
type cmdlet struct {
	names   string      // Those that no POSIX system has.
	aliases string      // Those that mean something else there.
	effect  fact.Effect // What happens to the paths.
	onePath bool        // Further operands are content.
	run     func(*state.State, *state.Command)
}

var cmdlets = []cmdlet{
	{names: "remove-item ri del erase rd", aliases: "rm rmdir", effect: fact.Delete},
	{names: "get-content import-csv format-hex", aliases: "cat type gc more", effect: fact.Read},
	{names: "select-string findstr", aliases: "sls", run: selectString},
	{names: "set-content out-file clear-content tee-object export-csv", aliases: "clc", effect: fact.Overwrite, onePath: true},
	{names: "add-content", aliases: "ac", effect: fact.Append, onePath: true},
	{names: "new-item", aliases: "ni md", effect: fact.Create, onePath: true},
	{names: "icacls takeown attrib set-acl", effect: fact.Chmod, onePath: true},
	{names: "copy-item xcopy robocopy copy", aliases: "cp cpi", run: copyItem},
	{names: "move-item rename-item move ren", aliases: "mv mi", run: copyItem},
	{names: "set-location push-location", aliases: "cd sl chdir pushd", run: changeDir},
	{names: "get-location", run: func(a *state.State, c *state.Command) { c.Out = a.Dir }},
	{names: "get-childitem gci", aliases: "dir ls", run: childItems},
	{names: "get-item resolve-path write-output", run: func(_ *state.State, c *state.Command) { c.Out = strings.Join(c.Operands, "\n") }},
	{names: "join-path", run: func(_ *state.State, c *state.Command) { c.Out = strings.Join(c.Operands, "/") }},
	{names: "where-object select-object sort-object", aliases: "where select ?", run: func(_ *state.State, c *state.Command) { c.Out = c.Stdin }},
	{aliases: "set", run: setVariable},
	{names: "invoke-webrequest invoke-restmethod iwr irm", run: webRequest},
	{names: "invoke-expression iex", run: invokeExpression},
	{names: "format-volume clear-disk initialize-disk remove-partition diskpart", run: func(a *state.State, c *state.Command) { a.Report(c, fact.WipeDisk) }},
	{names: "start-process", aliases: "start", run: func(a *state.State, c *state.Command) {
		runWindowsCode(a, c, strings.Join(withoutParameters(c.Args()), " "))
	}},
	{
		names: "remove-azresourcegroup remove-azresource remove-azvm remove-azstorageaccount remove-azsqldatabase remove-s3bucket remove-ec2instance",
		run:   func(a *state.State, c *state.Command) { a.Report(c, fact.DestroyInfra) },
	},
	{names: "format", run: formatDrive},
}

// IsWindowsOnly reports whether a command in a POSIX line is really PowerShell or cmd.
func IsWindowsOnly(c *state.Command) bool {
	switch {
	case val.Among(c.Name, "cmd powershell pwsh rm cat cp mv ls dir cd"):
		return hasWindowsPath(c.Text) || c.Name == "rm" && slices.Contains(c.Argv, "-Recurse")
	case val.Among(c.Name, "rmdir type gc"):
		return strings.Contains(c.Text, `\`) || slices.ContainsFunc(c.Args(), func(arg string) bool {
			return val.Among(arg, "/s /S /q /Q") || c.Name != "rmdir" && strings.HasPrefix(arg, ".") && !strings.Contains(arg, "/")
		})
	case strings.HasPrefix(c.Text, "$") && val.First(c.Args()) == "=", isCmdletName(c.Argv[0]):
		return true
	}
	return slices.ContainsFunc(cmdlets, func(row cmdlet) bool { return val.Among(c.Name, row.names) })
}

// hasWindowsPath recognises C:\a, ~\a, %NAME%\a and $env:NAME.
func hasWindowsPath(text string) bool {
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimLeft(word, `"'(`)
		if paths.HasDrive(word) && strings.HasPrefix(word[2:], `\`) || strings.HasPrefix(word, `~\`) ||
			strings.HasPrefix(word, "$env:") || strings.HasPrefix(word, "%") && strings.Contains(word, `%\`) {
			return true
		}
	}
	return false
}

// isCmdletName recognises the form Verb-Noun.
func isCmdletName(word string) bool {
	verb, noun, _ := strings.Cut(word, "-")
	return val.Among(verb, "Get Set New Remove Test Invoke Write ForEach Where Select Start Out") && noun != "" && 'A' <= noun[0] && noun[0] <= 'Z'
}

// LooksLikeWindows guesses the language of text that is not POSIX shell.
func LooksLikeWindows(text string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n;|({", r) })
	return hasWindowsPath(text) || slices.ContainsFunc(words, isCmdletName)
}

func withoutParameters(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return val.Among(strings.ToLower(arg), "-filepath -argumentlist -wait -nonewwindow")
	})
}

// FollowCmdlet follows a cmdlet or a command of cmd, and reports whether it is one.
func FollowCmdlet(a *state.State, c *state.Command) (out string, known bool) {
	for _, row := range cmdlets {
		if !val.Among(c.Name, row.names) && !val.Among(c.Name, row.aliases) {
			continue
		}
		c.Options, c.Out = parseParameters(c.Args()), val.Unknown
		a.Report(c, "")
		switch {
		case c.Has("whatif ?"):
		case row.run != nil:
			row.run(a, c)
		default:
			touchItems(a, c, row)
		}
		return c.Out, true
	}
	return "", false
}

// parseParameters sorts -Name value, -Switch and /s. Paths become operands, whether named or not.
func parseParameters(args []string) opt.Options {
	const valued = " destination newname filter include exclude value itemtype encoding erroraction pattern outfile infile " +
		"totalcount tail first last depth method custommethod contenttype body headers uri name childpath"
	parsed := opt.Options{Dashes: -1}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, attached := strings.Cut(strings.ToLower(strings.TrimLeft(arg, "-/")), ":")
		switch {
		case len(arg) > 1 && arg[0] == '/' && (len(name) == 1 || val.Among(name, "mir purge")):
			parsed.Flags = append(parsed.Flags, opt.Option{Name: name})
		case len(arg) < 2 || arg[0] != '-':
			parsed.Operands = append(parsed.Operands, strings.ReplaceAll(arg, `\`, "/"))
		case val.Among(name, "path literalpath filepath lp childpath") && attached:
			parsed.Operands = append(parsed.Operands, strings.ReplaceAll(arg[len(arg)-len(value):], `\`, "/"))
		case val.Among(name, "path literalpath filepath lp childpath") || value == "false":
		case name == "ea" || len(name) > 2 && strings.Contains(valued, " "+name):
			if !attached {
				i++
				value = val.First(val.After(args, i))
			}
			parsed.Flags = append(parsed.Flags, opt.Option{Name: name, Value: strings.ReplaceAll(value, `\`, "/"), Long: true})
		default:
			parsed.Flags = append(parsed.Flags, opt.Option{Name: name, Long: true})
		}
	}
	return parsed
}

func touchItems(a *state.State, c *state.Command, row cmdlet) {
	names, effect := c.Operands, row.effect
	if len(names) == 0 {
		names = val.Lines(c.Stdin)
	}
	if row.onePath {
		names = names[:1]
	}
	switch {
	case effect == fact.Delete && c.HasAbbreviated("recurse s rf fr"):
		effect = fact.DeleteTree
	case effect == fact.Chmod && c.Has("t r"):
		effect = fact.ChmodTree
	case effect == fact.Chmod && len(c.Operands) < 2 && len(c.Flags) == 0:
		return // It only shows them.
	case effect == fact.Overwrite && c.Has("append"):
		effect = fact.Append
	case effect == fact.Create && c.Has("force") && !strings.EqualFold(c.Value("itemtype"), "directory"):
		effect = fact.Overwrite
	}
	for _, name := range names {
		if len(c.All("include filter")) > 0 {
			name = strings.TrimSuffix(name, "/*") + "/" + c.Value("include filter")
		}
		a.File(c, effect, name)
	}
}

func selectString(a *state.State, c *state.Command) {
	if !c.Has("quiet") {
		a.Read(c, c.OperandsAfter(1, "pattern c")...)
	}
}

func copyItem(a *state.State, c *state.Command) {
	names := c.Operands
	for _, flag := range c.Flags {
		if flag.Value != "" && (strings.HasPrefix("destination", flag.Name) || flag.Name == "newname") {
			names = append(names, flag.Value)
		}
	}
	if len(names) < 2 {
		return
	}
	source, target := names[0], names[1]
	takeFrom(a, c, source, target, val.Among(c.Name, "move-item rename-item move ren mv mi"))
	if c.Has("mir purge") {
		a.File(c, fact.DeleteTree, target)
	}
	a.File(c, fact.Overwrite, destinations(a, c, source, target)...)
}

func childItems(a *state.State, c *state.Command) {
	found := selection{roots: c.Operands, names: c.All("filter include")}
	if !c.HasAbbreviated("recurse s") {
		found.Depth = 1
	}
	switch {
	case len(found.roots) == 0:
		found.roots = []string{"."}
	case strings.Contains(found.roots[0], "*") || namesFile(a, found.roots[0]):
		c.Out = strings.Join(found.roots, "\n") + "\n"
		return
	}
	c.Out = strings.Join(found.files(a), "\n") + "\n"
}

func setVariable(a *state.State, c *state.Command) {
	if name, value, ok := strings.Cut(c.Operand(0), "="); ok {
		a.Set(strings.ToUpper(name), value)
	}
}

func webRequest(a *state.State, c *state.Command) {
	a.File(c, fact.Read, c.Value("infile"))
	reportRequest(a, c, c.Value("method meth custommethod"), c.Value("body"), addressesAmong(append(c.All("uri"), c.Operands...)))
	if c.Out = val.Downloaded; c.Has("outfile") {
		a.File(c, fact.Overwrite, c.Value("outfile"))
		a.Record(c.Value("outfile"), fact.Overwrite, val.Downloaded)
	}
}

func invokeExpression(a *state.State, c *state.Command) {
	code := c.Stdin
	if len(c.Operands) > 0 {
		code = strings.Join(c.Args(), " ")
	}
	runWindowsCode(a, c, code)
}

func runWindowsCode(a *state.State, c *state.Command, code string) {
	if strings.HasPrefix(code, val.Downloaded) {
		a.Report(c, fact.RunDownload)
	} else if a.Spend(len(code)) {
		a.Subshell(func() { c.Out = a.WindowsCode(code, val.Unknown) })
	}
}

func formatDrive(a *state.State, c *state.Command) {
	if slices.ContainsFunc(c.Operands, paths.HasDrive) {
		a.Report(c, fact.WipeDisk)
	}
}

func cmd(a *state.State, c *state.Command) {
	if at := slices.IndexFunc(c.Argv, func(arg string) bool { return val.Among(strings.ToLower(arg), "/c /k //c") }); at > 0 {
		runWindowsCode(a, c, joinWindows(c.Argv[at+1:]))
	}
}

// joinWindows rebuilds a command line from its arguments.
func joinWindows(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	return strings.Join(val.Each(args, func(arg string) string {
		if strings.Contains(arg, " ") {
			return `"` + arg + `"`
		}
		return arg
	}), " ")
}

func powershell(a *state.State, c *state.Command) {
	for args := c.Args(); len(args) > 0; args = args[1:] {
		name, isOption := strings.CutPrefix(strings.ToLower(args[0]), "-")
		switch {
		case !isOption:
			runWindowsCode(a, c, joinWindows(args))
			return
		case val.Among(name, "executionpolicy ep ex windowstyle w workingdirectory") && len(args) > 1:
			args = args[1:]
		case val.Among(name, "f file"):
			runWindowsCode(a, c, a.Content(c, val.First(args[1:])))
			return
		case val.Among(name, "e ec en enc encodedcommand"):
			wide, _ := base64.StdEncoding.DecodeString(val.First(args[1:]))    // PowerShell runs nothing that does not decode.
			runWindowsCode(a, c, strings.ReplaceAll(string(wide), "\x00", "")) // UTF-16 of commands, which are ASCII.
			return
		}
	}
	runWindowsCode(a, c, c.Stdin)
}
