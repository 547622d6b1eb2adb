package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// A script holds code for other arguments than the ones it gets. So inside one, a branch is left out where its
// condition is sure to fail. In the line itself, every branch counts.

// sure returns the value of a word that depends only on the script's text and arguments.
func (a *walker) sure(node syntax.Node) (string, bool) {
	word, isWord := node.(*syntax.Word)
	if !isWord || !a.isSure(word.Parts, 0) {
		return "", false
	}
	values := a.values(word)
	return strings.ReplaceAll(val.First(values), val.FieldBreak, " "), len(values) == 1 && val.IsKnown(values[0])
}

func (a *walker) isSure(parts []syntax.WordPart, depth int) bool {
	return depth < maxRepeats && !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return !a.isSure(part.Parts, depth+1)
		case *syntax.ParamExp:
			if part.Param == nil || part.Length || part.Excl || part.Index != nil || part.Slice != nil || part.Repl != nil {
				return true
			}
			name, presets := part.Param.Value, false
			if part.Exp != nil {
				presets = part.Exp.Op == syntax.DefaultUnset || part.Exp.Op == syntax.DefaultUnsetOrNull
				if !presets && part.Exp.Op != syntax.ErrorUnsetOrNull || part.Exp.Word != nil && !a.isSure(part.Exp.Word.Parts, depth+1) {
					return true
				}
			}
			return !a.IsSure(name) && (name == "0" || strings.Trim(name, "0123456789#@*") != "") && (!presets || a.Variable(name) != nil)
		}
		return true
	})
}

// outcome says whether a list of commands succeeds, if that is sure.
func (a *walker) outcome(list ...*syntax.Stmt) (holds, sure bool) {
	if a.Script == nil || len(list) != 1 || !a.Spend(0) {
		return false, false
	}
	a.Nested(func() {
		switch node := list[0].Cmd.(type) {
		case *syntax.BinaryCmd:
			if !isPipe(node) {
				left, leftSure := a.outcome(node.X)
				right, rightSure := a.outcome(node.Y)
				holds, sure = val.Either(node.Op == syntax.OrStmt, left, leftSure, right, rightSure)
			}
		case *syntax.ArithmCmd:
			value, known := a.sure(node.X)
			if a.IsSure(value) {
				value = a.Variable(value)[0]
			}
			n, err := strconv.Atoi(value)
			holds, sure = n != 0, known && err == nil
		default:
			holds, sure = a.testExpression(asTest(node))
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) == 1 {
				name, known := a.sure(call.Args[0])
				holds, sure = name == "true", known && val.Among(name, "true false")
			}
		}
	})
	return holds != list[0].Negated, sure
}

// asTest reads [[ ... ]], and the plain forms of [ ... ] and test, as one kind of tree. Any other command is nil.
func asTest(command syntax.Command) syntax.TestExpr {
	if clause, ok := command.(*syntax.TestClause); ok {
		return clause.X
	}
	switch call, _ := command.(*syntax.CallExpr); {
	case call == nil || len(call.Args) == 0:
	case call.Args[0].Lit() == "test":
		return testOf(call.Args[1:])
	case call.Args[0].Lit() == "[" && len(call.Args) > 1:
		return testOf(call.Args[1 : len(call.Args)-1])
	}
	return nil
}

func testOf(words []*syntax.Word) syntax.TestExpr {
	var unary syntax.UnTestOperator
	var binary syntax.BinTestOperator
	switch {
	case len(words) == 1:
		return words[0]
	case len(words) == 3 && binary.UnmarshalText([]byte(words[1].Lit())) == nil:
		return &syntax.BinaryTest{Op: binary, X: words[0], Y: words[2]}
	case len(words) > 1 && len(words) <= 4 && unary.UnmarshalText([]byte(words[0].Lit())) == nil:
		return &syntax.UnaryTest{Op: unary, X: testOf(words[1:])}
	}
	return nil
}

func (a *walker) testExpression(node syntax.TestExpr) (holds, sure bool) {
	a.Nested(func() {
		switch node := node.(type) {
		case *syntax.Word:
			value, known := a.sure(node)
			holds, sure = value != "", known
		case *syntax.ParenTest:
			holds, sure = a.testExpression(node.X)
		case *syntax.UnaryTest:
			if node.Op == syntax.TsNot {
				holds, sure = a.testExpression(node.X)
				holds = !holds
			} else if value, known := a.sure(node.X); known {
				holds, sure = compare("", node.Op.String(), value)
			}
		case *syntax.BinaryTest:
			if node.Op == syntax.AndTest || node.Op == syntax.OrTest {
				left, leftSure := a.testExpression(node.X)
				right, rightSure := a.testExpression(node.Y)
				holds, sure = val.Either(node.Op == syntax.OrTest, left, leftSure, right, rightSure)
				return
			}
			left, leftKnown := a.sure(node.X)
			if right, known := a.sure(node.Y); known && leftKnown {
				if fitsPattern(right, left) {
					right = left
				}
				holds, sure = compare(left, node.Op.String(), right)
			}
		}
	})
	return holds, sure
}

