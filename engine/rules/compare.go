package rules

import "fmt"

// TestsLaterField reports whether the rule tests a field that the first release does not know, and so cannot parse.
func (r *Rule) TestsLaterField() bool {
	return r.condition.has(func(t *test) bool { return t.field > mcpToolField && t.field != inputField })
}

// Meaning is the same for two rules that decide and say the same, wherever and however they are written.
func (r *Rule) Meaning() string {
	parts := []any{r.Priority, r.Severity, r.Enabled, r.Verdict, r.Target, r.Condition(), r.Message, r.Prompt, r.Substitute, r.Context, r.AlwaysAsk}
	if r.rewrite != nil {
		parts = append(parts, r.rewrite.pattern.source, r.rewrite.replacement)
	}
	return fmt.Sprintf("%#v", parts)
}
