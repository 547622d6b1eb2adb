// Package inline finds the process and file calls in Python, JavaScript, Perl, Ruby, PHP and awk, and reads SQL.
package inline

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// maxBrackets is how deep a script's brackets are followed. Deeper ones are read as if they were not there.
const maxBrackets = 50

// scriptReader goes once through an inline script. It is no parser of any one language: it follows strings through
// assignments, joins and loops, to the calls that start processes or touch files.
type scriptReader struct {
	*state.State
	command     *state.Command
	language    Language
	bound       map[string]object
	defined     *definitions
	printed     *strings.Builder
	loadsByHand func() bool
	returned    object // By the function that is being read.
	tokens      []token
	at          int
	brackets    int
	// onScratch says that the database last opened is in memory or temporary.
	onScratch bool

	reach        *reach // Nil unless the code is a file's.
	start        int    // Of the function or the file being read.
	passedAt     int    // Where an arm starts that an earlier one rules out.
	createsUntil int    // The end of a block that runs only if some file is missing.
	switches     bool   // The last switch or match is on an argument.
}

func Follow(a *state.State, c *state.Command, code string, language Language) {
	reader := scriptReader{
		State: a, command: c, language: language, defined: &definitions{byName: map[string]*definition{}}, printed: new(strings.Builder),
		loadsByHand: sync.OnceValue(func() bool { return regexp.MustCompile(loaders).MatchString(code) }),
		bound:       map[string]object{"__dirname": textObject("."), "__file__": textObject("./script")},
	}
	if a.Script != nil && (language == Python || language == JavaScript) {
		reader.reach = &reach{fromArgs: map[string]bool{}}
		if strings.HasPrefix(code, "#!") {
			_, code, _ = strings.Cut(code, "\n")
		}
		if file := a.Key(val.First(a.Params)); file == a.Script.File {
			reader.bound["__file__"], reader.bound["__filename"], reader.bound["__dirname"] = textObject(file), textObject(file), textObject(path.Dir(file))
		}
	}
	if last := reader.evaluate(code); language == JavaScript && c.Has("p print") {
		reader.printed.WriteString(reader.secretsOf([]object{last}))
	}
	reader.readUncalled()
	if reader.printed.Len() > 0 {
		c.Out = a.Printed(reader.printed.String())
	}
}

// evaluate reads code with the variables known so far, and returns its last value.
func (s *scriptReader) evaluate(code string) (value object) {
	if !s.Spend(len(code)) {
		return value
	}
	value, _ = s.readFrom(lex(code, s.language), 0)
	return value
}

// readFrom reads tokens to their end, and returns their last value and that of their last return statement.
func (s *scriptReader) readFrom(tokens []token, start int) (value, returned object) {
	s.Nested(func() {
		inner := *s
		inner.tokens, inner.at, inner.start, inner.passedAt, inner.createsUntil, inner.returned = tokens, start, start, -1, 0, object{}
		for inner.at < len(inner.tokens) && s.Err == nil {
			value = inner.step()
		}
		s.onScratch, returned = inner.onScratch, inner.returned
	})
	return value, returned
}

// step reads an expression, or skips a token that starts none.
func (s *scriptReader) step() object {
	start := s.at
	if s.isFile() {
		if s.noteArguments(); s.branch() {
			return object{}
		}
	}
	value := s.expression()
	if s.at == start {
		s.at++
	}
	return value
}

func (s *scriptReader) peek() token { return s.tokenAt(s.at) }

func (s *scriptReader) tokenAt(at int) token {
	if at >= 0 && at < len(s.tokens) {
		return s.tokens[at]
	}
	return token{}
}

// take skips the next token if it is one of the given names or symbols.
func (s *scriptReader) take(texts string) bool {
	found := s.peek().is(texts)
	if found {
		s.at++
	}
	return found
}

func (s *scriptReader) expression() object {
	if s.brackets >= maxBrackets {
		return object{}
	}
	s.brackets++
	defer func() { s.brackets-- }()
	start := s.at
	value := s.operand()
	for s.at > start && s.Err == nil {
		next := s.peek()
		switch {
		case s.take("+"), s.language == Perl && s.take("."),
			value.texts != nil && (next.kind == stringToken || s.language == Awk && next.kind == nameToken):
			right := s.operand()
			if value.isList {
				value.texts = slices.Concat(value.texts[:min(len(value.texts), state.MaxAlternatives)], right.all())
			} else {
				value = s.concat(value, right)
			}
		case s.take("/"):
			value = s.joinPaths([]object{value, s.operand()})
		case s.take("%"):
			value = s.format(value, "%s", s.operand().all())
		case s.take("as"):
			s.bound[s.peek().text] = value
		case val.HasSecret(val.First(value.texts)) && s.isTested(start):
			return object{}
		default:
			return value
		}
	}
	return value
}