func compare(left, operator, right string) (holds, sure bool) {
	switch operator {
	case "-z", "-n":
		return (right == "") == (operator == "-z"), true
	case "=", "==", "!=":
		return (left == right) == (operator != "!="), true
	}
	x, leftErr := strconv.Atoi(left)
	y, rightErr := strconv.Atoi(right)
	holds = x < y && val.Among(operator, "-lt -le -ne") || x == y && val.Among(operator, "-le -eq -ge") || x > y && val.Among(operator, "-gt -ge -ne")
	return holds, leftErr == nil && rightErr == nil && val.Among(operator, "-lt -le -eq -ne -ge -gt")
}

// fitsPattern matches as case does, where a star crosses slashes.
func fitsPattern(pattern, text string) bool {
	return pattern == text || val.Matches(strings.ReplaceAll(pattern, "/", "\x01"), strings.ReplaceAll(text, "/", "\x01"))
}

// picks says whether an arm of a case is taken, if that is sure.
func (a *walker) picks(node *syntax.CaseClause, item *syntax.CaseItem) (holds, sure bool) {
	if a.Script == nil {
		return false, false
	}
	word, sure := a.sure(node.Word)
	if !sure {
		return false, false
	}
	for _, pattern := range item.Patterns {
		text, known := a.sure(pattern)
		if known && fitsPattern(text, word) {
			return true, true
		}
		sure = sure && known
	}
	return false, sure
}

// while goes round a loop for as long as its condition is sure, as that of one over the arguments is.
func (a *walker) while(node *syntax.WhileClause, stdin string) (out string) {
	if a.getopts(node, stdin) {
		return ""
	}
	for range maxRepeats / a.repeats {
		holds, sure := a.outcome(node.Cond...)
		if sure && holds == node.Until {
			return out
		}
		before := len(a.Params)
		if !sure {
			break
		}
		if out += a.statements(node.Do, stdin); a.endsLoop() {
			return out
		}
		if len(a.Params) == before {
			break
		}
	}
	a.Maybe(func() {
		a.statements(node.Cond, stdin)
		out += a.statements(node.Do, stdin)
	})
	return out
}

// endsLoop reports, after one round, whether the script has left the loop.
func (a *walker) endsLoop() bool {
	a.Resume("continue")
	left := a.Left != ""
	a.Resume("break")
	return left
}

// getopts follows "while getopts" once for each option that a script gets, and reports whether it could.
func (a *walker) getopts(node *syntax.WhileClause, stdin string) bool {
	if a.Script == nil || len(node.Cond) != 1 || !a.KnowsParams() {
		return false
	}
	call, ok := node.Cond[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 3 || call.Args[0].Lit() != "getopts" {
		return false
	}
	letters, valued := val.First(a.values(call.Args[1])), ""
	for i := 1; i < len(letters) && i < state.MaxAlternatives; i++ {
		if letters[i] == ':' {
			valued += letters[i-1:i] + " "
		}
	}
	given := opt.Parse(a.Params[1:], valued, opt.Leading)
	for _, flag := range given.Flags {
		a.SetSure(call.Args[2].Lit(), flag.Name)
		a.SetSure("OPTARG", flag.Value)
		if a.statements(node.Do, stdin); a.endsLoop() {
			break
		}
	}
	a.Set("OPTIND", strconv.Itoa(len(a.Params)-len(given.Operands)))
	return true
}

// missing returns the files that a condition shows not to exist, where it has the given outcome.
func (a *walker) missing(condition *syntax.Stmt, holds bool) (names []string) {
	holds = holds != condition.Negated
	if node, ok := condition.Cmd.(*syntax.BinaryCmd); ok && !isPipe(node) && holds == (node.Op == syntax.AndStmt) {
		if _, isList := node.X.Cmd.(*syntax.BinaryCmd); !isList {
			return append(a.missing(node.X, holds), a.missing(node.Y, holds)...)
		}
	}
	test, _ := asTest(condition.Cmd).(*syntax.UnaryTest)
	if test != nil && test.Op == syntax.TsNot {
		test, _ = test.X.(*syntax.UnaryTest)
		holds = !holds
	}
	var word *syntax.Word
	if call, ok := condition.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 2 && val.Among(call.Args[0].Lit(), "ls stat") {
		word = call.Args[1]
	} else if test != nil && val.Among(test.Op.String(), "-e -f -s") {
		word, _ = test.X.(*syntax.Word)
	}
	if holds || word == nil || strings.ContainsAny(a.text(word.Pos(), word.End()), "(`") {
		return nil
	}
	if values := a.values(word); len(values) == 1 && val.IsKnown(values[0]) {
		names = []string{a.Key(values[0])}
	}
	return names
}

// without runs code that is reached only where some files do not exist, so that it creates what it writes to them.
func (a *walker) without(names []string, run func()) {
	defer state.Swap(&a.Missing, slices.Concat(a.Missing, names))()
	run()
}
