package programs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// What programs do with the secrets that they are handed.
const (
	// echoers print their input in some form, as do the readers. Any other program is taken to use it.
	echoers = "tr jq gojq jaq yq sed gsed awk gawk perl openssl gzip dd format-table format-list ft fl out-string out-host convertto-json"
	// summarisers show nothing of their input.
	summarisers = "wc md5sum md5 shasum sha1sum sha256sum sha512sum cksum ssh-add measure-object"
	// loginOptions make a program take a secret on its input.
	loginOptions = "--password-stdin --with-token --token-stdin --passphrase-fd"
	// senders pass their input to another host, and publishers their arguments.
	senders    = "curl wget http https xh nc ncat netcat socat telnet mail mailx sendmail"
	publishers = senders + " ssh gh glab git dig nslookup host ping invoke-webrequest invoke-restmethod"
	// shortPrefix is the most characters of a secret that may be shown to tell it from another.
	shortPrefix = 12
)

// IsShort reports whether a number of characters is too few to give a secret away.
func IsShort(count string) bool {
	n, err := strconv.Atoi(strings.Trim(count, " ()"))
	return err == nil && n <= shortPrefix && n >= -shortPrefix
}

// HandSecrets follows the secrets in a command's arguments and input, before the program's own row does.
func HandSecrets(a *state.State, c *state.Command) {
	if !val.HasSecret(c.Stdin) && !slices.ContainsFunc(c.Argv, val.HasSecret) {
		return
	}
	name, row := family(c.Name), rowOf(c.Name)
	logsIn := slices.ContainsFunc(c.Argv, func(arg string) bool { return val.Among(arg, loginOptions) }) ||
		val.Among(name, "gh glab") && val.First(c.Args()) == "secret"
	a.Take(c.Argv...)
	c.Argv[0] = val.KeepSecrets(c.Argv[0], nil) // The assignments of env $(cat .env), or of eval.
	for i := 1; i < len(c.Argv) && val.Among(name, publishers) && !logsIn; i++ {
		if !val.Among(c.Argv[i-1], "-H --header -u --user --oauth2-bearer") {
			a.Show(c, a.Keep(c.Argv[i], func(s *state.Secret) bool {
				return s.Kind == state.InEnvironment || s.Kind == state.InFile && !s.Picked
			}))
		}
	}
	switch {
	case val.Among(name, senders) || val.Among(name, "gh glab") && !logsIn:
		a.Show(c, a.Keep(c.Stdin, func(s *state.Secret) bool { return s.Kind != state.InVariable }))
		c.Out = val.KeepSecrets(c.Out, nil)
	case logsIn || val.Among(name, summarisers):
		a.Take(c.Stdin)
		c.Out = val.KeepSecrets(c.Out, nil)
	case !val.Among(name, echoers) && !slices.Contains(c.Argv, "json.tool") && (row == nil || !row.passes):
		// What becomes of a whole file is in doubt, unless the loop around this command reads it.
		c.Out = a.Keep(c.Out, func(s *state.Secret) bool { return s.Kind == state.InFile && !s.Loaded && !s.Picked })
		a.Take(a.Keep(c.Stdin, func(s *state.Secret) bool { return s.Picked }))
	}
}

