package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/inline"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// sed also reads, writes and runs what its r, w and e commands name.
func sed(a *state.State, c *state.Command) {
	// BSD sed takes the suffix of -i as a word of its own.
	if at := slices.Index(c.Argv, "-i"); at > 0 && at+1 < len(c.Argv) && len(c.Operands) > 0 && c.Operands[0] == c.Argv[at+1] {
		if suffix := c.Operands[0]; suffix == "" || suffix[0] == '.' && !c.Has("e f expression file") {
			c.Operands = c.Operands[1:]
		}
	}
	touch(a, c, &program{effect: fact.Read, inPlace: "i I in-place", passes: true}, c.OperandsAfter(1, "e f expression file"))
	c.Out = substitute(a, cmp.Or(c.Value("e expression"), c.Operand(0)), c.Out)
	for _, script := range append(c.All("e expression"), c.Operand(0)) {
		switch order, operand, _ := strings.Cut(strings.TrimLeft(script, "0123456789$,"), " "); order {
		case "r":
			a.File(c, fact.Read, operand)
		case "w":
			a.File(c, fact.Overwrite, operand)
		case "e":
			a.ShellCode(operand, val.Unknown)
		}
	}
}

func awk(a *state.State, c *state.Command) {
	if code := cmp.Or(c.Value("e source"), c.Operand(0)); val.ContainsAny(code, `system ENVIRON " > |`) {
		inline.Follow(a, c, code, inline.Awk)
	}
}

func jq(a *state.State, c *state.Command) {
	for i, arg := range c.Argv {
		if val.Among(arg, "--rawfile --slurpfile") {
			a.File(c, fact.Read, val.First(val.After(c.Argv, i+2)))
		}
	}
	// The filter is an operand too, and .env is a likely one. --arg leaves its second value among them.
	filters := len(c.All("arg argjson rawfile slurpfile"))
	if !c.Has("f from-file") {
		filters++
	}
	if names := val.After(c.Operands, filters); len(names) > 0 && !c.Has("n null-input") {
		c.Out = val.Derived(a.Read(c, names...))
	}
	if root, name, _ := strings.Cut(c.Operand(0), "."); val.Among(root, "env $ENV") && name == "" {
		c.Out = a.Environment(c)
	} else if val.Among(root, "env $ENV") {
		c.Out = valuesOf(a, []string{name})
	}
}

// yq takes a filter, which may look like a file's name, unless it is only given a file.
func yq(a *state.State, c *state.Command) {
	names := c.Operands
	if val.Among(c.Operand(0), "e ea eval eval-all") {
		names = names[1:]
	}
	if len(names) > 1 || len(names) == 1 && !strings.Contains(names[0], "/") && !val.Among(path.Ext(names[0]), ".yml .yaml .json .toml .xml") {
		names = names[1:]
	}
	touch(a, c, &program{effect: fact.Read, inPlace: "i inplace in-place"}, names)
}

// openssl uses a key without showing it, except where it converts or encodes its input.
func openssl(a *state.State, c *state.Command) {
	shows := val.Among(c.Operand(0), "enc base64 rsa ec pkey pkcs8 pkcs12") || strings.HasPrefix(c.Operand(0), "aes")
	if shows && !c.Has("pubout pubin") && (!c.Has("noout") || c.Has("text")) {
		a.File(c, fact.Read, c.Value("in"))
	}
	a.File(c, fact.Overwrite, c.All("out keyout")...)
}

func edit(a *state.State, c *state.Command) {
	for _, name := range c.Operands {
		if !strings.HasPrefix(name, "+") {
			if a.File(c, fact.Read, name); !c.Has("R") {
				a.File(c, fact.Overwrite, name)
			}
		}
	}
	for _, order := range slices.Concat(c.All("c cmd"), c.Operands) {
		if code, ok := strings.CutPrefix(strings.TrimLeft(order, "+:"), "!"); ok {
			a.ShellCode(code, val.Unknown)
		}
	}
}

// dotenv is a wrapper that can also print what it loads.
func dotenv(a *state.State, c *state.Command) {
	if c.Has("p") || val.Among(c.Operand(0), "list get") {
		a.Read(c, cmp.Or(c.Value("e f"), ".env"))
	} else if c.Operand(0) == "run" {
		wrap(a, c, c.Operands[1:])
	}
}

func socat(a *state.State, c *state.Command) {
	for _, address := range c.Operands {
		address, _, _ = strings.Cut(address, ",")
		switch kind, value, _ := strings.Cut(address, ":"); strings.ToLower(kind) {
		case "file", "open", "gopen":
			a.File(c, fact.Read, value)
		case "exec", "system":
			a.ShellCode(value, val.Unknown)
		}
	}
}
