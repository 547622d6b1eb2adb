package policy

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"ssg/engine/rules"
)

// firstStarter is the fingerprint of the first release's security.rules.
const firstStarter = "225834fc6631a8b4"

// fingerprint is the same for files with the same conditions, however they were saved.
func (f File) fingerprint() string {
	sum := sha256.New()
	for i := range f.Rules {
		sum.Write([]byte(f.Rules[i].Condition()))
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// isOldCopy picks out the self-protection that the first release's security.rules holds. It was written when the layers
// saw only opens, and would keep a build from deleting its own copy of a project.
func isOldCopy(level *Level, rule *rules.Rule, action *rules.Action) bool {
	return action.Origin == rules.OriginOpen && action.Operation != "open" && level.Name != SelfProtection &&
		(rule.ID == "keep-ssg-files" || rule.ID == "keep-agent-hooks")
}

// isOutdatedStop picks out a stop by the first release's starter of harmless work that it never saw: an action inside
// a script or an MCP tool which today's starter passes. The old rules cannot test what would be lost.
func (j *Judgement) isOutdatedStop(level *Level, rule *rules.Rule, action *rules.Action) bool {
	isNew := action.Origin == rules.OriginScript || action.MCPTool != "" && action.Effect != ""
	if !isNew || filepath.Base(rule.Position.File) != StarterFile ||
		!slices.ContainsFunc(level.Files, func(f File) bool { return f.Name == StarterFile && f.fingerprint() == firstStarter }) {
		return false
	}
	for _, today := range [...]File{Starter(), selfFile()} {
		for i := range today.Rules {
			if matches, err := j.matcher.Matches(&today.Rules[i], action); matches || err != nil {
				return false
			}
		}
	}
	return true
}