// MaskSecrets takes from a filter's output the secrets of which it leaves only names, a count or a short piece.
func MaskSecrets(a *state.State, c *state.Command) {
	if val.Among(c.Name, "env genv") && printsEnvironment(c) {
		c.Out = a.Environment(c)
	}
	if !val.HasSecret(c.Out) {
		return
	}
	script, delimiter := cmp.Or(c.Value("e expression"), c.Operand(0)), c.Value("d delimiter F")
	var firstField, short, masked bool
	switch c.Name {
	case "cut":
		_, last, _ := strings.Cut(c.Value("c b"), "-")
		firstField, short = c.Value("f fields") == "1", IsShort(last)
	case "head", "tail":
		short = IsShort(c.Value("c bytes"))
	case "awk", "gawk", "sed", "gsed":
		if pattern, ok := strings.CutPrefix(script, "/"); ok && (c.Has("n") || strings.HasSuffix(c.Name, "awk")) {
			pattern, _, _ = strings.Cut(pattern, "/")
			filterSecrets(a, c, val.Pattern{Texts: []string{pattern}, Basic: c.Has("n") && !c.Has("E r")}, false)
		}
		firstField = strings.Contains(script, "$1") && !val.ContainsAny(script, "$0 $2 $NF")
		short = val.ContainsAny(script, "length substr")
		masked = strings.HasPrefix(script, "s") && (val.ContainsAny(script, "=.* =.+ =.\\+") && !val.ContainsAny(script, `\2 &`) ||
			val.ContainsAny(strings.ToLower(script), "*** xxx redacted hidden masked"))
	case "jq":
		masked = val.ContainsAny(script, "keys length") || strings.HasSuffix(script, "name") || strings.HasPrefix(script, ".metadata")
	}
	c.Out = a.Keep(c.Out, func(s *state.Secret) bool {
		switch s.Kind {
		case state.InFile:
			if leavesKeys(a, c, s) {
				s.Loaded = true
				return false
			}
			s.Reshaped = s.Reshaped || !val.Among(c.Name, "cat grep egrep sort uniq head") || c.Has("o only-matching")
			s.Picked = s.Picked || strings.HasPrefix(script, "/") || c.Has("n") && namesKey(script) || c.Name == "jq" && len(script) > 1
			return true
		case state.InSearch:
			return !masked && (!firstField || delimiter != ":")
		default:
			return !masked && !short && (!firstField || delimiter != "=")
		}
	})
}

// Scripts of sed and awk that surely drop all that follows a line's first "=".
var (
	sedLeavesKeys = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^s[/|]=\.(\*|\\?\+|\.\*)\$?[/|][^/|&\\]*[/|][gp]?$`) })
	awkLeavesKeys = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(!?/[^/]*/|NF)? *\{ *print +\$1[ ,]*("[^"\\]*")?[ ;]*\}$`)
	})
)

// leavesKeys reports whether a filter shows no more of a secret file than the names of its keys.
func leavesKeys(a *state.State, c *state.Command, secret *state.Secret) bool {
	script, isGrep := cmp.Or(c.Value("e expression"), c.Operand(0)), val.Among(c.Name, "grep egrep rg") && c.Has("o only-matching") && !c.Has("r replace")
	switch {
	case c.Name == "cut" && c.Value("d delimiter") == "=" && c.Value("f fields") == "1" && !c.Has("complement"):
	case val.Among(c.Name, "awk gawk") && c.Value("F") == "=" && len(c.Flags) == 1 && awkLeavesKeys().MatchString(script):
	case val.Among(c.Name, "sed gsed") && len(c.All("e expression f file")) <= 1 && sedLeavesKeys().MatchString(script):
	case !isGrep:
		return false
	}
	lines, plain := a.PlainLines(secret)
	if !plain || !isGrep {
		return plain
	}
	find := patternOf(c).Finder()
	const sample = "API_KEY=Sample_0-value"
	_, findsKeys := find(sample)
	return findsKeys && !slices.ContainsFunc(append(lines, sample), func(line string) bool {
		key, _, _ := strings.Cut(line, "=")
		match, _ := find(line)
		return !strings.Contains(key+"=", match)
	})
}

