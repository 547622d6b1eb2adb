package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/programs"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// maxRepeats bounds how often loops make the analysis go through one body. Past it, one pass takes all values at once.
const maxRepeats = 32

// maxOperators bounds the nesting in one test or sum.
const maxOperators = 3000

// statements follows a list of statements and returns its output.
func (a *walker) statements(list []*syntax.Stmt, stdin string) string {
	var out strings.Builder
	for _, statement := range list {
		if a.Left != "" {
			break
		}
		out.WriteString(a.statement(statement, stdin))
	}
	return out.String()
}

func (a *walker) statement(statement *syntax.Stmt, stdin string) (out string) {
	if statement == nil {
		return ""
	}
	enter := a.Nested
	if statement.Background {
		enter = a.Subshell
	}
	enter(func() {
		c, mark := &state.Command{Stdin: stdin}, len(a.Facts)
		defer state.Swap(&a.Fed, a.Fed)()
		call, isCall := statement.Cmd.(*syntax.CallExpr)
		if isCall {
			a.expandCall(c, call)
		} else if len(statement.Redirs) > 0 {
			c.Text = a.text(statement.Redirs[0].Pos(), statement.Redirs[0].Word.End())
		}
		if slices.Contains(c.Argv, val.Unknown) { // Perhaps "$(cat file)".
			a.Fed = a.Passed(mark)
		}
		sink := a.redirect(c, statement.Redirs)
		release := state.Swap(&a.Captured, a.Captured || sink != "")
		switch {
		case isCall:
			out = a.call(c, call)
		case statement.Cmd == nil:
			out = c.Stdin // $(< file)
		default:
			out = a.compound(statement.Cmd, c.Stdin)
		}
		if release(); sink != "" {
			if sink == c.Shows {
				c.Git = &fact.Git{Dir: path.Dir(sink), Operands: []string{path.Base(sink)}, Tracked: true}
				a.Report(c, fact.GitDiscard)
			}
			a.Record(sink, fact.Append, out)
			out = ""
		}
		a.Spend(len(out) / state.WorkPerByte)
	})
	return out
}

// redirect reports the files of redirections, sets the command's input, and returns the file that takes its output.
func (a *walker) redirect(c *state.Command, redirections []*syntax.Redirect) (sink string) {
	for _, r := range redirections {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			c.Stdin = a.heredoc(r)
		case syntax.WordHdoc:
			c.Stdin = joinFields(val.First(a.values(r.Word))) + "\n"
		case syntax.RdrIn, syntax.RdrInOut:
			for _, name := range a.fields(r.Word) {
				if c.Stdin = a.Read(c, name); a.Host == nil {
					a.Fed = []string{a.Key(name)}
				}
				if r.Op == syntax.RdrInOut {
					a.File(c, fact.Overwrite, name)
				}
			}
		case syntax.DplIn:
		default:
			effect := fact.Overwrite
			if r.Op == syntax.AppOut || r.Op == syntax.AppAll {
				effect = fact.Append
			}
			for _, name := range a.fields(r.Word) {
				if r.Op == syntax.DplOut && strings.Trim(name, "0123456789-") == "" {
					if name == "2" && (r.N == nil || r.N.Value == "1") {
						sink = "/dev/stderr"
					}
					continue
				}
				a.File(c, effect, name)
				if r.N == nil || r.N.Value == "1" {
					if sink = a.Key(name); effect == fact.Overwrite {
						delete(a.Written, sink)
					}
				}
			}
		}
	}
	return sink
}

