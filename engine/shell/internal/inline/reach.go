package inline

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// A script's file holds code that this run does not reach: other subcommands, request handlers, tests. These are
// the guesses by which it is left out. Code in the line itself is read whole.

// argumentNames are the variables and functions from which scripts usually take their arguments.
const argumentNames = "argv args opts options flags parse_args parse_known_args parseArgs"

// handlerCalls take a function that a request, an event or a test runner calls.
const handlerCalls = "get post put patch delete all use route on once handle tool createServer serve " +
	"test it describe before after beforeEach afterEach beforeAll afterAll"

// reach is what a file has shown so far about its arguments.
type reach struct {
	fromArgs map[string]bool // The variables that hold them.
	presets  []string        // What they are where none is given.
	declared []string        // The options that it knows.
	command  string          // The subcommand that it has declared last.
}

// isFile reports whether the code is a Python or JavaScript file.
func (s *scriptReader) isFile() bool { return s.reach != nil }

// isGiven reports whether a word may be among the arguments.
func (s *scriptReader) isGiven(word string) bool {
	plain := strings.NewReplacer("_", "", "-", "", ":", "")
	word = plain.Replace(word)
	return s.Spend(len(s.Params)+len(s.reach.presets)) && slices.ContainsFunc(slices.Concat(val.After(s.Params, 1), s.reach.presets), func(arg string) bool {
		name, value, _ := strings.Cut(plain.Replace(arg), "=")
		return !val.IsKnown(arg) && val.StartsUnknown(arg) || strings.EqualFold(name, word) || value == word
	})
}

func (s *scriptReader) isArgument(t token) bool {
	return t.kind == nameToken && (val.Among(t.text, argumentNames) || s.reach.fromArgs[t.text])
}

// noteArguments learns from the statement that starts here, if it declares an option or assigns from the arguments.
func (s *scriptReader) noteArguments() {
	const longest = 200
	if before := s.tokenAt(s.at - 1); s.at > 0 && (before.kind != symbolToken || !val.Among(before.text, "\n ; {")) {
		return
	}
	end := s.at
	for depth := 0; end < min(len(s.tokens), s.at+longest) && (depth > 0 || !s.tokens[end].is("\n ;")); end++ {
		depth += s.tokens[end].nesting()
	}
	line := s.tokens[s.at:end]
	equals := slices.IndexFunc(line, func(t token) bool { return t.is("=") })
	if equals > 0 && !slices.ContainsFunc(line[:equals], func(t token) bool { return t.is("( if def .") }) && slices.ContainsFunc(line[equals:], s.isArgument) &&
		!slices.ContainsFunc(line[equals:], func(t token) bool { return t.is("=> function") }) {
		for _, t := range line[:equals] {
			s.reach.fromArgs[t.text] = t.kind == nameToken && !val.Among(t.text, "const let var")
		}
		if len(line) > 2 && equals < len(line)-1 {
			if holds, sure := s.decide(line[equals+1:]); sure {
				s.bound[truthOf+line[equals-1].text] = object{isList: holds}
			}
		}
	} else if !slices.ContainsFunc(line, func(t token) bool { return t.is("add_argument add_option option") }) {
		return
	}
	for i, t := range line {
		switch {
		case t.kind != stringToken || len(s.reach.presets)+len(s.reach.declared) > state.MaxFields:
		case i > 1 && (line[i-1].is("else or | ?") || line[i-1].is(": =") && (line[i-2].is("default") || i > equals+1 && line[0].is("const let var"))):
			s.reach.presets = append(s.reach.presets, t.text)
		case strings.HasPrefix(t.text, "--"):
			name, _, _ := strings.Cut(t.text[2:], " ")
			s.reach.declared = append(s.reach.declared, strings.ReplaceAll(name, "-", "_"))
			if i > 1 && line[i-2].kind == stringToken && slices.Contains(s.Params, line[i-2].text) { // Given by its letter.
				s.reach.presets = append(s.reach.presets, name)
			}
		}
	}
}

