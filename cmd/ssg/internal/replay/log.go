package replay

import (
	"cmp"
	"iter"

	"ssg/engine/rules"
	"ssg/hook/audit"
)

// FromLog yields the calls of the audit log, newest first.
func FromLog(o Options) iter.Seq2[Past, error] {
	return func(yield func(Past, error) bool) {
		view, err := audit.Of(o.Dirs).Open()
		if err != nil {
			yield(Past{}, err)
			return
		}
		defer view.Close()
		unreadable := 0
		view.Unreadable = func() { unreadable++ }
		for record, err := range view.Scan(audit.Filter{Since: o.Since, Project: o.Project}) {
			if record.Door != audit.AllowDoor && record.Door != audit.TurnDoor && !yield(pastOf(record, o), err) {
				return
			}
		}
		for ; unreadable > 0 && yield(Past{Doubt: UnknownRecord}, nil); unreadable-- {
		}
	}
}

func pastOf(record audit.Record, o Options) Past {
	past := Past{ID: record.ID, Time: record.Time, Was: rulesVerdict(record), omitted: record.Omitted}
	past.Call, _ = record.Call(o.Dirs)
	switch {
	case record.RuleID == audit.FailureID || record.Version > audit.Version || record.Tool == "":
		past.Doubt = UnknownRecord
	case record.Cut || record.Redacted:
		past.Doubt = CutText
	case record.Cwd == "":
		past.Doubt = NoDirectory
	}
	return past
}

// rulesVerdict is what the rules said, before a grant, a person or the lack of one had a say.
func rulesVerdict(record audit.Record) rules.Verdict {
	var strictest rules.Verdict
	for _, action := range record.Details().Actions {
		if strictest == "" || action.Verdict.Stricter(strictest) {
			strictest = action.Verdict
		}
	}
	if strictest == "" && record.Decision == rules.Block && record.Approval != "" {
		return rules.Ask
	}
	return cmp.Or(record.WouldBe, strictest, record.Decision)
}
