package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/inline"
	"ssg/engine/shell/internal/opt"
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
	if code := cmp.Or(c.Value("e source"), c.Operand(0)); containsAny(code, `system ENVIRON " > |`) {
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
	filters := len(c.All("arg argjson"))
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
	for _, name := range c.All("out keyout") {
		a.File(c, fact.Overwrite, name)
	}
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

// download is curl, wget and HTTPie, which also send files.
func download(a *state.State, c *state.Command) {
	c.Out = val.Downloaded
	for _, flag := range c.Flags {
		switch {
		case c.Name == "curl" && val.Among(flag.Name, "T upload-file"):
			a.File(c, fact.Read, flag.Value)
		case val.Among(flag.Name, "d H data data-binary data-ascii json header") && strings.HasPrefix(flag.Value, "@"):
			a.File(c, fact.Read, flag.Value[1:])
		case val.Among(flag.Name, "F form data-urlencode"):
			a.File(c, fact.Read, attachment(flag.Value))
		}
	}
	var saved []string
	for _, operand := range append(c.All("url"), c.Operands...) {
		address, _, _ := strings.Cut(operand, "?")
		switch name, isLocal := strings.CutPrefix(address, "file://"); {
		case isLocal:
			c.Out = a.Read(c, name)
		case strings.EqualFold(c.Value("X request"), "DELETE") && isSearchIndex(address):
			a.Report(c, fact.DestroyData)
		case !strings.Contains(operand, "://") && strings.Contains(operand, "@"):
			a.File(c, fact.Read, attachment(operand))
		case c.Name == "wget" && !c.Has("O output-document") || c.Name == "curl" && c.Has("O remote-name"):
			saved = append(saved, path.Join(c.Value("P directory-prefix output-dir"), path.Base(address)))
		}
	}
	for _, name := range append(saved, c.All("o O output output-document")...) {
		if name != "-" && name != "/dev/stdout" {
			a.File(c, fact.Overwrite, name)
			a.Record(name, fact.Overwrite, val.Downloaded)
			c.Out = ""
		}
	}
}

// isSearchIndex recognises the address of whole indexes of Elasticsearch or OpenSearch. On this machine, one
// that is named is housekeeping.
func isSearchIndex(address string) bool {
	_, index, found := strings.Cut(address, ":9200/")
	return found && !strings.Contains(strings.TrimSuffix(index, "/"), "/") && (containsAny(index, "* _all") || !val.IsLocalAddress(address))
}

// attachment returns the file in a form field such as name=@file;type=text/plain.
func attachment(field string) string {
	at := strings.IndexAny(field, "@<")
	if at < 0 || strings.Contains(strings.TrimSuffix(field[:at], "="), "=") {
		return ""
	}
	name, _, _ := strings.Cut(field[at+1:], ";")
	return strings.Trim(name, `"`)
}

func printsDownload(_ *state.State, c *state.Command) { c.Out = val.Downloaded }

// sftp sends what the put commands on its input name.
func sftp(a *state.State, c *state.Command) {
	for _, operands := range embedded(a, c, "put ") {
		a.Read(c, opt.Parse(strings.Fields(operands), "", opt.Anywhere).Operand(0))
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
