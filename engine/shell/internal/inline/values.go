package inline

import (
	"strconv"
	"strings"

	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// object is the value of an expression in a script.
type object struct {
	texts    []string // The strings that it may be, or holds.
	isList   bool
	name     string   // The last name in it, such as "os" or "path", which tells whose method comes next.
	isMember bool     // The name follows a dot.
	secrets  []string // The files of secrets whose text it is.
	keyword  string   // In a call, the name of the argument.

	isEnvironment bool // It holds all variables, with their values.
}

func textObject(texts ...string) object { return object{texts: texts} }

// all returns the texts, or one that is unknown.
func (o object) all() []string {
	if len(o.texts) == 0 {
		return []string{val.Unknown}
	}
	return o.texts
}

func (s *scriptReader) concat(left, right object) object {
	if len(val.First(left.texts)) > val.MaxPath {
		return textObject(left.texts...)
	}
	if len(left.texts) > 1 && len(right.texts) > 1 && len(left.texts)*len(right.texts) > state.MaxAlternatives {
		right = object{}
	}
	return textObject(s.Product([][]string{left.all(), right.all()})...)
}

func (s *scriptReader) joinPaths(parts []object) object {
	joined := textObject(".")
	for i, part := range parts {
		if i == 0 || s.Layout.System.IsAbs(val.First(part.texts)) {
			joined = textObject(part.all()...)
		} else {
			joined = s.concat(s.concat(joined, textObject("/")), part)
		}
	}
	return joined
}

func (s *scriptReader) format(template object, hole string, values []string) object {
	text := val.First(template.texts)
	for _, value := range values {
		if s.Spend(len(text) + len(value)) {
			text = strings.Replace(text, hole, value, 1)
		}
	}
	return textObject(text)
}

func (s *scriptReader) member(owner object, name string) object {
	switch {
	case owner.name == "env":
		return object{texts: s.Expand(name)}
	case name == "environ" || name == "env" && val.Among(owner.name, "process Bun"):
		return object{name: name, isEnvironment: true}
	case name == "home" && owner.name == "Dir":
		return textObject(s.Home())
	case name == "parsed" && owner.name == "dotenv":
		return object{secrets: s.read(textObject(".env"))}
	case owner.name == "meta" && val.Among(name, "dirname dir"):
		return s.bound["__dirname"]
	case owner.name == "meta" && val.Among(name, "url filename path"):
		return s.bound["__file__"]
	case name == "parent":
		return s.concat(owner, textObject("/.."))
	case val.Among(name, "text content stdout read") && val.First(owner.texts) == val.Downloaded:
		return object{texts: owner.texts, name: name}
	}
	return object{name: name}
}

func (s *scriptReader) index(owner, key object) object {
	switch {
	case val.Among(owner.name, "environ env ENV $ENV ENVIRON"):
		if key.texts == nil {
			if s.language == Awk && s.bound[key.name].isEnvironment {
				return textObject(s.Environment(s.command))
			}
			if s.language == Perl { // $ENV{NAME}
				return object{texts: s.Expand(key.name)}
			}
			return object{texts: s.Variable(key.name)}
		}
		return object{texts: s.Expand(key.texts[0])}
	case val.Among(owner.name, "argv ARGV $ARGV"):
		if n, err := strconv.Atoi(key.name); err == nil && s.language == JavaScript && s.isFile() { // Node itself comes first.
			return textObject(val.First(val.After(s.Params, max(n-1, 0))))
		} else if err == nil && s.language == Perl {
			return textObject(val.First(val.After(s.Params, n+1)))
		} else if err == nil {
			return textObject(val.First(val.After(s.Params, n)))
		}
		return object{texts: val.After(s.Params, 1), isList: true}
	case owner.name == "Dir": // Ruby's glob.
		return object{texts: key.texts, isList: true}
	case owner.isList:
		return object{texts: owner.texts}
	case s.language == JavaScript && owner.texts == nil && key.texts != nil: // fs["rmSync"]
		return object{name: key.texts[0]}
	}
	return object{}
}

// interpolate fills the holes of a string.
func (s *scriptReader) interpolate(literal token) object {
	if literal.hole == "" {
		return textObject(literal.text)
	}
	text := literal.text
	if s.language == Perl {
		text = strings.ReplaceAll(text, "$ENV{HOME}", s.Home())
	}
	value := textObject("")
	for text != "" && s.Err == nil {
		plain, rest, found := strings.Cut(text, literal.hole)
		if value = s.concat(value, textObject(plain)); !found {
			break
		}
		var code string
		code, text, _ = strings.Cut(rest, "}")
		value = s.concat(value, s.evaluate(code))
	}
	return value
}