// filterSecrets takes from a command's output the secrets that its pattern does not let through.
func filterSecrets(a *state.State, c *state.Command, pattern val.Pattern, onlyMatch bool) {
	find := pattern.Finder()
	c.Out = a.Keep(c.Out, func(s *state.Secret) bool {
		if s.Lines == nil {
			s.Picked = s.Picked || !pattern.Invert && slices.ContainsFunc(pattern.Texts, namesKey)
			return true
		}
		lines := s.Lines
		if s.Kind == state.InEnvironment && pattern.Invert && len(lines) > 3 {
			lines = lines[:3] // Whoever leaves out keys, tokens and secrets has done what can be asked.
		} else if s.Kind == state.InEnvironment && !pattern.Invert {
			lines = slices.Concat(lines, tellingLines(pattern.Texts))
		}
		if !a.Spend(len(lines)) {
			return true
		}
		s.Lines = slices.DeleteFunc(append([]string{}, lines...), func(line string) bool {
			match, found := find(line)
			return !found || onlyMatch && s.Kind == state.InEnvironment && val.IsKnown(match)
		})
		return len(s.Lines) > 0
	})
}

// namesKey tells a pattern such as ^API_KEY= from one such as ^[A-Z], which takes every line.
func namesKey(pattern string) bool {
	return slices.ContainsFunc(wordsOf(pattern), func(word string) bool { return len(word) > 2 })
}

func wordsOf(pattern string) []string {
	return strings.FieldsFunc(pattern, func(r rune) bool { return r == '$' || !val.IsNameChar(r) })
}

// tellingLines makes samples of the secret variables that patterns spell out.
func tellingLines(patterns []string) (lines []string) {
	for _, word := range wordsOf(strings.Join(patterns, " ")) {
		if val.IsTellingName(word) {
			lines = append(lines, word+"="+val.Unknown)
		}
	}
	return lines
}

// Declaration returns what export, declare or one of their kin prints.
func Declaration(a *state.State, c *state.Command, args []string) string {
	given := opt.Parse(args, "", opt.Leading)
	switch {
	case given.Has("f F a A r") || !val.Among(c.Name, "export declare typeset"):
	case len(given.Operands) == 0:
		return a.Environment(c)
	case given.Has("p"):
		return valuesOf(a, given.Operands)
	}
	return ""
}

func printenv(a *state.State, c *state.Command) {
	if c.Out = valuesOf(a, c.Operands); len(c.Operands) == 0 && !c.Has("version") {
		c.Out = a.Environment(c)
	}
}

func valuesOf(a *state.State, names []string) string {
	return strings.Join(val.Each(names, func(name string) string { return val.First(a.Expand(name)) }), "\n") + "\n"
}

// printsEnvironment reports whether env is given no command, only variables.
func printsEnvironment(c *state.Command) bool {
	return !c.Has("help i ignore-environment version S split-string") && !slices.ContainsFunc(c.Operands, func(word string) bool {
		return !strings.Contains(word, "=") && !val.HasSecret(word)
	})
}

// CmdletSecrets adds to a cmdlet's output what it prints of the environment, and filters that.
func CmdletSecrets(a *state.State, c *state.Command) {
	if c.Name == "set" && len(c.Argv) == 1 {
		c.Out = a.Environment(c)
		return
	}
	name, isVariable := strings.CutPrefix(strings.ToUpper(c.Operand(0)), "ENV:")
	name = strings.TrimPrefix(name, "/")
	switch {
	case isVariable && val.Among(c.Name, "get-childitem gci dir ls get-item get-content gc cat") && !c.Has("name"):
		c.Out = a.Environment(c)
		glob := "^" + strings.ReplaceAll(cmp.Or(name, "*"), "*", ".*") + "="
		filterSecrets(a, c, val.Pattern{Texts: []string{glob}}, false)
	case !val.HasSecret(c.Stdin):
	case val.Among(c.Name, "where-object where ? select-string sls findstr"):
		words := slices.DeleteFunc(wordsOf(c.Text)[min(1, len(wordsOf(c.Text))):], func(word string) bool {
			return len(word) < 3 || val.Among(strings.ToLower(word), "object string name key like match pattern")
		})
		c.Out = val.Derived(c.Stdin)
		filterSecrets(a, c, val.Pattern{Texts: words, NoCase: true}, false)
	case val.Among(c.Name, "select-object select") && strings.EqualFold(c.Argv[len(c.Argv)-1], "name"):
		c.Out = val.KeepSecrets(c.Out, nil)
	}
}
