package state

import (
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/val"
)

// likely is one shape of path that the caller's rules are about, such as .ssh/id_*.
type likely struct {
	parent  string // The directories that it must end in, each with its slash. Empty for any.
	base    string
	literal string // Its longest plain part, in lower case.
}

func likelyShapes(globs []string) (shapes []likely) {
	for _, list := range globs {
		for _, glob := range val.Braces(list) {
			shape := likely{}
			shape.parent, shape.base = path.Split(strings.TrimPrefix(path.Clean(glob), "~/"))
			shape.parent = strings.TrimPrefix(strings.TrimPrefix(shape.parent, "**"), "/")
			shape.literal = longestPlainPart("/"+shape.parent+shape.base, `*?\~`)
			if strings.Trim(glob, "~/*") != "" || strings.HasPrefix(glob, "*") { // Not the root or the home as a whole.
				shapes = append(shapes, shape)
			}
		}
	}
	return shapes
}

// longestPlainPart returns, in lower case, the longest part of a glob between the given characters.
func longestPlainPart(glob, breaks string) (longest string) {
	plain, _, _ := strings.Cut(glob, "[")
	for part := range strings.FieldsFuncSeq(plain, func(r rune) bool { return strings.ContainsRune(breaks, r) }) {
		if part = strings.TrimRight(part, "/"); len(part) > len(longest) {
			longest = part
		}
	}
	return strings.ToLower(longest)
}

// isLikely is a quick look at whether a rule may be about a path.
func (a *State) isLikely(name string) bool {
	if a.literals == nil { // A Replacer looks for all of them in one pass.
		var pairs []string
		for _, shape := range a.likely() {
			pairs = append(pairs, shape.literal, val.FieldBreak)
		}
		a.literals = strings.NewReplacer(pairs...)
	}
	return strings.Contains(a.literals.Replace(strings.ToLower(path.Clean(name))), val.FieldBreak)
}

// IsHiddenName reports whether the rules name a hidden file so, wherever it lies.
func (a *State) IsHiddenName(name string) bool {
	return strings.HasPrefix(name, ".") && slices.ContainsFunc(a.likely(), func(shape likely) bool {
		return shape.parent == "" && strings.HasPrefix(strings.TrimPrefix(shape.base, "*"), ".") && val.Matches(shape.base, name)
	})
}

// aimedAt returns the likely names that a pattern counts as whether they exist or not: a hidden name that it all but
// spells out, and in a directory that is not there, what the rules expect in a directory of that name.
func (a *State) aimedAt(dir, pattern string, exists bool) (names []string) {
	const leftOut = 2
	plain, hidden := strings.Trim(pattern, "*"), pattern[0] == '.'
	if exists && !hidden && !strings.HasPrefix(plain, ".") {
		return nil
	}
	for _, shape := range a.likely() {
		name, aims := strings.ReplaceAll(shape.base, "*", ""), false
		switch {
		case shape.parent != "" && !exists && strings.HasSuffix(dir+"/", "/"+shape.parent):
			name = strings.ReplaceAll(shape.base, "*", val.SomeName)
			aims = hidden || !strings.HasPrefix(name, ".")
		case strings.HasPrefix(shape.parent, "."):
			name, _, _ = strings.Cut(shape.parent, "/")
			fallthrough
		case shape.parent == "" && strings.HasPrefix(name, "."):
			aims = name == plain && name == shape.base || hidden && (len(name)-len(plain) <= leftOut || val.TakesAll(pattern) || a.isBlind())
		}
		if aims && val.Matches(pattern, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// aimedBelow returns the likely paths that a change by name alone would reach, where there is no disk to ask.
func (a *State) aimedBelow(pattern string, effect fact.Effect) (names []string) {
	if effect == fact.Read || !a.isBlind() {
		return nil
	}
	if strings.HasPrefix(pattern, "*.") || val.TakesAll(pattern) {
		return a.kindsNamed(pattern)
	}
	for _, shape := range a.likely() {
		if strings.HasPrefix(shape.parent, ".") && !strings.Contains(shape.base, "*") && val.Matches(pattern, shape.base) {
			names = append(names, shape.parent+shape.base)
		}
	}
	return names
}

// kindsNamed returns a path for each directory in which the rules name this very pattern.
func (a *State) kindsNamed(pattern string) (names []string) {
	for _, shape := range a.likely() {
		if shape.parent != "" && shape.base == pattern {
			names = append(names, shape.parent+strings.ReplaceAll(pattern, "*", val.SomeName))
		}
	}
	return names
}