// truthOf starts the name under which the outcome of a condition that a variable holds is bound.
const truthOf = "?"

// decide says whether a condition on the script's arguments holds, if that can be told.
func (s *scriptReader) decide(condition []token) (holds, sure bool) {
	if len(condition) == 0 || len(condition) > state.MaxAlternatives || !s.Spend(len(condition)) {
		return false, false
	}
	for _, joint := range [...]string{"or |", "and &"} {
		for at, depth := 0, 0; at < len(condition); at++ {
			if depth += condition[at].nesting(); depth == 0 && condition[at].is(joint) {
				right := condition[at+1:]
				if len(right) > 0 && right[0].is(joint) {
					right = right[1:]
				}
				left, leftSure := s.decide(condition[:at])
				other, otherSure := s.decide(right)
				return val.Either(joint[0] == 'o', left, leftSure, other, otherSure)
			}
		}
	}
	switch last := len(condition) - 1; {
	case condition[0].is("not !"):
		holds, sure = s.decide(condition[1:])
		return !holds, sure
	case condition[0].is("(") && condition[last].is(")") && last > 0:
		return s.decide(condition[1:last])
	case !slices.ContainsFunc(condition, s.isArgument):
		return false, false
	case last == 0:
		truth, known := s.bound[truthOf+condition[0].text]
		return truth.isList, known
	case last == 2 && condition[1].is(". ::") && slices.Contains(s.reach.declared, condition[2].text):
		return s.isGiven(condition[2].text), s.KnowsParams()
	}
	compares, negated := false, false
	for _, t := range condition {
		switch {
		case t.kind == stringToken && t.hole == "" && t.text != "":
			sure, holds = true, holds || s.isGiven(t.text)
		case t.is("not !"):
			compares, negated = true, true
		case t.is("== in includes has"):
			compares = true
		case t.is("typeof ? if"):
			return false, false
		}
	}
	return holds != negated, sure && compares && s.KnowsParams()
}

// branch skips the arm of an if, a switch or a match that starts here, if the arguments rule it out.
func (s *scriptReader) branch() bool {
	head := s.peek()
	if !head.is("if elif else case switch match") || s.language == Python && s.at > 0 && !s.tokenAt(s.at-1).is("\n") {
		return false
	}
	indent, start := s.tokenAt(s.at-1).indent, s.at+1
	if head.is("else") && s.tokenAt(start).is("if") {
		start++
	}
	body := start
	if s.language == Python || head.is("case") {
		for body < len(s.tokens) && !s.tokens[body].is(": \n") {
			body = s.skipGroup(body)
		}
	} else if s.tokenAt(start).is("(") {
		body = s.skipGroup(start)
	}
	condition := s.tokens[min(start, body):body]
	if !s.Spend(body-start) || body >= len(s.tokens) {
		return false
	}
	if head.is("switch match") {
		s.switches = slices.ContainsFunc(condition, s.isArgument)
		return false
	}
	holds, sure := s.decide(condition)
	if head.is("case") {
		sure = s.switches && s.KnowsParams() && len(condition) > 0 && condition[0].kind == stringToken
		holds = slices.ContainsFunc(condition, func(t token) bool { return t.kind == stringToken && s.isGiven(t.text) })
		if s.language == JavaScript {
			return s.skipCase(body+1, sure && !holds)
		}
	}
	passed := s.at == s.passedAt // An earlier arm was taken.
	missing := slices.ContainsFunc(condition, func(t token) bool { return t.is("exists existsSync isfile is_file") }) && (condition[0].is("not") || s.tokenAt(start+1).is("!"))
	if !passed && !sure && !missing {
		return false
	}
	at := s.at
	s.at = body
	for s.language == JavaScript && s.take("\n") {
		continue
	}
	end := s.endOfBody(indent)
	if s.Spend(end - at); !passed && !sure {
		s.at, s.createsUntil = at, end
		return false
	}
	next := end
	for s.tokenAt(next).is("\n ;") {
		next++
	}
	if (passed || holds) && s.tokenAt(next).is("elif else") {
		s.passedAt = next
	}
	if passed || !holds {
		s.at = end
	} else if s.leaves(body, end) && s.isOutermost(at) {
		s.tokens = s.tokens[:end]
	}
	return true
}

