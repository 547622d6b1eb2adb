package dashboard

import (
	"errors"
	"slices"
	"strings"

	"ssg/engine/rules"
	"ssg/hook"
	"ssg/hook/approval"
	"ssg/hook/audit"
)

// offer is the rules that "always allow" would save.
type offer struct {
	Rule, ShortFile string
	Sensitive       bool // It holds something that the audit log would leave out.

	exceptions hook.Exceptions
	stop       audit.Record
	rules      []hook.SavedRule
}

// offerFor judges the call again, so that the file to be written is never one that a message merely named.
func (s *server) offerFor(request approval.Request) *offer {
	call := request.Call
	call.Dirs, call.RulesDir = s.Gate.Dirs, ""
	decision := s.Gate.Evaluator.Evaluate(call)
	if request.Decision.AlwaysAsk || decision.Verdict != rules.Ask || decision.RuleID != request.Decision.RuleID {
		return nil
	}
	o, _ := s.offerOf(hook.AsRecord(call, decision, request.Record.ID)) // The card then has no such button.
	return o
}

func (s *server) offerOf(stop audit.Record) (o *offer, err error) {
	o = &offer{exceptions: s.Gate.Exceptions(), stop: stop}
	if o.rules, err = o.exceptions.Rules(stop); err != nil {
		return nil, err
	}
	var texts, files []string
	for _, rule := range o.rules {
		if file := short(s.Gate.Dirs.Home, rule.File); !slices.Contains(files, file) {
			files = append(files, file)
		}
		texts, o.Sensitive = append(texts, rule.Text), o.Sensitive || audit.Redact(rule.Condition) != rule.Condition
	}
	o.Rule, o.ShortFile = strings.Join(texts, "\n\n"), strings.Join(files, " and ")
	o.Sensitive = o.Sensitive || audit.Redact(o.stop.Command) != o.stop.Command
	return o, nil
}

func (o *offer) save() error {
	if o == nil {
		return errors.New("this call cannot be allowed for good")
	}
	return o.exceptions.Save(o.stop, o.rules, true)
}
