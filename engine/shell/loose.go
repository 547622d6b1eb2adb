package shell

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/programs"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// looseReader splits text into commands without a grammar. It reads PowerShell and cmd, and the part of a POSIX line
// that does not parse.
type looseReader struct {
	*walker
	dialect Dialect
	rest    string
}

type redirection struct {
	effect fact.Effect
	file   string
}

// looseCode follows text as commands, and returns the last one's output.
func (a *walker) looseCode(text string, dialect Dialect, stdin string) (out string) {
	reader := looseReader{walker: a, dialect: dialect, rest: text}
	for a.Spend(0) && reader.rest != "" {
		out = reader.block(stdin)
	}
	return out
}

// block reads commands up to a closing bracket.
func (r *looseReader) block(stdin string) (out string) {
	for r.rest != "" && r.Spend(0) {
		start := r.rest
		c := &state.Command{Stdin: stdin, Direct: true}
		redirections := r.words(c)
		c.Text = strings.TrimSpace(start[:len(start)-len(r.rest)])
		if len(c.Argv) > 0 {
			redirected := slices.ContainsFunc(redirections, func(to redirection) bool { return to.effect != fact.Read })
			mark := len(r.Facts)
			r.Capture(redirected || strings.HasPrefix(r.rest, "|") && !strings.HasPrefix(r.rest, "||"), func() {
				out = r.command(c)
				r.Print(c, out)
			})
			for i := mark; i < len(r.Facts); i++ {
				if r.Facts[i].Effect == fact.Read && r.dialect == Windows && fillsEnvironment(r.rest) {
					r.Facts[i].Effect = fact.Source
				}
			}
		}
		for _, redirection := range redirections {
			r.File(c, redirection.effect, r.path(redirection.file))
		}
		end := r.rest[:min(1, len(r.rest))]
		if r.rest, stdin = r.rest[len(end):], val.Unknown; end == ")" || end == "}" {
			break
		} else if end == "|" {
			stdin = out
		}
	}
	return out
}

// fillsEnvironment reports whether the rest of a PowerShell statement is a loop that sets environment variables from
// its input, and has no command that prints or sends.
func fillsEnvironment(rest string) bool {
	const longest = 1000
	rest = strings.ToLower(rest[:min(len(rest), longest)])
	depth := 0
	if end := strings.IndexFunc(rest, func(char rune) bool {
		depth += strings.Count("{", string(char)) - strings.Count("}", string(char))
		return depth < 0 || depth == 0 && (char == ';' || char == '\n' || char == '&')
	}); end >= 0 {
		rest = rest[:end]
	}
	sets := strings.Contains(rest, "::setenvironmentvariable(") || val.ContainsAny(rest, "set-item new-item set-content") && strings.Contains(rest, "env:")
	return sets && strings.HasSuffix(strings.TrimSpace(rest), "}") && !val.ContainsAny(rest, "write- echo out- invoke- -passthru")
}

