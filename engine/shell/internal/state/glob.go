package state

import (
	"path"
	"strings"

	"ssg/engine/shell/internal/val"
)

// Globs are placed by their fixed start, so the look at the disk only adds to that and may stop early.
const (
	maxEntries = 20_000 // Directory entries for a whole line.
	maxMatches = 200    // For one glob.
)

const envNames = ".env .env.local .env.production"

// notableNames are tried against a glob whether they exist or not, so that a verdict on .en* does not wait for a .env.
// Those with a slash count only in a directory of that name.
const notableNames = envNames + " .git .sigmashake .claude .agents .ssh .aws .netrc .npmrc " +
	".ssh/id_rsa .ssh/id_ed25519 .aws/credentials .kube/config .docker/config.json .azure/accessTokens.json .gnupg/secring.gpg " +
	"gcloud/credentials.db gh/hosts.yml .sigmashake/run .claude/settings.json .claude/settings.local.json .claude/hooks/ssg-check.sh " +
	".agents/hooks.json .gemini/settings.json .codex/hooks.json .codex/config.toml .cursor/hooks.json .github/hooks/ssg-governance.json"

// PickedBy returns the names that a search's filter, such as grep's --include, aims at. It does not look at the disk,
// where a filter that narrows a harmless search could only make it look worse.
func PickedBy(filter string) []string {
	if filter == "" || filter[0] == '!' {
		return nil
	}
	patterns := []string{filter}
	before, rest, _ := strings.Cut(filter, "{")
	if choices, behind, ok := strings.Cut(rest, "}"); ok && len(filter) <= val.MaxPath {
		patterns = val.Each(strings.Split(choices, ","), func(choice string) string { return before + choice + behind })
	}
	var names []string
	for _, pattern := range patterns {
		names = append(names, pattern)
		base := path.Base(pattern)
		for name := range strings.FieldsSeq(envNames) {
			if (base[0] == '.' || !val.TakesAll(base)) && base != name && val.Matches(base, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// glob returns the files that an absolute pattern stands for.
func (a *State) glob(pattern string) []string {
	fixed := strings.LastIndexByte(pattern[:strings.IndexAny(pattern, "*?[")], '/')
	if fixed < 0 {
		return nil
	}
	found := []string{pattern[:fixed]}
	for element := range strings.SplitSeq(pattern[fixed+1:], "/") {
		var next []string
		for _, dir := range found {
			for _, name := range a.namesMatching(dir, element) {
				if len(next) < maxMatches && a.Spend(len(dir)) {
					next = append(next, dir+"/"+name)
				}
			}
		}
		found = next
	}
	return found
}

func (a *State) namesMatching(dir, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}
	}
	var names []string
	hidden := pattern[0] == '.'
	for notable := range strings.FieldsSeq(notableNames) {
		parent, name := path.Split(notable)
		if (hidden || name[0] != '.') && strings.HasSuffix(dir+"/", parent) && val.Matches(pattern, name) {
			names = append(names, name)
		}
	}
	folds := a.Layout.System.FoldsCase()
	for _, name := range a.list(dir + "/") {
		if (hidden || name[0] != '.') && (val.Matches(pattern, name) || folds && val.Matches(strings.ToLower(pattern), strings.ToLower(name))) {
			names = append(names, name)
		}
	}
	return names
}

func (a *State) list(dir string) []string {
	if a.entries++; a.entries >= maxEntries {
		return nil
	}
	entries, _ := a.Layout.Files().ReadDir(dir, maxEntries-a.entries) // What cannot be listed, the shell cannot expand.
	a.entries += len(entries)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
