package inline

import (
	"slices"

	"ssg/engine/shell/internal/val"
)

// definition is a function that a Python or JavaScript script defines. Its body is read at each call, with the
// call's arguments, so that a helper such as run("ls") is judged by what it does and not by its name.
type definition struct {
	params   []string
	variadic bool    // The last parameter takes all further arguments.
	tokens   []token // The script up to the end of the body.
	start    int
	called   bool
	running  bool
	name     string
	passed   bool // To another function, which may call it.
}

type definitions struct {
	byName  map[string]*definition
	inOrder []*definition
}

// definition skips and records "def f(a):", "function f(a) {}" or "f = (a) => ...", if one comes next.
func (s *scriptReader) definition() bool {
	name, params, ok := s.definitionHead()
	if !ok {
		return false
	}
	indent := s.tokenAt(s.at - 1).indent
	if s.tokenAt(s.at-1).text == "async" {
		indent = s.tokenAt(s.at - 2).indent
	}
	s.at = s.skipGroup(params)
	defined := &definition{name: name}
	for at := params; at < s.at; at++ {
		before := s.tokenAt(at - 1).text
		if s.tokens[at].kind == nameToken && (at == params || val.Among(before, "( , * . \n")) {
			defined.params, defined.variadic = append(defined.params, s.tokens[at].text), val.Among(before, "* .")
		}
	}
	s.at = s.afterType(s.at)
	s.take("=>")
	defined.start, s.at = s.at, s.endOfBody(indent)
	defined.tokens = s.tokens[:s.at]
	s.Spend(s.at - params)
	s.defined.byName[name], s.defined.inOrder = defined, append(s.defined.inOrder, defined)
	return true
}

// definitionHead returns the name of the function that starts here, and where its parameters do.
func (s *scriptReader) definitionHead() (name string, params int, ok bool) {
	head, second := s.peek(), s.tokenAt(s.at+1)
	switch {
	case head.kind != nameToken || s.language != Python && s.language != JavaScript:
		return "", 0, false
	case val.Among(head.text, "def function"):
		return second.text, s.at + 2, second.kind == nameToken && s.tokenAt(s.at+2).text == "("
	case s.language == JavaScript && s.isFile() && second.is("(") && !head.is("if for while switch catch with return await async"): // A method.
		end := s.skipGroup(s.at + 1)
		return head.text, s.at + 1, s.Spend(end-s.at) && s.tokenAt(s.afterType(end)).is("{") && s.tokenAt(s.at-1).is("\n { } ; , async static private public protected")
	case s.language == Python || second.text != "=" && (!s.isFile() || !second.is(":")):
		return "", 0, false
	}
	if params = s.at + 2; s.tokenAt(params).text == "async" {
		params++
	}
	if s.isFile() && s.tokenAt(params).is("function") && s.tokenAt(params+1).is("(") {
		return head.text, params + 1, true
	}
	end := s.skipGroup(params)
	return head.text, params, s.Spend(end-params) && s.tokenAt(s.afterType(end)).text == "=>"
}

// afterType skips the type of a TypeScript function's result.
func (s *scriptReader) afterType(at int) int {
	if s.language == JavaScript && s.tokenAt(at).is(":") {
		for end := at + 1; end < at+16 && !s.tokenAt(end).is("\n ; ( )"); end++ {
			if s.tokenAt(end).is("{ =>") {
				return end
			}
		}
	}
	return at
}

// skipGroup returns the position after one token, or after all that it opens.
func (s *scriptReader) skipGroup(at int) int {
	for depth := 0; at < len(s.tokens); {
		depth += s.tokens[at].nesting()
		if at++; depth <= 0 {
			break
		}
	}
	return at
}

// endOfBody finds the end of an indented block, of a block in braces, or of an arrow function's expression.
func (s *scriptReader) endOfBody(indent int) int {
	if s.peek().text == "{" {
		return s.skipGroup(s.at)
	}
	at := s.at
	for ; at < len(s.tokens) && s.tokens[at].nesting() >= 0; at = s.skipGroup(at) {
		next := s.tokens[at]
		if next.kind != symbolToken {
			continue
		}
		if s.language == Python && next.text == "\n" && next.indent <= indent && s.tokenAt(at+1).text != "\n" ||
			s.language == JavaScript && val.Among(next.text, "; , \n") {
			break
		}
	}
	return at
}

func (s *scriptReader) callDefined(f *definition, args []object) object {
	// Another call teaches nothing unless it passes a string.
	tells := slices.ContainsFunc(args, func(arg object) bool { return arg.texts != nil })
	if f.running || f.called && !tells || !s.Spend(len(f.tokens)-f.start+len(f.params)*len(args)) {
		return object{}
	}
	outer := make([]object, len(f.params))
	for i, name := range f.params {
		outer[i], s.bound[name] = s.bound[name], object{}
	}
	if val.First(f.params) == "self" {
		args = append([]object{{}}, args...)
	}
	last := len(f.params) - 1
	for i, arg := range args {
		switch {
		case slices.Contains(f.params, arg.keyword):
			s.bound[arg.keyword] = arg
		case arg.keyword != "":
		case f.variadic && i >= last:
			s.bound[f.params[last]] = object{texts: append(s.bound[f.params[last]].texts, arg.all()...), isList: true}
		case i <= last:
			s.bound[f.params[i]] = arg
		}
	}
	f.called, f.running = true, true
	_, value := s.readFrom(f.tokens, f.start)
	f.running = false
	for i, name := range f.params {
		s.bound[name] = outer[i]
	}
	return object{texts: value.texts, isList: value.isList}
}

// readUncalled reads the functions that no call was seen to, such as methods and callbacks.
func (s *scriptReader) readUncalled() {
	for i := 0; i < len(s.defined.inOrder); i++ { // A body may define more.
		if f := s.defined.inOrder[i]; !s.isFile() {
			s.callDefined(f, nil)
		} else if !f.called && s.isWanted(f.name, f) {
			if s.callDefined(f, nil); f.called {
				i = -1 // It may have passed an earlier one on.
			}
		}
	}
}
