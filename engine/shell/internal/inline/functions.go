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
	defined := &definition{}
	for at := params; at < s.at; at++ {
		before := s.tokenAt(at - 1).text
		if s.tokens[at].kind == nameToken && (at == params || val.Among(before, "( , * . \n")) {
			defined.params, defined.variadic = append(defined.params, s.tokens[at].text), val.Among(before, "* .")
		}
	}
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
	case s.language == Python || second.text != "=":
		return "", 0, false
	}
	if params = s.at + 2; s.tokenAt(params).text == "async" {
		params++
	}
	end := s.skipGroup(params)
	return head.text, params, s.Spend(end-params) && s.tokenAt(end).text == "=>"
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
		s.callDefined(s.defined.inOrder[i], nil)
	}
}
