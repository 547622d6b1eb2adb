package programs

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/val"
)

const (
	// contained are the programs of which every change to a file, and every command that they start, is reported.
	contained = ": [ [[ basename cat cd cmp column command cut date df diff dirname du echo egrep env exit export false fgrep file find grep head " +
		"hostname id jq ls md5sum mkdir nice nl popd printenv printf ps pushd pwd readlink realpath rev rg rm rmdir seq set sha256sum sleep stat " +
		"tac tail test time timeout tr true type uname wc which whoami xargs"

	containedGit = "blame|cat-file|describe|diff|grep|log|ls-files|ls-tree|merge-base|rev-list|rev-parse|shortlog|show|status, stash list|show, worktree list"
)

// IsContained reports whether a command changes no file but those that the analysis reports for it.
func IsContained(text, name string, args []string) bool {
	// A program of the project's own may have any name.
	if word, _, _ := strings.Cut(text, " "); strings.Contains(word, "/") && !strings.HasPrefix(word, "/usr/bin/") && !strings.HasPrefix(word, "/bin/") {
		return false
	}
	switch name {
	case "git":
		given := opt.Parse(args, "C", opt.Leading)
		verb := opt.Parse(given.Operands, "", opt.Anywhere).Operands
		return !given.Has("c config-env exec-path") && (isOneOf(opt.Options{Operands: verb}, containedGit) || len(verb) == 1 && val.Among(verb[0], "branch remote"))
	case "sed": // Only where it prints lines by their numbers.
		given := opt.Parse(args, "", opt.Anywhere)
		return len(given.Operands) > 0 && strings.Trim(given.Operands[0], "0123456789,$;pq ") == "" && !given.HasAbbreviated("e f expression file")
	case "uniq":
		return len(opt.Parse(args, "", opt.Anywhere).Operands) == 0
	case "sort", "tree":
		return !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") && strings.Contains(arg, "o") })
	case "sudo":
		return !opt.Parse(args, "u g", opt.Leading).Has("e i s edit login shell")
	case "sh", "bash", "zsh":
		return len(args) == 2 && val.Among(args[0], "-c -lc -ec") && !strings.Contains(args[1], "${")
	}
	return val.Among(name, contained) && !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--pre") })
}
