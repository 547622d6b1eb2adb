package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// matches lists a path itself, and what it matches if it is a shell's glob. The path comes without its quotes, so
// each element also stands for itself, as in app/[slug]/*.js.
func matches(ctx context.Context, path string) []string {
	start := strings.IndexAny(path, "*?[")
	if start < 0 || stampAt(path) != 0 {
		return []string{path}
	}
	dir, _ := filepath.Split(path[:start])
	found := []string{dir}
	for rest := filepath.ToSlash(path[len(dir):]); rest != ""; {
		element, after, slash := strings.Cut(rest, "/")
		if rest = after; element == "**" && slash {
			found = withSubdirectories(ctx, found)
		} else {
			found = matchesIn(ctx, found, element, slash)
		}
	}
	return append(slices.DeleteFunc(found, func(path string) bool { return stampAt(path) == 0 }), path)
}

// matchesIn takes directories that end in a slash, and with slash set returns such.
func matchesIn(ctx context.Context, dirs []string, element string, slash bool) (found []string) {
	var glob *regexp.Regexp
	if expression, err := pattern.Regexp(strings.ReplaceAll(element, `\`, `\\`), pattern.EntireString); err == nil && strings.ContainsAny(element, "*?[") {
		glob, _ = regexp.Compile(expression) // Then it is only a name.
	}
	end := ""
	if slash {
		end = string(filepath.Separator)
	}
	for _, dir := range dirs {
		if found = append(found, dir+element+end); glob == nil || ctx.Err() != nil {
			continue
		}
		entries, _ := os.ReadDir(dir) // The shell cannot list it either.
		for _, entry := range entries {
			if name := entry.Name(); name != element && glob.MatchString(name) {
				found = append(found, dir+name+end)
			}
		}
	}
	return found
}

// withSubdirectories is ** as zsh reads it, and bash with globstar. It spares itself what is likely rebuildable.
func withSubdirectories(ctx context.Context, dirs []string) []string {
	for i := 0; i < len(dirs) && ctx.Err() == nil; i++ {
		entries, _ := os.ReadDir(dirs[i]) // The shell cannot list it either.
		for _, entry := range entries {
			if name := entry.Name(); entry.IsDir() && name[0] != '.' && !slices.Contains(rebuildableNames, name) {
				dirs = append(dirs, dirs[i]+name+string(filepath.Separator))
			}
		}
	}
	return dirs
}
