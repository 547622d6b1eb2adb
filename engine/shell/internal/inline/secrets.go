package inline

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/val"
)

// dumpers return the whole environment, in some form, when they are given it or called on it.
const dumpers = "dict dumps stringify pformat str repr copy items values entries to_h inspect"

// loaders are the ways in which code puts a dotenv file to use by itself.
const loaders = `environ\[\w+\] *=[^=]|environ\.(setdefault|update)\(|dotenv\W{1,3}parse\(`

// printers show their arguments, besides the methods of console.
const printers = "print puts pprint pp p say echo print_r var_dump"

// secretsOf returns the secrets that printing some values would show.
func (s *scriptReader) secretsOf(values []object) (secrets string) {
	for _, value := range values {
		if value.keyword == "file" && !val.Among(value.name, "stderr stdout") {
			return ""
		}
		if value.isEnvironment {
			secrets += s.Environment(s.command)
		}
		secrets += val.SecretsOf(strings.Join(value.texts, ""))
	}
	return secrets
}

// isTested reports whether the value read from start only decides something, as in key ? "set" : "unset".
func (s *scriptReader) isTested(start int) bool {
	before, next := s.tokenAt(start-1), s.peek()
	return next.kind <= nameToken && val.Among(next.text, "? == ! & is in and") ||
		before.kind <= nameToken && val.Among(before.text, "! == not typeof if in")
}

// filtersEnvironment reports whether the loop that starts here tests for names, and for none of a secret.
func (s *scriptReader) filtersEnvironment() bool {
	const reach = 24
	ahead := s.tokens[min(s.at, len(s.tokens)):min(s.at+reach, len(s.tokens))]
	return slices.ContainsFunc(ahead, func(t token) bool { return t.text == "if" }) &&
		!slices.ContainsFunc(ahead, func(t token) bool { return t.kind == stringToken && val.IsTellingName(strings.ToUpper(t.text)) })
}