func (a *walker) compound(node syntax.Command, stdin string) (out string) {
	switch node := node.(type) {
	case *syntax.Block:
		return a.statements(node.Stmts, stdin)
	case *syntax.Subshell:
		a.Subshell(func() { out = a.statements(node.Stmts, stdin) })
	case *syntax.BinaryCmd:
		if isPipe(node) {
			return a.pipeline(node, stdin)
		}
		return a.andOr(node, stdin)
	case *syntax.IfClause:
		choice := branches{walker: a, start: a.Dir, end: a.Dir}
		for clause := node; clause != nil && !choice.done; clause = clause.Else {
			holds, sure := a.outcome(clause.Cond...)
			isElse := clause.Cond == nil && a.Script != nil
			choice.follow(clause.Cond, clause.Then, stdin, holds || isElse, sure || isElse)
		}
		return choice.out.String()
	case *syntax.CaseClause:
		a.values(node.Word)
		choice := branches{walker: a, start: a.Dir, end: a.Dir}
		fallsThrough := false
		for _, item := range node.Items {
			for _, pattern := range item.Patterns {
				a.values(pattern)
			}
			holds, sure := a.picks(node, item)
			choice.follow(nil, item.Stmts, stdin, holds, sure && !fallsThrough)
			if fallsThrough = item.Op != syntax.Break && (holds || !sure || fallsThrough); choice.done && !fallsThrough {
				break
			}
		}
		return choice.out.String()
	case *syntax.WhileClause:
		return a.while(node, stdin)
	case *syntax.ForClause:
		return a.loop(node, stdin)
	case *syntax.FuncDecl:
		a.declare(node)
	case *syntax.DeclClause:
		c := &state.Command{Text: a.text(node.Pos(), node.End()), Name: node.Variant.Value}
		a.Report(c, "")
		var args []string
		for _, assign := range node.Args {
			if a.assign(assign); assign.Name != nil {
				args = append(args, assign.Name.Value)
				continue
			}
			fields := a.fields(assign.Value)
			a.AssignAll(fields)
			a.Take(fields...)
			args = append(args, fields...)
		}
		out = programs.Declaration(a.State, c, args)
		a.Print(c, out)
	case *syntax.TimeClause:
		return a.statement(node.Stmt, stdin)
	case *syntax.CoprocClause:
		a.statement(node.Stmt, val.Unknown)
	case *syntax.ArithmCmd:
		if _, sure := a.outcome(&syntax.Stmt{Cmd: node}); !sure {
			a.substitutions(node)
		}
	default:
		a.substitutions(node)
	}
	return out
}

// branches follows the arms of an if or a case. Of the directories that they change to, it keeps one outside the project.
type branches struct {
	*walker
	start, end string
	out        strings.Builder
	absent     []string // The files that the failed conditions show not to exist.
	open, done bool     // An earlier arm may have been taken, or surely was.
}

func (b *branches) follow(condition, body []*syntax.Stmt, stdin string, holds, sure bool) {
	b.Dir = b.start
	b.out.WriteString(val.SecretsOf(b.statements(condition, stdin)))
	absent := b.absent
	if last := len(condition) - 1; last >= 0 && len(absent) < maxRepeats {
		absent, b.absent = slices.Concat(absent, b.missing(condition[last], true)), slices.Concat(absent, b.missing(condition[last], false))
	}
	run := func() { b.without(absent, func() { b.out.WriteString(b.statements(body, stdin)) }) }
	switch b.done = holds && sure; {
	case b.done && !b.open:
		run()
	case b.done || !sure:
		b.open = true
		b.Maybe(run)
	}
	if b.Dir != b.start && (b.end == b.start || val.Among(b.PlaceOf(b.end), paths.Project+" "+paths.Temp)) {
		b.end = b.Dir
	}
	b.Dir = b.end
}

func isPipe(node *syntax.BinaryCmd) bool { return node.Op == syntax.Pipe || node.Op == syntax.PipeAll }

// chain flattens a pipeline or an and-or list, so that its length does not count as depth.
func chain(node *syntax.BinaryCmd) (head *syntax.Stmt, links []*syntax.BinaryCmd) {
	for {
		links = append(links, node)
		left, ok := node.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(node) || len(node.X.Redirs) > 0 {
			slices.Reverse(links)
			return node.X, links
		}
		node = left
	}
}

func (a *walker) pipeline(node *syntax.BinaryCmd, stream string) string {
	head, links := chain(node)
	mark := len(a.Facts)
	a.Capture(true, func() { a.Subshell(func() { stream = a.statement(head, stream) }) })
	defer state.Swap(&a.Piped, true)()
	for i, link := range links {
		if a.Fed = nil; i < maxRepeats {
			a.Fed = a.Passed(mark)
		}
		a.Capture(i < len(links)-1, func() { a.Subshell(func() { stream = a.statement(link.Y, stream) }) })
	}
	return stream
}

