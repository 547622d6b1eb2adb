package programs

import (
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// What filters make of their input, as far as a later rm or sh depends on it.

// narrow is for filters that keep some lines: what stood for all files now stands for some.
func narrow(a *state.State, c *state.Command) { narrowTo(a, c, val.SomeName) }

func narrowTo(a *state.State, c *state.Command, name string) {
	if c.Has("v invert-match") || !strings.Contains(c.Out, "*\n") || !a.Spend(len(c.Out)+strings.Count(c.Out, "*\n")*len(name)) {
		return
	}
	c.Out = strings.Join(val.Each(val.Lines(c.Out), func(line string) string {
		if dir, base := path.Split(line); base == "*" {
			return dir + name
		}
		return line
	}), "\n") + "\n"
}

// nameFoundBy returns what grep's pattern picks from a listing. Only a name that the rules know is worth telling apart.
func nameFoundBy(a *state.State, pattern string) string {
	if name := strings.NewReplacer(`\`, "", "^", "", "$", "").Replace(pattern); a.IsHiddenName(name) {
		return name
	}
	return val.SomeName
}

// decode undoes the encodings that hide a command in plain sight.
func decode(a *state.State, c *state.Command) {
	text := strings.TrimSpace(c.Out)
	c.Out = val.Derived(text)
	if !val.IsKnown(text) || !a.Spend(len(text)) {
		return
	}
	switch packed := strings.Join(strings.Fields(text), ""); {
	case c.Name == "rev":
		runes := []rune(text)
		slices.Reverse(runes)
		c.Out = string(runes) + "\n"
	case c.Name == "xxd" && c.Has("r"):
		plain, _ := hex.DecodeString(packed) // The tools too print what they decoded before an error.
		c.Out = string(plain)
	case c.Has("d D decode"):
		c.Out = val.FromBase64(packed)
	}
}

// translate is tr with plain characters and ranges.
func translate(a *state.State, c *state.Command) {
	from, to := characterSet(c.Operand(0)), characterSet(c.Operand(1))
	if c.Has("c C complement") || from == "" || to == "" && !c.Has("d delete") || !a.Spend(len(c.Stdin)) {
		return
	}
	c.Out = strings.Map(func(char rune) rune {
		switch at := strings.IndexRune(from, char); {
		case at < 0:
			return char
		case to == "":
			return -1
		default:
			return rune(to[min(at, len(to)-1)])
		}
	}, c.Stdin)
}

// characterSet spells out a set of tr. It is "" for one with a class or with more than ASCII.
func characterSet(set string) string {
	const longest = 64
	if len(set) > longest || strings.Contains(set, "[:") || strings.ContainsFunc(set, func(r rune) bool { return r >= 0x7f }) {
		return ""
	}
	var chars []byte
	for set = val.DecodeEscapes(set); set != ""; set = set[1:] {
		low := set[0]
		if len(set) > 2 && set[1] == '-' {
			set = set[2:]
		}
		for char := int(low); char <= int(set[0]); char++ {
			chars = append(chars, byte(char))
		}
	}
	return string(chars)
}

// substitute applies a sed script that only puts text around each line, as those do that build commands.
func substitute(a *state.State, script, input string) string {
	if len(script) < len("s///") || script[0] != 's' {
		return val.Derived(input)
	}
	pattern, rest := val.Quoted(script[1:], script[1:2], false)
	replacement, flags := val.Quoted(script[1:2]+rest, script[1:2], false)
	replacement = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(replacement)
	switch {
	case strings.Trim(flags, "g") != "":
		return val.Derived(input)
	case pattern == "^":
		replacement += "&"
	case pattern == "$":
		replacement = "&" + replacement
	case pattern == `^\./` && replacement == "":
		return input
	case !val.Among(pattern, ".* ^.* ^.*$"):
		return val.Derived(input)
	}
	return strings.Join(val.Each(val.Lines(input), func(line string) string {
		if !a.Spend(len(replacement) + strings.Count(replacement, "&")*len(line)) {
			return ""
		}
		return strings.ReplaceAll(replacement, "&", line)
	}), "\n") + "\n"
}
