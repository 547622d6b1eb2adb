package health

import (
	"strings"

	"ssg/engine"
	"ssg/plan"
	"ssg/resources/internal/site"
)

const rulesAddress = "rules"

// RulesNotice tells of rules that would block every call, or that guard nothing.
func RulesNotice(m site.Machine) (count int, notice *plan.Notice) {
	var evaluator engine.Evaluator
	inForce, err := evaluator.Rules(m.Dirs.Home, m.Project)
	if err == nil {
		_, err = evaluator.Catalogs(m.Dirs.Home, m.Project)
	}
	switch {
	case err != nil:
		first, _, _ := strings.Cut(err.Error(), "\n")
		notice = &plan.Notice{Level: plan.Failure, Address: rulesAddress, Text: "every call is blocked until this is mended: " + first, Fix: "ssg lint lists all faults."}
	case len(inForce) == 0:
		notice = &plan.Notice{Level: plan.Failure, Address: rulesAddress, Text: "no rule is in force, so every call passes", Fix: "Write a rule, or delete security.rules and run ssg init for the starter."}
	}
	return len(inForce), notice
}