// andOr takes the path on which every command succeeds, and also looks at what would run after a failure.
func (a *walker) andOr(node *syntax.BinaryCmd, stdin string) string {
	head, links := chain(node)
	var out strings.Builder
	before := a.Dir
	last := head
	holds, sure := a.outcome(head)
	out.WriteString(a.statement(head, stdin))
	for ; sure && len(links) > 0 && a.Left == ""; links = links[1:] {
		if holds == (links[0].Op == syntax.AndStmt) {
			last = links[0].Y
			holds, sure = a.outcome(last)
			out.WriteString(a.statement(links[0].Y, stdin))
		}
	}
	if a.Left != "" {
		return out.String()
	}
	a.Maybe(func() {
		ifPassed, ifFailed := a.missing(last, true), a.missing(last, false)
		for _, link := range links {
			a.Left = ""
			if link.Op == syntax.AndStmt {
				before = a.Dir
				a.without(ifPassed, func() { out.WriteString(a.statement(link.Y, stdin)) })
				if call, ok := link.Y.Cmd.(*syntax.CallExpr); !ok || len(call.Args) == 0 || call.Args[0].Lit() != "echo" { // It may fail too.
					ifFailed = nil
				}
				continue
			}
			ifPassed = nil
			dir := a.Dir
			a.Dir = before // What failed may be a cd.
			a.Maybe(func() {
				a.without(ifFailed, func() {
					if fallback := a.statement(link.Y, stdin); strings.Contains(fallback, val.Downloaded) || val.HasSecret(fallback) || out.Len() == 0 {
						out.WriteString(fallback)
					}
				})
			})
			a.Dir = dir
		}
	})
	return out.String()
}

func (a *walker) loop(node *syntax.ForClause, stdin string) string {
	each, ok := node.Loop.(*syntax.WordIter)
	if !ok {
		a.substitutions(node.Loop)
		defer a.endsLoop()
		return a.statements(node.Do, stdin)
	}
	var items []string
	sure := a.Script != nil
	for _, item := range each.Items {
		sure = sure && a.isSure(item.Parts, 0)
		items = append(items, a.fields(item)...)
	}
	if !each.InPos.IsValid() {
		items = val.After(a.Params, 1)
	}
	sure = sure && !strings.ContainsAny(strings.Join(items, ""), val.Wildcards+val.Marks) && (len(items) > 0 || a.KnowsParams())
	if len(items) == 0 && !sure {
		items = []string{val.Unknown}
	}
	if !sure {
		defer func() { a.Left = "" }() // There may be no round at all.
	}
	if a.repeats*len(items) > maxRepeats {
		a.Set(each.Name.Value, items...)
		defer a.endsLoop()
		return a.statements(node.Do, stdin)
	}
	var out strings.Builder
	dir, repeats := a.Dir, a.repeats
	a.repeats *= len(items)
	for _, item := range items {
		a.Dir = dir
		if a.Set(each.Name.Value, item); sure {
			a.SetSure(each.Name.Value, item)
		}
		if out.WriteString(a.statements(node.Do, stdin)); a.endsLoop() {
			break
		}
	}
	a.repeats = repeats
	return out.String()
}

// declare records a function. An agent's shell may outlive the line, so one of the line counts even if nothing calls it.
func (a *walker) declare(node *syntax.FuncDecl) {
	source, script, seen := a.source, a.Script, false
	declared := &state.Function{Body: func(stdin string) (out string) {
		defer state.Swap(&a.source, source)()
		seen = seen || a.Script == nil
		a.Within(script, func() { out = a.statement(node.Body, stdin) })
		return out
	}}
	if node.Name != nil {
		a.Functions[node.Name.Value], a.Declared = declared, append(a.Declared, declared)
	}
	a.AtExit = append(a.AtExit, func() {
		if !seen && script == nil {
			a.CallFunction(declared, nil, val.Unknown)
		}
	})
}

// substitutions follows the commands inside a test or arithmetic, whose value is of no interest.
func (a *walker) substitutions(root syntax.Node) {
	if root == nil {
		return
	}
	depth := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
		case *syntax.Word:
			if a.values(node); a.IsSure(node.Lit()) { // A sum may change it.
				a.Unsure(node.Lit())
			}
			return false
		default:
			if depth >= maxOperators {
				a.Err = state.ErrTooDeep
				return false
			}
			depth++
		}
		return true
	})
}
