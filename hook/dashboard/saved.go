package dashboard

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"ssg/engine/rules"
	"ssg/hook"
	"ssg/hook/approval"
	"ssg/hook/audit"
)

// exception is what ssg allow could do for a stopped call.
type exception struct {
	Refusal   error // Why it can do nothing.
	Grant     *hook.Grant
	Always    *offer
	NotAlways error
}

// exceptionFor is nil for a call that was not stopped.
func (s *server) exceptionFor(record audit.Record) *exception {
	ran := record.Outcome != "" || record.Approval == approval.Approved || record.Approval == approval.ApprovedAlways
	if ran || !record.Decision.Stricter(rules.Log) {
		return nil
	}
	exceptions := s.Gate.Exceptions()
	e := &exception{Refusal: exceptions.Check(record)}
	if grant, found := exceptions.Find(record); found {
		e.Grant = &grant
	}
	e.Always, e.NotAlways = s.offerOf(record)
	return e
}

func (s *server) allow(v visit) (any, error) {
	stop, err := s.record(v.id)
	if err != nil {
		return nil, err
	}
	exceptions, message := s.Gate.Exceptions(), ""
	switch how := v.Query.Get("how"); how {
	case "always":
		var list []hook.SavedRule
		if list, err = exceptions.Rules(stop); err == nil {
			message, err = "the rule is saved", exceptions.Save(stop, list, false)
		}
	case "once":
		_, err = exceptions.Grant(stop, 0)
		message = "allowed once, within an hour"
	default:
		lasts, valid := audit.ParseDuration(v.Query.Get("for"))
		if how != "for" || !valid || lasts < time.Second {
			return nil, refusal{errors.New("say for how long, such as 30m, 2h or 7d"), http.StatusBadRequest}
		}
		_, err = exceptions.Grant(stop, lasts)
		message = "allowed for " + v.Query.Get("for")
	}
	if err != nil {
		return nil, refusal{err, http.StatusUnprocessableEntity}
	}
	return message + "; have the agent make the call again", nil
}

type savedPage struct {
	visit
	Grants  []hook.Grant
	Rules   []savedRule
	Failure error
}

type savedRule struct {
	hook.SavedRule
	In string // The project whose file holds it. Empty for the user's.
}

func (s *server) savedPage(v visit) (any, error) {
	page, exceptions := savedPage{visit: v}, s.Gate.Exceptions()
	page.Grants, page.Failure = exceptions.Grants()
	projects := v.projects
	if v.Project != "" {
		projects = []string{v.Project}
		page.Grants = slices.DeleteFunc(page.Grants, func(grant hook.Grant) bool { return grant.Project != v.Project })
	}
	seen := map[[2]string]bool{} // Each project's list starts with the user's.
	for _, project := range append([]string{""}, projects...) {
		list, err := exceptions.Saved(project)
		if page.Failure == nil {
			page.Failure = err
		}
		for _, rule := range list {
			if key := [2]string{rule.File, rule.ID}; !seen[key] {
				page.Rules, seen[key] = append(page.Rules, savedRule{rule, project}), true
			}
		}
	}
	return page, nil
}

func (s *server) revoke(v visit) (any, error) {
	if v.Query.Get("id") == "" {
		return nil, refusal{errors.New("say which approval to remove"), http.StatusBadRequest}
	}
	if _, err := s.Gate.Exceptions().Revoke(v.Query.Get("id"), v.Project); err != nil {
		return nil, refusal{err, http.StatusUnprocessableEntity}
	}
	return "the approval is removed", nil
}
