package site

import (
	"slices"

	"ssg/engine/rules"
	"ssg/internal/config"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
)

type fileResource interface {
	reconcile.Resource
	kind.Located
}

// committed is a file that teammates get through git, who may still run the first release.
type committed struct {
	fileResource
	// outgrows reports whether that release cannot parse a text.
	outgrows    func(text []byte) bool
	consequence string
}

func (c committed) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	before, _ := view.Read(c.File()) // The resource reports what cannot be read.
	change, err := c.fileResource.Plan(view, present)
	if after, _ := view.Read(c.File()); before != nil && after != nil && after != before && c.outgrows(after.Data) && !c.outgrows(before.Data) {
		view.Notify(plan.Warning, "teammates must upgrade ssg first: the release of commit 8092f93 cannot parse the new "+c.File()+", and "+c.consequence,
			"Commit it once everybody, and your CI, has this version of ssg or a later one.")
	}
	return change, err
}

func (s Site) committedRules(file fileResource) reconcile.Resource {
	return s.committed(committed{file, func(text []byte) bool {
		parsed, _ := rules.Parse(file.File(), text)
		return slices.ContainsFunc(parsed, func(rule rules.Rule) bool { return rule.TestsLaterField() })
	}, "then denies every call"})
}

func (s Site) committedConfig(file fileResource) reconcile.Resource {
	return s.committed(committed{file, func(text []byte) bool {
		declared, _ := config.Parse(text)
		return declared.Observe || declared.Layers || len(declared.Packs) > 0
	}, "then ignores its settings and denies each call that it would ask about"})
}

func (s Site) committed(file committed) reconcile.Resource {
	if s.IsProject() {
		return file
	}
	return file.fileResource
}
