package programs

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// search is grep and its kin. With -q, -l or -c they show nothing of a file's content.
func search(a *state.State, c *state.Command) {
	names := c.OperandsAfter(1, "e f regexp file")
	lists := c.Has("l files-with-matches files-without-match") || c.Has("L") && c.Name != "rg"
	if lists || c.Has("q c quiet silent count count-matches") {
		a.Take(c.Stdin)
		if c.Out = val.Unknown; lists && len(names) <= 1 {
			c.Out = path.Join(append(slices.Clip(names), val.SomeName)...) + "\n"
		}
		return
	}
	recursive := c.Has("r R recursive dereference-recursive no-index untracked") || c.Value("d directories") == "recurse"
	if val.Among(c.Name, "rg ag ack") {
		recursive = len(names) > 0 || !a.Piped && c.Stdin == val.Unknown
	}
	pattern, onlyMatch := patternOf(c), c.Has("o only-matching")
	c.Finds, c.ShowsContext = finder(pattern, onlyMatch), c.Has("A B C after-context before-context context passthru 1 2 3 4 5 6 7 8 9")
	if c.Out = c.Stdin; len(names) > 0 {
		c.Out = a.Read(c, names...)
	} else {
		names = []string{"."}
	}
	filterSecrets(a, c, pattern, onlyMatch)
	depth, _ := strconv.Atoi(c.Value("max-depth"))
	filters := c.All("include g glob iglob")
	for _, dir := range names {
		picked := state.Search{Dir: dir, Except: c.All("exclude exclude-dir ignore ignore-dir"), Depth: depth, NoCase: c.Has("iglob glob-case-insensitive")}
		a.ReadPicked(c, picked, filters)
		if listed := a.Searches[a.Key(dir)]; listed.Glob == everyFile { // The files come from find.
			listed.Except = append(picked.Except, listed.Except...)
			c.Out += a.SecretsFound(c, state.Grep{Search: listed}, filters)
		} else if recursive {
			c.Out += a.SecretsFound(c, grepOf(c, picked), filters)
		}
	}
	if onlyMatch {
		c.Out = val.Derived(c.Out)
	}
	narrowTo(a, c, nameFoundBy(a, c.Operand(0)))
}

func patternOf(c *state.Command) val.Pattern {
	texts := c.All("e regexp")
	if texts == nil && !c.Has("f file") {
		texts = c.Operands[:min(1, len(c.Operands))]
	}
	smartCase := c.Name == "ag" && !c.Has("s case-sensitive") || c.Name == "rg" && c.Has("S smart-case")
	return val.Pattern{
		Texts: texts, Word: c.Has("w word-regexp"), Line: c.Has("x line-regexp"), Invert: c.Has("v invert-match"),
		Fixed:  c.Name == "fgrep" || c.Has("F Q fixed-strings literal"),
		Basic:  !val.Among(c.Name, "egrep rg ag ack ugrep") && !c.Has("E P extended-regexp perl-regexp"),
		NoCase: c.Has("i ignore-case") || smartCase && !slices.ContainsFunc(texts, func(text string) bool { return text != strings.ToLower(text) }),
	}
}

// finder tells the lines of which a search prints more than a key's name.
func finder(pattern val.Pattern, onlyMatch bool) func(line string) bool {
	find := pattern.Finder()
	return func(line string) bool {
		match, found := find(line)
		key, _, isSetting := strings.Cut(line, "=")
		return found && (!onlyMatch || !isSetting || !strings.Contains(key+"=", match))
	}
}

// grepOf says which files a recursive search skips by itself.
func grepOf(c *state.Command, picked state.Search) state.Grep {
	grep := state.Grep{Search: picked}
	unrestricted := 0
	for _, flag := range c.Flags {
		if val.Among(flag.Name, "u unrestricted") {
			unrestricted++
		}
	}
	switch {
	case c.Name == "rg":
		grep.SkipsHidden = unrestricted < 2 && !c.Has(". hidden")
		if unrestricted == 0 && !c.Has("no-ignore no-ignore-vcs") {
			grep.IgnoreFiles = state.RipgrepIgnores
		}
		grep.Extensions = state.ExtensionsOf(c.All("t type")...)
	case c.Name == "ag" && unrestricted == 0:
		if grep.SkipsHidden = !c.Has("hidden"); !c.Has("U skip-vcs-ignores a all-types") {
			grep.IgnoreFiles = ".gitignore .ignore"
		}
	case c.Name == "git" && c.Has("untracked exclude-standard") && !c.Has("no-exclude-standard"):
		grep.IgnoreFiles = ".gitignore"
	}
	return grep
}