func (s *scriptReader) operand() object {
	for s.take("await new const let var my") {
		continue
	}
	var value object
	switch next := s.peek(); {
	case next.kind == stringToken:
		s.at++
		value = s.interpolate(next)
	case next.kind == commandToken:
		s.at++
		value = textObject(s.ShellCode(val.First(s.interpolate(next).texts), val.Unknown))
	case s.definition():
		return value
	case s.take("return"):
		s.returned = s.expression()
		return value
	case s.language == Awk && s.take("print printf"):
		s.awkPrint()
		return value
	case s.language == JavaScript && next.text == "$" && s.tokenAt(s.at+1).hole != "": // Bun's and zx's shell.
		s.at++
		return textObject(s.ShellCode(val.First(s.operand().texts), val.Unknown))
	case s.take("for foreach"):
		s.loopVariables()
		return value
	case next.kind == nameToken:
		s.at++
		if s.take("=") {
			value = s.expression()
			s.bound[next.text], value.keyword = value, next.text
			return value
		}
		if s.language == Awk && next.text == "getline" {
			s.getline()
		}
		known, ok := s.bound[next.text]
		if value = known; !ok || value.name == "" && value.texts == nil {
			value.name = next.text
		}
		if f := s.defined.byName[next.text]; f != nil && s.peek().is(", )") && (s.tokenAt(s.at-2).is("(") || s.tokenAt(s.at-3).is("target")) {
			f.passed = true
		}
		value.keyword, value.isMember = "", false
		value.isEnvironment = value.isEnvironment || s.language == Perl && next.text == "ENV" // Ruby's.
		s.rename(next.text)
		return s.postfix(object{}, value)
	case val.Among(next.text, "( [ {"):
		elements := s.list()
		if value.isList = true; next.text == "(" && len(elements) == 1 {
			value = elements[0]
			break
		}
		for _, element := range elements {
			value.texts = append(value.texts, element.all()[:min(len(element.all()), state.MaxAlternatives)]...)
		}
	default:
		return value
	}
	return s.postfix(object{}, value)
}

// postfix reads the members, calls and indexes after a value.
func (s *scriptReader) postfix(owner, value object) object {
	for s.Err == nil {
		switch next := s.peek(); {
		case next.kind == symbolToken && val.Among(next.text, ". ::") && s.isMember():
			if s.isFile() && s.tokenAt(s.at+2).is("=") { // exports.name = ...
				if s.at++; s.definition() {
					return object{}
				}
				s.at--
			}
			owner, value = value, s.member(value, s.tokens[s.at+1].text)
			s.at, value.isMember = s.at+2, true
		case next.is("(") && s.isFile() && s.skipsArguments(value.name):
			s.at, owner, value = s.skipGroup(s.at), object{}, object{name: "result"}
		case next.kind == symbolToken && next.text == "(":
			start := s.at
			s.bindCallback(owner, value.name)
			args := s.list()
			tokens := s.tokens[start:min(s.at, start+state.MaxAlternatives)]
			owner, value = object{}, s.called(scriptCall{owner: owner, name: value.name, args: args, isMethod: value.isMember, tokens: tokens})
		case next.kind == symbolToken && (next.text == "[" || next.text == "{" && value.name == "$ENV"):
			key := s.list()
			if len(key) > 0 {
				value = s.index(value, key[0])
			}
		case s.language == Perl && value.name != "" && value.texts == nil && (next.kind == stringToken || s.isBareArgument(value, next)):
			args := []object{s.expression()}
			for s.take(",") {
				args = append(args, s.expression())
			}
			return s.called(scriptCall{owner: owner, name: value.name, args: args, isMethod: value.isMember})
		case s.language == Perl && owner.texts != nil && val.Among(value.name, "rmtree unlink rmdir"): // Ruby needs no brackets.
			return s.called(scriptCall{owner: owner, name: value.name, isMethod: true})
		default:
			s.bindCallback(owner, value.name)
			return value
		}
	}
	return value
}

