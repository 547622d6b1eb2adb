package shell

import (
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// quoting is the context in which a part of a word stands.
type quoting int

const (
	bare     quoting = iota // Expansions split into fields.
	unsplit                 // The value of an assignment.
	inQuotes                // Double quotes.
	inHeredoc
)

// fields expands a word into arguments. Where a variable may have several values, all are there.
func (a *walker) fields(word *syntax.Word) []string {
	var fields []string
	for _, value := range a.spellings(word) {
		fields = append(fields, splitFields(word, value)...)
	}
	return fields
}

// spellings expands a word into every value that it may have, with the field breaks still in it.
func (a *walker) spellings(word *syntax.Word) []string {
	if word == nil {
		return nil
	}
	braces := 0
	for _, part := range word.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			braces += strings.Count(literal.Value, "{")
		}
	}
	if braces == 0 {
		return a.parts(word.Parts, bare)
	}
	if braces > state.MaxDepth {
		a.Err = state.ErrTooMuch
		return nil
	}
	braced := *word // SplitBraces changes the word, and a loop comes by again.
	syntax.SplitBraces(&braced)
	return a.parts(braced.Parts, bare)
}

func splitFields(word *syntax.Word, value string) []string {
	if value == "" {
		switch word.Parts[0].(type) {
		case *syntax.SglQuoted, *syntax.DblQuoted:
			return []string{""}
		}
	}
	return strings.FieldsFunc(value, func(r rune) bool { return r == 0 })
}

// values expands a word that is not split.
func (a *walker) values(word *syntax.Word) []string {
	if word == nil {
		return []string{""}
	}
	return a.parts(word.Parts, unsplit)
}

func (a *walker) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	return val.First(a.parts(r.Hdoc.Parts, inHeredoc))
}

func (a *walker) parts(parts []syntax.WordPart, context quoting) []string {
	choices := make([][]string, len(parts))
	combinations := 1
	for i, part := range parts {
		choices[i] = a.part(part, context, i == 0)
		if _, isBrace := part.(*syntax.BraceExp); !isBrace && len(choices[i]) > 1 {
			if context == inHeredoc || combinations > 1 && combinations*len(choices[i]) > state.MaxAlternatives {
				choices[i] = []string{val.Unknown}
			}
		}
		if combinations *= len(choices[i]); combinations > state.MaxFields && combinations > len(choices[i]) {
			a.Err = state.ErrTooMuch
			return []string{val.Unknown}
		}
	}
	return a.Product(choices)
}

// part returns the values that one part of a word may have. There is always at least one.
func (a *walker) part(part syntax.WordPart, context quoting, leading bool) []string {
	switch part := part.(type) {
	case *syntax.Lit:
		if leading && context <= unsplit && strings.HasPrefix(part.Value, "~") {
			user, rest, hasSlash := strings.Cut(part.Value[1:], "/")
			if hasSlash {
				rest = "/" + rest
			}
			return []string{a.tilde(user) + unescape(rest, context)}
		}
		return []string{unescape(part.Value, context)}
	case *syntax.SglQuoted:
		if part.Dollar {
			return []string{val.DecodeEscapes(part.Value)}
		}
		return []string{part.Value}
	case *syntax.DblQuoted:
		return a.parts(part.Parts, inQuotes)
	case *syntax.ParamExp:
		values := []string{val.Unknown}
		a.Nested(func() { values = a.parameter(part) })
		if context == inHeredoc || context == inQuotes && joinsElements(part) {
			values = val.Each(values, joinFields)
		}
		return a.split(values, context)
	case *syntax.CmdSubst:
		out := val.Unknown
		a.Capture(true, func() { a.Subshell(func() { out = a.statements(part.Stmts, val.Unknown) }) })
		return a.split([]string{strings.TrimRight(out, "\n")}, context)
	case *syntax.ProcSubst:
		return []string{a.processSubstitution(part)}
	case *syntax.BraceExp:
		if first := part.Elems[0].Lit(); part.Sequence && len(first) == 1 && first[0] >= 'A' {
			return letters(first[0], part.Elems[1].Lit()[0])
		}
		var values []string
		for _, element := range part.Elems { // The two ends stand for a whole sequence of numbers.
			if values = append(values, a.parts(element.Parts, context)...); !a.Spend(0) {
				break
			}
		}
		return values
	case *syntax.ExtGlob:
		if part.Op == syntax.GlobExcept {
			return []string{"*"}
		}
		return strings.Split(part.Pattern.Value, "|")
	case *syntax.ArithmExp:
		if strings.Trim(strings.ReplaceAll(a.text(part.Pos(), part.End()), " ", ""), "$()") == "OPTIND-1" {
			if n, err := strconv.Atoi(val.First(a.Variable("OPTIND"))); err == nil {
				return []string{strconv.Itoa(n - 1)}
			}
		}
		a.Nested(func() { a.substitutions(part.X) })
		return []string{a.SomeNumber()}
	}
	return []string{val.Unknown}
}

// joinsElements recognises $* and ${name[*]}, which in quotes are one word.
func joinsElements(p *syntax.ParamExp) bool {
	index, isWord := p.Index.(*syntax.Word)
	return isWord && index.Lit() == "*" || p.Param != nil && p.Param.Value == "*"
}

func joinFields(value string) string { return strings.ReplaceAll(value, val.FieldBreak, " ") }

// processSubstitution returns the name of the pipe. The commands of >(...) are followed again with what is written to it.
func (a *walker) processSubstitution(part *syntax.ProcSubst) string {
	source := a.source
	follow := func(input string) (out string) {
		defer state.Swap(&a.source, source)()
		a.Capture(part.Op == syntax.CmdIn, func() { a.Subshell(func() { out = a.statements(part.Stmts, input) }) })
		return out
	}
	name := a.Pipe(follow(val.Unknown))
	if part.Op == syntax.CmdOut {
		a.Consumers[name] = func(input string) { follow(input) }
	}
	return name
}

func letters(from, to byte) []string {
	var all []string
	for letter := rune(min(from, to)); letter <= rune(max(from, to)); letter++ {
		all = append(all, string(letter))
	}
	return all
}

func (a *walker) tilde(user string) string {
	switch user {
	case "", path.Base(a.Home()):
		return val.First(a.Variable("HOME"))
	case "+":
		return a.Dir
	case "-":
		return val.First(a.Variable("OLDPWD"))
	}
	return "/home/" + user
}

// split marks where the result of an expansion breaks into fields. The line's own IFS adds a second way to do so,
// since it does not reach an inner shell.
func (a *walker) split(values []string, context quoting) []string {
	if context != bare {
		return values
	}
	breakAt := func(separators, value string) string {
		return strings.Map(func(r rune) rune {
			if strings.ContainsRune(separators, r) {
				return 0
			}
			return r
		}, value)
	}
	const blanks = " \t\n"
	own := strings.Trim(val.First(a.Variable("IFS")), blanks+val.Marks)
	broken := make([]string, 0, len(values))
	for _, value := range values {
		broken = append(broken, breakAt(blanks, value))
		if a.Spend(len(own)*len(value)) && strings.ContainsAny(value, own) {
			broken = append(broken, breakAt(own, value))
		}
	}
	return broken
}

// unescape removes the backslashes that the shell removes.
func unescape(text string, context quoting) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			next := text[i+1]
			if context <= unsplit || strings.IndexByte("$`\\", next) >= 0 || next == '"' && context == inQuotes {
				i++
			}
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