func (r *looseReader) path(word string) string {
	if r.dialect == Windows {
		return strings.ReplaceAll(word, `\`, "/")
	}
	return word
}

// words reads the arguments of one command, and returns its redirections.
func (r *looseReader) words(c *state.Command) (redirections []redirection) {
	for r.Spend(0) {
		r.rest = strings.TrimLeft(r.rest, " \t\r,")
		switch {
		case r.rest == "" || r.endsCommand(r.rest[0]):
			return redirections
		case r.rest[0] == '#':
			comment, _, _ := strings.Cut(r.rest, "\n")
			r.rest = r.rest[len(comment):]
		case r.rest[0] == '{':
			r.rest = r.rest[1:]
			r.Set("_", val.Lines(c.Stdin)...)
			if len(c.Argv) > 0 && val.Among(strings.ToLower(c.Argv[0]), "where where-object ?") {
				c.Stdin = strings.ReplaceAll(c.Stdin, "*\n", val.SomeName+"\n")
			}
			r.Nested(func() { r.block(val.Unknown) })
		case r.rest[0] == '>' || r.rest[0] == '<':
			effect := fact.Overwrite
			if strings.HasPrefix(r.rest, ">>") {
				effect = fact.Append
			} else if r.rest[0] == '<' {
				effect = fact.Read
			}
			r.rest = strings.TrimLeft(r.rest, "<>& ")
			redirections = append(redirections, redirection{effect, r.word(c)})
		default:
			word := r.word(c)
			if !strings.HasPrefix(r.rest, ">") || !val.Among(word, "1 2 *") {
				c.Argv = append(c.Argv, strings.Split(word, val.FieldBreak)...)
			}
		}
	}
	return redirections
}

func (r *looseReader) endsCommand(char byte) bool {
	return strings.IndexByte("\n;|&)}", char) >= 0 || char == '`' && r.dialect == POSIX
}

func (r *looseReader) word(c *state.Command) string {
	var word strings.Builder
	if r.rest == "~" || len(r.rest) > 1 && r.rest[0] == '~' && !val.IsNameChar(rune(r.rest[1])) {
		word.WriteString(r.Home())
		r.rest = r.rest[1:]
	}
	for r.rest != "" && !r.endsCommand(r.rest[0]) && strings.IndexByte(" \t\r,<>{", r.rest[0]) < 0 && r.Err == nil {
		switch char := r.rest[0]; {
		case strings.HasPrefix(r.rest, "@'\n"), strings.HasPrefix(r.rest, "@\"\n"), strings.HasPrefix(r.rest, "@'\r"), strings.HasPrefix(r.rest, "@\"\r"):
			text, rest, _ := strings.Cut(r.rest[2:], "\n"+r.rest[1:2]+"@")
			word.WriteString(text)
			r.rest = rest
		case char == '\'' || char == '"':
			word.WriteString(r.quotedText())
		case char == '(' || strings.HasPrefix(r.rest, "$(") || strings.HasPrefix(r.rest, "@("):
			value := r.group(c, word.String())
			word.Reset()
			word.WriteString(value)
		case char == '$' || char == '%':
			word.WriteString(r.expansion())
		case r.dialect == Windows && (char == '`' || char == '^') || r.dialect == POSIX && char == '\\' && word.Len() == 0:
			escaped := r.rest[1:min(2, len(r.rest))]
			word.WriteString(strings.Trim(escaped, "\r\n"))
			r.rest = r.rest[1+len(escaped):]
		default:
			word.WriteByte(char)
			r.rest = r.rest[1:]
		}
	}
	return word.String()
}

// quotedText reads a string. A quote that nothing closes is dropped, so it hides nothing.
func (r *looseReader) quotedText() string {
	mark := r.rest[:1]
	text, rest, closed := strings.Cut(r.rest[1:], mark)
	if !closed {
		r.rest = text
		return ""
	}
	if r.rest = rest; mark == "'" {
		return text
	}
	var value strings.Builder
	inner := looseReader{walker: r.walker, dialect: r.dialect, rest: text}
	for inner.rest != "" && r.Err == nil {
		switch {
		case strings.HasPrefix(inner.rest, "$("):
			value.WriteString(inner.group(&state.Command{}, ""))
		case inner.rest[0] == '$' || inner.rest[0] == '%':
			value.WriteString(inner.expansion())
		default:
			value.WriteByte(inner.rest[0])
			inner.rest = inner.rest[1:]
		}
	}
	return value.String()
}

// group reads a parenthesis: a subexpression, or the arguments of the .NET method that before ends in.
func (r *looseReader) group(c *state.Command, before string) string {
	_, r.rest, _ = strings.Cut(r.rest, "(")
	method := strings.ToLower(before[strings.LastIndexAny(before, ".:")+1:])
	if !r.Spend(len(before)) || method == "" || method == strings.ToLower(before) {
		out := ""
		r.Capture(true, func() { r.Nested(func() { out = r.block(val.Unknown) }) })
		return before + strings.TrimRight(out, "\n")
	}
	call := &state.Command{Text: before, Name: method}
	r.Nested(func() { r.words(call) })
	r.rest = strings.TrimPrefix(r.rest, ")")
	switch name := r.path(val.First(call.Argv)); {
	case method == "downloadstring":
		return val.Downloaded
	case strings.HasPrefix(method, "readall"):
		return r.Read(call, name)
	case strings.HasPrefix(method, "writeall"):
		r.File(call, fact.Overwrite, name)
	case method == "delete" && strings.Contains(before, "::"):
		r.File(call, fact.DeleteTree, name)
	case method == "gettemppath":
		return r.Temp()
	}
	return val.Derived(before + c.Stdin)
}

// expansion reads $name, ${name}, $env:NAME or %NAME%.
func (r *looseReader) expansion() string {
	sign, rest := r.rest[:1], r.rest[1:]
	braced := sign == "$" && strings.HasPrefix(rest, "{")
	if braced {
		rest = rest[1:]
	}
	inEnvironment := sign == "$" && len(rest) > len("env:") && strings.EqualFold(rest[:len("env:")], "env:")
	if inEnvironment {
		rest = rest[len("env:"):]
	}
	variable := r.Expand
	if sign == "$" && r.dialect == Windows && !inEnvironment {
		variable = r.Variable // PowerShell's own, which the environment does not fill.
	}
	end := strings.IndexFunc(rest, func(char rune) bool { return char == '$' || !val.IsNameChar(char) })
	if end < 0 {
		end = len(rest)
	}
	name, rest := rest[:end], rest[end:]
	if name == "" || sign == "%" && !strings.HasPrefix(rest, "%") {
		r.rest = r.rest[1:]
		return sign
	}
	if braced || sign == "%" {
		rest = rest[min(1, len(rest)):]
	}
	if r.dialect == Windows {
		if name = strings.ToUpper(name); name == "HOME" && sign == "$" && !inEnvironment {
			name = profile
		}
		rest = strings.TrimPrefix(rest, ".FullName")
	}
	r.rest = rest
	switch following := strings.TrimLeft(rest, " "); {
	case sign == "$" && strings.HasPrefix(following, "="):
		r.rest = following[1:]
		return assignsTo + name + val.FieldBreak
	case sign == "$" && strings.HasPrefix(following, "in "):
		r.rest = following[len("in "):]
		return assignsTo + name + val.FieldBreak
	case name == profile:
		return r.Home()
	case name == "NULL":
		return "/dev/null"
	case name == "FALSE":
		return "false"
	}
	value := strings.Join(variable(name), val.FieldBreak)
	if strings.HasPrefix(rest, ".Length") || strings.HasPrefix(rest, ".Substring") {
		value = val.KeepSecrets(value, nil)
	}
	if value == "" || !r.Spend(len(value)) {
		return val.Unknown
	}
	return value
}

// profile names PowerShell's own $HOME, which is not $env:HOME.
const profile = "$HOME"

// assignsTo starts the word that stands for "$name =".
const assignsTo = "$="

// withoutKeywords drops the words of an if or a loop that stand before a command.
func withoutKeywords(words []string) []string {
	for len(words) > 0 {
		switch keyword := strings.ToLower(words[0]); {
		case val.Among(keyword, "if then else elif do while until ! not time call"):
			words = words[1:]
		case val.Among(keyword, "exist defined errorlevel"):
			words = val.After(words, 2)
		case keyword == "for": // cmd: for %f in (files) do command
			in, do := slices.Index(words, "in"), slices.Index(words, "do")
			if in < 1 || do != in+2 || len(words) > state.MaxAlternatives {
				return words
			}
			name, value := words[in-1], words[in+1]
			return val.Each(words[do+1:], func(word string) string {
				if word == name {
					return value
				}
				return word
			})
		default:
			return words
		}
	}
	return words
}

// command follows one command, and returns its output.
func (r *looseReader) command(c *state.Command) string {
	c.Argv = slices.DeleteFunc(c.Argv, func(word string) bool { return word == "" })
	isKeyword := len(withoutKeywords(c.Argv)) < len(c.Argv)
	if c.Argv = r.AssignAll(withoutKeywords(c.Argv)); len(c.Argv) == 0 {
		return ""
	}
	if name, ok := strings.CutPrefix(c.Argv[0], assignsTo); ok {
		c.Argv = c.Argv[1:]
		value := ""
		r.Capture(true, func() { r.Nested(func() { value = r.command(c) }) })
		if name != profile { // PowerShell's is read-only, and the line goes on after the error.
			r.Set(name, val.Lines(value)...)
		}
		return ""
	}
	c.Name = state.ProgramName(c.Argv[0])
	if r.dialect == Windows || programs.IsWindowsOnly(c) {
		if out, ok := programs.FollowCmdlet(r.State, c); ok {
			c.Out = out
			programs.CmdletSecrets(r.State, c)
			return c.Out
		}
	}
	if r.dialect == Windows && !programs.Known(c.Name) { // PowerShell prints a bare value.
		if !strings.HasPrefix(c.Argv[0], val.Downloaded) && !val.HasSecret(c.Argv[0]) {
			r.Run(c)
		}
		out := strings.Join(c.Argv, "\n") + "\n"
		if c.Name == "write-host" || len(c.Argv) == 1 && !isKeyword {
			return out + val.SecretsOf(c.Out)
		}
		return val.KeepSecrets(out, nil) + val.SecretsOf(c.Out)
	}
	return r.Run(c)
}
