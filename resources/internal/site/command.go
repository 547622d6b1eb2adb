package site

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"ssg/internal/client"
	"ssg/resources/internal/kind"
)

const (
	portableProgram = `"$HOME/.sigmashake/bin/ssg"`
	// anyonesProgram is for a committed entry, since a teammate may have ssg only on PATH. Seen from /, a relative
	// entry of PATH cannot lead to a file that the agent saved as "ssg".
	anyonesProgram = `"$(cd /; command -v ` + portableProgram + ` || command -v ssg || echo ssg-is-not-installed)"`
	claudeScript   = "ssg-check.sh"
	// powerShellOrBlock does the work of "|| exit 2", which PowerShell 5 cannot parse.
	powerShellOrBlock = "; if (-not $?) { exit 2 }"
)

// commandLine is what a client runs at an event, and what an earlier ssg wrote in its place.
func (s Site) commandLine(c client.Client, event client.Event) (line, former string) {
	var variable, flag string // Two ways to tell the hook its time-out.
	if event.Waits() {
		variable, flag = fmt.Sprintf("%s=%d ", client.TimeoutVariable, event.Seconds()), fmt.Sprintf(" %s%d", client.TimeoutFlag, event.Seconds())
	}
	if script := s.files(c).Script; script != "" {
		line, former = scriptLine(c, script, event.Phase)
		return variable + line, former
	}
	program, _ := s.program() // The entry reports one that cannot be spelt.
	rest := " hook " + [...]string{client.Before: "", client.After: "post-eval --client=", client.Stop: "stop --client="}[event.Phase] + c.Name
	former = strings.Replace(program, anyonesProgram, portableProgram, 1) + rest
	if c.Name != client.Copilot { // Its entry was once for the CLI alone, which blocks by itself.
		former += s.orBlock(c, event)
	}
	if s.IsWindows() { // No one way to set a variable suits all its shells.
		return program + rest + flag + s.orBlock(c, event), former
	}
	return variable + program + rest + s.orBlock(c, event), former
}

// orBlock ends a command line that has to block by itself when ssg cannot start.
func (s Site) orBlock(c client.Client, event client.Event) string {
	switch {
	case event.Phase != client.Before || !c.Hook.FailsOpen:
	case !s.IsWindows() || c.Hook.WindowsShell == client.Cmd:
		return " || exit 2"
	case c.Hook.WindowsShell == client.PowerShell:
		return powerShellOrBlock
	}
	return ""
}

// scriptLine starts a committed script. The hook's directory follows the agent's cd, so without the client's
// variable the script is looked for upwards. It goes to sh by name, because a CR would spoil its first line.
func scriptLine(c client.Client, script string, phase client.Phase) (line, former string) {
	argument := [...]string{client.Before: "", client.After: " post", client.Stop: " stop"}[phase]
	line = fmt.Sprintf(`/bin/sh "${%s:-$(while [ ! -f %s ] && [ ! . -ef .. ] && cd ..; do :; done; pwd)}"/%[2]s%s`, c.WorkspaceVariable, script, argument)
	former = `"$` + c.WorkspaceVariable + `"/` + script + argument
	if phase == client.Before {
		return line + " || exit 2", former + " || exit 2"
	}
	return line + " || exit 1", former // For a missing script sh may exit 2, which would keep a turn from ending.
}

// NamesPortableCopy reports whether an installed command starts the portable copy.
func NamesPortableCopy(command kind.Command) bool {
	return strings.Contains(command.Line, portableProgram)
}

func (s Site) binary() string {
	if s.Portable {
		return s.PortableCopy()
	}
	return s.Binary
}

// program spells the ssg that a hook's command line starts with.
func (s Site) program() (string, error) {
	switch {
	case s.IsWindows():
		return s.WindowsProgram(s.binary())
	case s.Config.Portable && s.IsProject():
		return anyonesProgram, nil
	case s.Portable:
		return portableProgram, nil
	}
	return quote(s.Binary), nil
}

