// Package opt sorts a command's arguments into options and operands.
package opt

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/val"
)

// Option is one option of a command, without its dashes.
type Option struct {
	Name, Value string
	Long        bool
	// before is the number, from 1, of the operand that comes next and is its value if the table is short of an option.
	before int
}

// Options is a command's arguments, sorted.
type Options struct {
	Flags    []Option
	Operands []string
	Dashes   int // How many operands stand before "--", or -1.
}

// Style says how a program reads its options.
type Style int

const (
	Anywhere   Style = iota // GNU: clusters, in any order with the operands.
	Leading                 // Options end at the first operand, as with a wrapper.
	SingleDash              // Go and Java: -name is one option.
)

// IsSwitch recognises the long options that programs commonly have, without a value.
func IsSwitch(name string) bool {
	return strings.HasPrefix(name, "no-") || val.Among(name,
		"yes force quiet silent verbose debug help json all recursive global offline frozen locked rm detach interactive tty init privileged read-only")
}

// Parse sorts arguments. valued lists the options that take a value; a letter that ends in "?" takes one
// only if it is attached, as in sed -i.bak.
func Parse(args []string, valued string, style Style) Options {
	parsed := Options{Dashes: -1}
	bare := -1 // The last argument that ended in an option without a value.
	for i := 0; i < len(args); i++ {
		arg := args[i]
		value := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch {
		case arg == "--":
			parsed.Dashes = len(parsed.Operands)
			parsed.Operands = append(parsed.Operands, args[i+1:]...)
			return parsed
		case len(arg) < 2 || arg[0] != '-':
			if i > 0 && bare == i-1 {
				parsed.Flags[len(parsed.Flags)-1].before = len(parsed.Operands) + 1
			}
			if style == Leading {
				parsed.Operands = args[i:]
				return parsed
			}
			parsed.Operands = append(parsed.Operands, arg)
		case arg[1] == '-' || style == SingleDash:
			name, attached, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
			if !hasValue && val.Among(name, valued) {
				attached = value()
			} else if !hasValue && !IsSwitch(name) {
				bare = i
			}
			parsed.Flags = append(parsed.Flags, Option{Name: name, Value: attached, Long: arg[1] == '-'})
		default:
			for at := 1; at < len(arg); at++ {
				flag := Option{Name: arg[at : at+1]}
				if required := val.Among(flag.Name, valued); required || val.Among(flag.Name+"?", valued) {
					if flag.Value = arg[at+1:]; flag.Value == "" && required {
						flag.Value = value()
					}
					at = len(arg)
				} else if at == len(arg)-1 {
					bare = i
				}
				parsed.Flags = append(parsed.Flags, flag)
			}
		}
	}
	return parsed
}

// Seek is Parse for a program whose table may lack options. While the first operand is not what is sought and follows a
// long option, it takes it for that option's value. If that finds nothing, the plain reading stands.
func Seek(args []string, valued string, style Style, found func(Options) bool) Options {
	const mostUnknown = 8
	plain := Parse(args, valued, style)
	for parsed, tries := plain, 0; tries <= mostUnknown; tries++ {
		flag, doubtful := parsed.OptionBefore(0)
		if len(parsed.Operands) > 0 && (tries > 0 || flag.Long) && found(parsed) {
			return parsed
		}
		if !doubtful || !flag.Long {
			break
		}
		valued += " " + flag.Name
		parsed = Parse(args, valued, style)
	}
	return plain
}

// OptionBefore returns the option of which the nth operand may really be the value.
func (o Options) OptionBefore(n int) (Option, bool) {
	at := slices.IndexFunc(o.Flags, func(flag Option) bool { return flag.before == n+1 })
	if at < 0 {
		return Option{}, false
	}
	return o.Flags[at], true
}

// Has reports whether one of the options is given.
func (o Options) Has(names string) bool {
	return slices.ContainsFunc(o.Flags, func(flag Option) bool { return val.Among(flag.Name, names) })
}

// HasAbbreviated is Has for programs that take the start of a long option for the whole, as git and GNU tools do.
func (o Options) HasAbbreviated(names string) bool {
	return o.Has(names) || slices.ContainsFunc(o.Flags, func(flag Option) bool {
		return flag.Long && flag.Name != "" && strings.Contains(" "+names, " "+flag.Name)
	})
}

// All returns the values of the options.
func (o Options) All(names string) []string {
	var values []string
	for _, flag := range o.Flags {
		if flag.Value != "" && val.Among(flag.Name, names) {
			values = append(values, flag.Value)
		}
	}
	return values
}

// Value returns the last value of the options, or "".
func (o Options) Value(names string) string {
	values := o.All(names)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// OperandsAfter returns the operands after the first n, or all if one of the options stands in for those.
func (o Options) OperandsAfter(n int, instead string) []string {
	if o.Has(instead) {
		return o.Operands
	}
	return val.After(o.Operands, n)
}

// Operand returns the nth operand, or "".
func (o Options) Operand(n int) string {
	if n < len(o.Operands) {
		return o.Operands[n]
	}
	return ""
}
