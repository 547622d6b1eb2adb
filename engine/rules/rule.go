// Package rules is the rule language: it parses rule files and matches a rule against an action.
package rules

import (
	"fmt"
	"slices"
	"strings"
)

// Verdict is what a rule decides. The values are those of ssg eval's output.
type Verdict string

// The verdicts, from the mildest to the strictest.
const (
	Allow  Verdict = "allow"
	Shadow Verdict = "shadow"
	Log    Verdict = "log"
	Ask    Verdict = "ask"
	Force  Verdict = "force"
	Block  Verdict = "block"
)

// Stricter reports whether v ranks above other.
func (v Verdict) Stricter(other Verdict) bool { return v.rank() > other.rank() }

// Stops reports whether v keeps a call from running as it was sent, whatever the user says.
func (v Verdict) Stops() bool { return v.Stricter(Ask) }

// Decides reports whether a match ends the search for a rule. Log and Shadow only take note.
func (v Verdict) Decides() bool { return v != Log && v != Shadow }

// Keyword is v as a rule file spells it.
func (v Verdict) Keyword() string {
	if v == Block {
		return "DENY"
	}
	return strings.ToUpper(string(v))
}

// rank puts a verdict that it does not know beside Block.
func (v Verdict) rank() int {
	mild := []Verdict{Allow, Shadow, Log, Ask, Force}
	if at := slices.Index(mild, v); at >= 0 {
		return at
	}
	return len(mild)
}

// Target is the kind of action that a rule is about, and the capability of a tool.
type Target string

// The targets. An unknown tool has the empty target, which only Any matches.
const (
	Execution Target = "execution"
	Read      Target = "read"
	Write     Target = "write"
	Edit      Target = "edit"
	Search    Target = "search"
	Agent     Target = "agent"
	Network   Target = "network"
	Any       Target = "any"
)

// Covers reports whether a rule with target t is about actions with the other target.
func (t Target) Covers(other Target) bool {
	return t == Any || t == other || t == Write && other == Edit
}

// Position is a place in a rule file.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Rule is one parsed rule.
type Rule struct {
	ID       string
	Position Position
	Priority int
	Severity string
	Enabled  bool
	Verdict  Verdict
	Target   Target
	Written  Verdict // What the file says, where a setting has changed Verdict.

	Message    string
	Prompt     string
	Substitute string
	Context    string
	AlwaysAsk  bool // APPROVAL always
	Examples   []Example

	condition *condition // Nil matches the whole target.
	rewrite   *rewrite
	ignored   []Problem // What the parser accepted although it does nothing.
	ambient   bool
	faulty    bool
}

// Example is a command or path that a rule must match (CATCHES) or must not match (SPARES).
type Example struct {
	Position Position
	Text     string
	Catches  bool
}

// Condition spells out the rule's condition on one line. It is empty for a rule that matches its whole target.
func (r *Rule) Condition() string {
	if r.condition == nil {
		return ""
	}
	return r.condition.String()
}

// Summary is a rule as lists show it.
type Summary struct {
	ID        string  `json:"id"`
	Priority  int     `json:"priority"`
	Verdict   Verdict `json:"decision"`
	Target    Target  `json:"target"`
	Severity  string  `json:"severity"`
	Condition string  `json:"condition"`
	Message   string  `json:"message"`
	Position

	Level   string  `json:"level,omitempty"`
	Pack    string  `json:"pack,omitempty"`
	Written Verdict `json:"written,omitempty"` // What the file says, where the rules setting says otherwise.
}

// Summarize returns a summary of each rule.
func Summarize(list []Rule) []Summary {
	summaries := make([]Summary, len(list))
	for i := range list {
		r := &list[i]
		summaries[i] = Summary{
			ID: r.ID, Priority: r.Priority, Verdict: r.Verdict, Target: r.Target, Severity: r.Severity,
			Condition: r.Condition(), Message: r.Message, Position: r.Position, Written: r.Written,
		}
	}
	return summaries
}

// TestsContent reports whether the rule looks at what is written.
func (r *Rule) TestsContent() bool { return r.condition.has((*test).readsContent) }

// Tests reports whether the rule has a test on a field.
func (r *Rule) Tests(field string) bool {
	return r.condition.has(func(t *test) bool { return fieldNames[t.field] == field })
}

// Samples lists commands and paths that the rule may be about: its examples, and the values that it looks for.
func (r *Rule) Samples() []string {
	var samples []string
	for _, example := range r.Examples {
		if example.Catches {
			samples = append(samples, example.Text)
		}
	}
	for t := range r.condition.tests() {
		switch {
		case t.negated || t.field != commandField && t.field != pathField:
		case t.operator == glob:
			samples = append(samples, strings.NewReplacer("**/", "", "*", "").Replace(t.value))
		default:
			samples = append(samples, t.value)
		}
	}
	return samples
}

// PathGlobs returns globs that between them match each path that one of the rule's path tests looks for.
func (r *Rule) PathGlobs() (globs []string) {
	for t := range r.condition.tests() {
		switch {
		case t.field != pathField || t.negated:
		case t.operator == glob:
			globs = append(globs, bracesForBars(t.value))
		case t.operator == equals:
			globs = append(globs, t.value)
		case t.operator == regex || t.operator == lineRegex:
			globs = append(globs, "**")
		default:
			globs = append(globs, "*"+t.value+"*")
		}
	}
	return globs
}

// Quote spells text as a string of the rule language.
func Quote(text string) string {
	// The parser drops one carriage return before each line feed.
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r\n", "\r\r\n").Replace(text) + `"`
}