// skipCase skips from a label to the next one, unless the arm before it falls through.
func (s *scriptReader) skipCase(body int, ruledOut bool) bool {
	before := s.at - 1
	for s.tokenAt(before).is("\n") {
		before--
	}
	if !ruledOut || s.tokenAt(before).is(":") && s.at != s.passedAt {
		return false
	}
	for s.at = body; s.at < len(s.tokens) && !s.peek().is("case default }"); {
		s.at = s.skipGroup(s.at)
	}
	s.passedAt = s.at
	return true
}

// leaves reports whether the last statement of a block is a return or an exit.
func (s *scriptReader) leaves(start, end int) bool {
	for end > start && s.tokens[end-1].is("\n ; }") {
		end--
	}
	at := end
	for at > start && !s.tokens[at-1].is("\n ; { :") {
		at--
	}
	if first := s.tokenAt(start + 1); s.language == Python && first.is("\n") && s.tokenAt(at-1).indent != first.indent {
		return false
	}
	return s.tokenAt(at).is("return exit") || s.tokenAt(at).is("sys process") && s.tokenAt(at+2).is("exit")
}

// isOutermost reports whether a statement stands in no other one of the function or the file being read.
func (s *scriptReader) isOutermost(at int) bool {
	if !s.Spend(at - s.start) {
		return false
	}
	if s.language == JavaScript {
		depth := 0
		for _, t := range s.tokens[s.start:at] {
			depth += t.nesting()
		}
		return depth <= s.tokenAt(s.start).nesting() && !s.tokenAt(at-1).is(") else") && !s.tokens[at].is("else")
	}
	first := slices.IndexFunc(s.tokens[s.start:at], func(t token) bool { return t.is("\n") && t.indent > 0 })
	return s.tokens[at].is("if") && (s.tokenAt(at-1).indent == 0 || s.start > 0 && first >= 0 && s.tokenAt(at-1).indent <= s.tokens[s.start+first].indent)
}

// skipsArguments reports whether the call that opens here only registers a function for later.
func (s *scriptReader) skipsArguments(name string) bool {
	if first := s.tokenAt(s.at + 1); name == "command" && first.kind == stringToken {
		s.reach.command, _, _ = strings.Cut(first.text, " ")
	}
	if val.Among(name, "command action") && s.reach.command != "" {
		return !s.isGiven(s.reach.command)
	}
	if s.language != JavaScript || !val.Among(name, handlerCalls) || name == "all" && s.tokenAt(s.at+1).kind != stringToken ||
		val.Among(s.tokenAt(s.at+1).text, "close end exit finish open ready connect") {
		return false
	}
	end := s.skipGroup(s.at)
	return s.Spend(end-s.at) && slices.ContainsFunc(s.tokens[s.at:end], func(t token) bool { return t.is("=> function") })
}

// isWanted reports whether a function that no call was seen to may run all the same.
func (s *scriptReader) isWanted(name string, f *definition) bool {
	for _, word := range [...]string{"cmd_", "do_", "handle_", "cmd", "handle"} {
		name = strings.TrimPrefix(name, word)
	}
	return f.passed || val.Among(name, "main __init__ constructor __enter__ __exit__") || s.KnowsParams() && s.isGiven(strings.TrimSuffix(name, "_command"))
}

// read reports that a script reads files. Secrets that it does not print, it only loads.
func (s *scriptReader) read(names object) (loaded []string) {
	for _, name := range names.all() {
		if s.IsLoadable(name) && (s.isFile() || s.loadsByHand()) {
			s.File(s.command, fact.Source, name)
			loaded = append(loaded, name)
		} else {
			s.files(fact.Read, textObject(name))
		}
	}
	return loaded
}
