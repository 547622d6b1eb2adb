package site

import (
	"bytes"
	"slices"

	"ssg/engine/rules"
	"ssg/internal/config"
	"ssg/plan"
	"ssg/reconcile"
)

// warnTeammates is the check of a file that teammates get through git, who may still run the first release.
// isTooNew reports whether that release cannot parse a text.
func (s Site) warnTeammates(path string, isTooNew func(text []byte) bool, consequence string) func(*reconcile.View, []byte) {
	return func(view *reconcile.View, before []byte) {
		if after := view.Peek(path); s.IsProject() && before != nil && !bytes.Equal(before, after) && isTooNew(after) && !isTooNew(before) {
			view.Notify(plan.Warning, "teammates must upgrade ssg first: the release of commit 8092f93 cannot parse the new "+path+", and "+consequence,
				"Commit it once everybody, and your CI, has this version of ssg or a later one.")
		}
	}
}

func hasLaterRules(text []byte) bool {
	parsed, _ := rules.Parse(StarterName, text)
	return slices.ContainsFunc(parsed, func(rule rules.Rule) bool { return rule.TestsLaterField() })
}

func hasLaterKeys(text []byte) bool {
	declared, _ := config.Parse(text)
	return declared.Observe || declared.Layers || len(declared.Packs) > 0
}
