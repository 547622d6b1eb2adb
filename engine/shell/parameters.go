package shell

import (
	"cmp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"ssg/engine/shell/internal/programs"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// parameter returns the values that $name or ${...} may have.
func (a *walker) parameter(p *syntax.ParamExp) []string {
	if p.Param == nil {
		return []string{val.Unknown}
	}
	values := a.lookUp(p.Param.Value)
	if p.Excl {
		values = a.lookUp(val.First(values))
	}
	if p.Index != nil {
		a.substitutions(p.Index)
		if index, ok := p.Index.(*syntax.Word); values != nil && (!ok || !val.Among(index.Lit(), "@ *")) {
			values = strings.Split(values[0], val.FieldBreak) // Any element.
		}
	}
	if p.Slice != nil {
		a.substitutions(p.Slice.Offset)
		a.substitutions(p.Slice.Length)
	}
	switch {
	case p.Length:
		return []string{a.SomeNumber()}
	case p.Exp != nil:
		return a.operate(p, values)
	case val.First(values) == "" && a.IsSure(state.NoUnset) && strings.Trim(p.Param.Value, "0123456789") == "": // The script ends here.
		return []string{val.Unknown}
	case p.Slice != nil && val.HasSecret(val.First(values)):
		if a.isShort(p.Slice.Length) || p.Slice.Length == nil && a.isShort(p.Slice.Offset) && strings.Contains(a.text(p.Pos(), p.End()), "-") {
			return []string{val.Unknown}
		}
	case p.Repl != nil && val.HasSecret(val.First(values)) && p.Repl.Orig != nil && strings.ContainsAny(p.Repl.Orig.Lit(), "?*"): // A mask.
		return []string{val.Unknown}
	case p.Repl != nil:
		old, replacement, count := val.First(a.values(p.Repl.Orig)), val.First(a.values(p.Repl.With)), 1
		if p.Repl.All {
			count = -1
		}
		return val.Each(values, func(value string) string {
			if !a.Spend(strings.Count(value, old) * len(replacement)) {
				return val.Unknown
			}
			return strings.Replace(value, old, replacement, count)
		})
	case p.Slice != nil && p.Param.Value != "@", values == nil:
		return []string{val.Unknown}
	}
	return values
}

func (a *walker) isShort(count syntax.ArithmExpr) bool {
	return count != nil && programs.IsShort(a.text(count.Pos(), count.End()))
}

func (a *walker) lookUp(name string) []string {
	if a.Params == nil {
		return a.Expand(name)
	}
	if name == "@" || name == "*" {
		return []string{strings.Join(val.After(a.Params, 1), val.FieldBreak)}
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(a.Params) {
		return a.Params[n : n+1]
	} else if a.Script != nil && (err == nil || name == "#") && a.KnowsParams() {
		if name == "#" {
			return []string{strconv.Itoa(len(a.Params) - 1)}
		}
		return []string{""}
	}
	return a.Expand(name)
}

// operate applies ${name:-word} and its kin. A variable that the line does not set is taken to get its default.
func (a *walker) operate(p *syntax.ParamExp, values []string) []string {
	operand := a.values(p.Exp.Word)
	switch op := p.Exp.Op; op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if values != nil && values[0] != "" {
			return values
		}
		if op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull {
			a.Set(p.Param.Value, operand...)
		}
		if operand[0] == "" && (values == nil || a.Script == nil) {
			return []string{val.Unknown}
		}
		return operand
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return val.Each(values, func(value string) string { return cmp.Or(value, val.Unknown) })
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return operand
	case syntax.RemSmallPrefix, syntax.RemLargePrefix, syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		return val.Each(values, func(value string) string { return a.trim(value, operand[0], op) })
	case syntax.LowerAll:
		return val.Each(values, strings.ToLower)
	default:
		return val.Each(values, func(value string) string { return value })
	}
}

// trim removes a prefix or suffix that matches a pattern.
func (a *walker) trim(value, pattern string, op syntax.ParExpOperator) string {
	if len(value) > val.MaxPath || !a.Spend(len(value)*len(pattern)) {
		return val.Unknown
	}
	if val.HasSecret(value) { // Cutting at the first or the last of a sign leaves a scheme, a host or a key's name.
		if op == syntax.RemLargeSuffix || op == syntax.RemLargePrefix && strings.HasSuffix(pattern, "@") {
			return val.Unknown
		}
		return val.Derived(value)
	}
	// A star crosses slashes here, unlike in path.Match.
	flat, pattern := strings.ReplaceAll(value, "/", "\x01"), strings.ReplaceAll(pattern, "/", "\x01")
	isPrefix := op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix
	for i := range len(value) + 1 {
		cut := i
		if op == syntax.RemLargePrefix || op == syntax.RemSmallSuffix {
			cut = len(value) - i
		}
		removed, kept := flat[cut:], value[:cut]
		if isPrefix {
			removed, kept = flat[:cut], value[cut:]
		}
		if val.Matches(pattern, removed) {
			if strings.ContainsAny(removed+kept, "*?") { // What is left of a glob's match is no longer that glob.
				return strings.ReplaceAll(kept, "*", val.SomeName)
			}
			return kept
		}
	}
	return value
}