// rename reads JavaScript's ways to give a module or its function another name: {rmSync: r} and cp from "module".
func (s *scriptReader) rename(name string) {
	if s.language != JavaScript || s.at+1 >= len(s.tokens) {
		return
	}
	switch link, other := s.tokens[s.at], s.tokens[s.at+1]; {
	case link.text == ":" && other.kind == nameToken && strings.HasSuffix(name, "Sync"):
		s.bound[other.text] = object{name: name}
	case link.text == "from" && other.kind == stringToken:
		s.bound[name] = module(other.text)
	}
}

func module(name string) object { return object{name: strings.TrimPrefix(path.Base(name), "node:")} }

// isMember tells a.b from the dot that joins strings in Perl and PHP.
func (s *scriptReader) isMember() bool {
	return s.at+1 < len(s.tokens) && s.tokens[s.at+1].kind == nameToken && !strings.HasPrefix(s.tokens[s.at+1].text, "$")
}

func (s *scriptReader) isBareArgument(callee object, next token) bool {
	return next.kind == nameToken && (val.Among(callee.name, "eval exec open unlink system rmtree remove_tree rm_rf rm_r") ||
		val.Among(callee.name, printers) && val.Among(next.text, "ENV $ENV getenv"))
}

// list reads from an opening bracket to its closer, and returns the first value after each comma.
func (s *scriptReader) list() []object {
	opener := s.peek()
	s.at++
	if start := s.at; opener.loop > 0 { // A comprehension uses its variable before it binds it.
		s.tokens[start-1].loop, s.at = 0, opener.loop
		s.expression()
		s.at = start
	}
	var elements []object
	for fresh := true; s.at < len(s.tokens) && !s.take(") ] }") && s.Err == nil; {
		switch {
		case s.take(","):
			fresh = true
		case s.take("\n *"), fresh && s.take("."): // Also *list and ...list.
		default:
			if value := s.step(); fresh {
				elements, fresh = append(elements, value), false
			}
		}
	}
	return elements
}

// loopVariables binds the names of "for a, b in X" to all that X holds.
func (s *scriptReader) loopVariables() {
	var names []string
	for !s.take("in of") {
		switch next := s.peek(); {
		case s.take("( , [ ]"):
		case next.kind == nameToken:
			names = append(names, next.text)
			s.at++
		default:
			return
		}
	}
	all := s.expression()
	for _, name := range names {
		s.bound[name] = object{texts: all.texts, secrets: all.secrets, isEnvironment: all.name == "ENVIRON"}
	}
	if all.isEnvironment && len(names) > 1 && !s.filtersEnvironment() {
		s.bound[names[1]] = textObject(s.Environment(s.command))
	}
}

// bindCallback binds the parameter of a.forEach(x => ...) or a.each { |x| ... }.
func (s *scriptReader) bindCallback(owner object, method string) {
	const reach = 4
	if method == "then" && val.First(owner.texts) == val.Downloaded && s.tokenAt(s.at+1).text == "eval" {
		s.Report(s.command, fact.RunDownload)
	}
	if !val.Among(method, "forEach map each filter then") {
		return
	}
	for _, t := range s.tokens[min(s.at, len(s.tokens)):min(s.at+reach, len(s.tokens))] {
		if t.kind == nameToken && !val.Among(t.text, "function async do") {
			s.bound[t.text] = object{texts: owner.texts}
			return
		}
	}
}

// print adds a line to the script's output. What it does not know may come from its input.
func (s *scriptReader) print(line string) {
	if !val.HasSecret(line) {
		line = strings.ReplaceAll(line, val.Unknown, val.Derived(s.command.Stdin))
	}
	if s.Spend(len(line)) {
		s.printed.WriteString(line + "\n")
	}
}

// getline reads what follows the word, in which < names a file.
func (s *scriptReader) getline() {
	if s.peek().kind == nameToken {
		s.at++
	}
	if s.take("<") {
		s.files(fact.Read, s.operand())
	}
}

// awkPrint reads a print statement, in which > is a redirection.
func (s *scriptReader) awkPrint() {
	line := ""
	for s.at < len(s.tokens) && s.Spend(len(line)) && !s.take("; } \n") {
		switch {
		case s.take("|"):
			s.ShellCode(val.First(s.expression().texts), line)
		case !s.take(">"):
			line += val.First(s.step().texts)
		case s.take(">"):
			s.files(fact.Append, s.expression())
		default:
			s.files(fact.Overwrite, s.expression())
		}
	}
	s.print(line)
}
