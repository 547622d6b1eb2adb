package resources

import (
	"ssg/plan"
	"ssg/resources/internal/health"
	"ssg/resources/internal/site"
)

// RulesNotice counts the rules in force, and gives the first of RulesNotices that is more than a note.
func (m Machine) RulesNotice() (count int, notice *plan.Notice) {
	policy := health.TryPolicy(site.Machine(m))
	for _, notice := range policy.Notices {
		if notice.Level != plan.Note {
			return policy.Rules, &notice
		}
	}
	return policy.Rules, nil
}
