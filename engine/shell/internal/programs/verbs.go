package programs

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// subcommands is a row of verbs that have one effect.
type subcommands struct {
	names  string
	valued string // Options that take a value. One that is missing here hides no verb.
	style  opt.Style
	// verbs lists subcommands with commas between them. Each word is a set of globs with bars between them.
	// "..." stands for any groups of subcommands, as in "compute instances", and a leading "**" for any operands.
	// A word with a dash is an option that must be given too, and in -name=text its value must hold the text.
	verbs  string
	except string // Subcommands, in the same form, that are harmless after all.
	spares func(*state.State, *state.Command) bool
	effect fact.Effect // A row without one is a service, which also has deleteVerbs.
}

const (
	// previewOptions make any of these subcommands only show what it would do.
	previewOptions = "help dry-run dryrun dryRun dry_run preview preview-only what-if generate-cli-skeleton"

	// ordinaryVerbs end a subcommand: what follows them is a name or a text.
	ordinaryVerbs = "list ls get show describe view read cat info status inspect explain help search query find grep logs log tail watch " +
		"create new add init set put update edit patch write save import export upload download cp copy mv sync push pull send pub publish trigger " +
		"run exec ssh shell call invoke start restart dev serve deploy install upgrade apply build test check lint validate plan diff template " +
		"open link use select switch login comment checkout clone merge tag backup restore generate retrieve rename enable disable stop scale checks browse " +
		"pause resume close cancel execute reconcile scan count size lsd consume produce sub subscribe listen wait"

	// deepestVerb bounds how far among the operands a verb is looked for.
	deepestVerb = 16
)

// rowsOf yields a program's rows in the tables of subcommands.
func rowsOf(name string) iter.Seq[*subcommands] {
	name = strings.TrimSuffix(family(name), ".sh") // Kafka's tools come with and without it.
	if tool, _, isHelper := strings.Cut(name, "-credential-"); isHelper {
		name = tool + "-credential"
	}
	return func(yield func(*subcommands) bool) {
		for _, table := range [...][]subcommands{stores, destructions, releases, remoteServices} {
			for i := range table {
				if val.Among(name, table[i].names) && !yield(&table[i]) {
					return
				}
			}
		}
	}
}

func hasVerbs(name string) bool {
	for range rowsOf(name) {
		return true
	}
	return false
}

// reportSubcommand reports the effect of the first row that has the command's verb.
func reportSubcommand(a *state.State, c *state.Command) {
	for row := range rowsOf(c.Name) {
		given, effect := opt.Parse(c.Args(), row.valued, row.style), cmp.Or(row.effect, fact.DeleteRemote)
		listed := isOneOf(given, row.verbs) || row.effect == "" && isOneOf(given, deleteVerbs) && !isOneOf(given, housekeeping)
		if !listed || isOneOf(given, row.except) || isPreview(c, given) || usesLocalService(a, c, effect) || row.spares != nil && row.spares(a, c) {
			continue
		}
		if effect != fact.PrintSecret {
			a.Report(c, effect)
			return
		}
		c.Out = a.NewSecret(c, state.Secret{Kind: state.InStore}) // It is reported where it is shown.
	}
}

func isOneOf(given opt.Options, verbs string) bool {
	for verb := range strings.SplitSeq(verbs, ",") {
		if verb != "" && isSubcommand(given, strings.Fields(verb)) {
			return true
		}
	}
	return false
}

func isPreview(c *state.Command, given opt.Options) bool {
	last := c.Argv[len(c.Argv)-1]
	return last == "-h" || last == "help" && c.Name == "aws" || given.Operand(0) == "help" || slices.ContainsFunc(given.Flags, func(flag opt.Option) bool {
		return val.Among(flag.Name, previewOptions) && !val.Among(flag.Value, "none false")
	})
}

func isSubcommand(given opt.Options, pattern []string) bool {
	var words []string
	for _, word := range pattern {
		if option, ok := strings.CutPrefix(word, "-"); !ok {
			words = append(words, word)
		} else if !hasOption(given, option) {
			return false
		}
	}
	if val.First(words) != "**" {
		return standsAt(given, 0, words)
	}
	for at := range given.Operands {
		if standsAt(given, at, words[1:]) {
			return true
		}
	}
	return false
}

func hasOption(given opt.Options, option string) bool {
	names, text, _ := strings.Cut(strings.ReplaceAll(option, "|", " "), "=")
	return slices.ContainsFunc(given.Flags, func(flag opt.Option) bool {
		return val.Among(flag.Name, names) && flag.Value != "false" && strings.Contains(flag.Value, text)
	})
}

// standsAt reports whether the operands go on with the words. One that may be an unknown option's value is tried both ways.
func standsAt(given opt.Options, at int, words []string) bool {
	switch {
	case len(words) == 0:
		return true
	case at >= min(len(given.Operands), deepestVerb):
		return false
	}
	operand := strings.ToLower(given.Operands[at])
	if words[0] == "..." && !isName(given, at) && standsAt(given, at, words[1:]) || fitsOne(words[0], operand) && standsAt(given, at+1, words[1:]) {
		return true
	}
	_, mayBeValue := given.OptionBefore(at)
	isGroup := words[0] == "..." && strings.Trim(operand, "abcdefghijklmnopqrstuvwxyz0123456789-_:") == "" && (given.Dashes < 0 || at+1 < given.Dashes)
	return (mayBeValue && !isNoValue(operand) || isGroup && !isOrdinaryVerb(operand)) && standsAt(given, at+1, words)
}

// isName reports whether a last operand after two others is what they work on: as a verb it would have nothing to work on.
func isName(given opt.Options, at int) bool {
	if at < 2 || at < len(given.Operands)-1 {
		return false
	}
	option, mayBeValue := given.OptionBefore(at)
	return len(given.Flags) == 0 || mayBeValue && option.Long
}

func fitsOne(globs, operand string) bool {
	for glob := range strings.SplitSeq(globs, "|") {
		if glob == "*" || glob != "..." && val.Matches(glob, operand) {
			return true
		}
	}
	return false
}

// isNoValue reports whether a word after an unknown option is far more likely a verb than that option's value.
func isNoValue(word string) bool {
	return isOrdinaryVerb(word) && !val.Among(word, "dev test backup build deploy template")
}

// isOrdinaryVerb also recognises such forms as env:get and list-deleted.
func isOrdinaryVerb(word string) bool {
	word = word[strings.LastIndexByte(word, ':')+1:]
	first, _, _ := strings.Cut(word, "-")
	return val.Among(word, ordinaryVerbs) || val.Among(first, "list get show describe create")
}