// quote always takes single quotes: in double quotes, a $(...) in the path would run.
func quote(path string) string { return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'" }

// Interpreter gives the program and arguments with which clients run a hook's command line. On Windows that is
// cmd, without the ending that turns a failure into a denial, or Git Bash for Claude Code's script.
func (m Machine) Interpreter(line string) []string {
	switch {
	case !m.IsWindows():
		return []string{"/bin/sh", "-c", line}
	case strings.HasPrefix(line, "/bin/sh "), strings.Contains(line, claudeScript):
		return []string{"bash", "-c", line}
	}
	return []string{"cmd", "/c", strings.TrimSuffix(strings.TrimSuffix(line, powerShellOrBlock), " || exit 2")}
}

// WindowsProgram spells a path that needs no quotes, since none survive Antigravity's cmd /c, and no
// backslashes, since Claude Code's Git Bash eats them.
func (m Machine) WindowsProgram(path string) (string, error) {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(`\/:._-~+`, r)
	}
	spellings := []string{path, m.ShortPath(path)}
	if below, ok := strings.CutPrefix(path, m.Dirs.Home); ok { // A file that is yet to be written has no 8.3 name.
		spellings = slices.Insert(spellings, 1, m.ShortPath(m.Dirs.Home)+below)
	}
	for _, spelling := range spellings {
		if !strings.ContainsFunc(spelling, needsQuotes) {
			return strings.ReplaceAll(spelling, `\`, "/"), nil
		}
	}
	return "", fmt.Errorf("%s needs quotes, which a hook command on Windows cannot have, and has no short name; "+
		`move ssg.exe to a folder such as C:\ssg and run it from there`, path)
}

// isOurCommand recognises ssg's hook under any path, by program and subcommand. A command that only mentions
// ssg, or that also does something else, is somebody else's.
func (m Machine) isOurCommand(line string) bool {
	line = strings.Replace(strings.TrimSuffix(line, powerShellOrBlock), anyonesProgram, "ssg", 1)
	argv := hookWords(line)
	if len(argv) > 1 && slices.Contains([]string{"exec", "sh", "bash"}, baseName(argv[0])) {
		argv = argv[1:]
	}
	if len(argv) == 0 {
		return false
	}
	program := baseName(argv[0])
	if program == claudeScript {
		return baseName(argv[0][:max(0, len(argv[0])-len(claudeScript)-1)]) == "hooks"
	}
	subcommands := append(client.Names(), "eval", "post-eval", "stop")
	return (program == "ssg" || program == baseName(m.Binary)) &&
		len(argv) > 2 && argv[1] == "hook" && slices.Contains(subcommands, argv[2])
}

// hookWords lists the words of the one command in a hook's line, without its variables, its braces and its "|| exit".
func hookWords(line string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil
	}
	statement := file.Stmts[0]
	if block, ok := statement.Cmd.(*syntax.Block); ok && len(block.Stmts) == 1 {
		statement = block.Stmts[0]
	}
	if or, ok := statement.Cmd.(*syntax.BinaryCmd); ok && or.Op == syntax.OrStmt && slices.Index(words(or.Y), "exit") == 0 {
		statement = or.X
	}
	return words(statement)
}

// words lists a simple command's words without their quotes. An expansion shows as "$".
func words(statement *syntax.Stmt) []string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		syntax.Walk(word, func(node syntax.Node) bool {
			switch part := node.(type) {
			case *syntax.Lit:
				argv[i] += part.Value
			case *syntax.SglQuoted:
				argv[i] += part.Value
			case *syntax.ParamExp, *syntax.CmdSubst:
				argv[i] += "$"
				return false
			}
			return true
		})
	}
	return argv
}

func baseName(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	if bare, ok := strings.CutSuffix(strings.ToLower(name), ".exe"); ok {
		return bare
	}
	return name
}
