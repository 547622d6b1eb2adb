package redact

import (
	"slices"
	"strings"
)

// Here are the secrets that only their place in a command gives away.

var (
	// A line with one of these reads a secret from its standard input.
	secretReaders = []string{
		"-password-stdin", "-passphrase-stdin", "-token-stdin", "--with-token", "--with-api-key", "--passphrase-fd", "-pass stdin",
		"-passin stdin", "sudo -S", "passwd", "kinit", "cryptsetup", "pass insert", "secret-tool store", "vault login", "kv put",
		"secret set", "secret put", "secret create", "secret bulk", "secrets set", "secrets put", "secrets create", "secrets import",
		"secrets:set", "secrets versions add", "env add", "env set", "env update", "env:set", "create secret", "config set --secret",
	}
	// A store, then one of its verbs, is followed by NAME VALUE or by NAME=VALUE.
	stores     = []string{"secret", "secrets", "user-secrets", "env", "config", "kv", "vault", "variable", "variables"}
	storeVerbs = []string{"set", "put", "patch", "write"}
	// The options of stores that take a value which is no secret. Any other is read as a switch, which errs towards hiding.
	storeOptions = []string{
		"-p", "--project", "--id", "-c", "--config", "--configuration", "-R", "--repo", "-r", "--repos", "-o", "--org", "-e", "--env",
		"--environment", "-a", "--app", "-n", "--name", "--vault-name", "-s", "--stack", "--stage", "--context", "--scope", "-f",
		"--file", "--env-file", "--project-ref", "--visibility", "--service", "--binding", "--namespace-id",
	}
	// These take a password as their last operand, once they have that many.
	lastOperands = []struct {
		word, option string // The option is a letter that must be among the switches.
		operands     int
	}{
		{"htpasswd", "b", 2}, {"mosquitto_passwd", "b", 3}, {"wpa_passphrase", "", 2}, {"add_user", "", 2}, {"change_password", "", 2},
		{"authenticate_user", "", 2},
	}
	// These take USER%PASSWORD.
	sambaPrograms = []string{"smbclient", "rpcclient", "smbget", "smbcacls", "smbtree", "net", "samba-tool", "winexe"}
)

// operandSecrets finds the secrets among the arguments that follow a word, which ends at from.
func (s *scanner) operandSecrets(word string, from int) []span {
	switch {
	case word == "echo", word == "printf", word == "Write-Output":
		return s.printed(word, from)
	case word == "set" && s.follows("user-secrets"):
		return s.stored("user-secrets", from)
	case slices.Contains(storeVerbs, word) && len(s.words) > 0 && slices.Contains(stores, s.words[len(s.words)-1]):
		return s.stored(s.words[len(s.words)-1], from)
	case (strings.HasPrefix(word, "-U") || word == "--user") && slices.ContainsFunc(sambaPrograms, s.follows),
		(word == "user" || word == "username") && s.follows("cifs"):
		if strings.HasPrefix(word, "-U") {
			from -= len(word) - len("-U")
		}
		login := s.value(s.skip(s.nextWord(from), "="))
		if user, _, found := strings.Cut(s.at(login), "%"); found {
			return []span{s.unlessExpanded(span{login.start + len(user) + 1, login.end})}
		}
		return nil
	case word == "--from-literal" && s.follows("secret"):
		return []span{s.assigned(s.skip(s.nextWord(from), "="))}
	}
	for _, known := range lastOperands {
		if known.word == word {
			operands, switches := s.operands(from, []string{"-C"})
			if len(operands) >= known.operands && strings.Contains(switches, known.option) {
				return []span{s.value(operands[len(operands)-1].start)}
			}
		}
	}
	return nil
}

// operands splits a command's arguments, and joins its switches into one text.
func (s *scanner) operands(from int, valued []string) (operands []span, switches string) {
	words, _ := s.arguments(from)
	for i := 0; i < len(words); i++ {
		switch word := s.at(words[i]); {
		case word == "--":
			return append(operands, words[i+1:]...), switches
		case slices.Contains(valued, word):
			i++
		case strings.HasPrefix(word, "--"), strings.HasPrefix(word, "-") && (len(operands) == 0 || len(word) <= len("-abc")):
			switches += word + " "
		default:
			operands = append(operands, words[i])
		}
	}
	return operands, switches
}

// stored finds the values that a command puts into a store.
func (s *scanner) stored(store string, from int) (secrets []span) {
	operands, switches := s.operands(from, storeOptions)
	certain := store == "user-secrets" || strings.Contains(switches, "--secret ")
	// Most settings are no secrets. A host's are, and those it spells config:set.
	if store == "config" && !certain && !strings.HasSuffix(s.text[:from], ":set") {
		return nil
	}
	for i, operand := range operands {
		first := s.at(operands[0])
		named := certain || strings.ContainsFunc(first, func(r rune) bool { return r < 'a' || r > 'z' }) // Else it may be prose.
		if i == 0 || strings.Contains(first, "=") || store == "vault" || s.follows("vault") {
			secrets = append(secrets, s.assigned(operand.start))
		} else if named {
			secrets = append(secrets, s.value(operand.start))
		}
	}
	return secrets
}

// assigned finds the value in the word NAME=VALUE.
func (s *scanner) assigned(start int) span {
	word := s.value(start)
	name, _, found := strings.Cut(s.at(word), "=")
	switch value := word.start + len(name) + 1; {
	case !found:
		return span{}
	case word.start == start:
		return s.value(value)
	default:
		return s.unlessExpanded(span{value, word.end})
	}
}

// printed finds what echo or printf hands to a reader of secrets, and what printf fills in for a secret.
func (s *scanner) printed(program string, from int) (secrets []span) {
	words, end := s.arguments(from)
	if len(words) > 1 && s.at(words[0]) == "-v" { // It names the variable that takes the output.
		words = words[2:]
	}
	for len(words) > 0 && strings.HasPrefix(s.at(words[0]), "-") && strings.Trim(s.at(words[0]), "-neE") == "" {
		words = words[1:]
	}
	all := s.feedsReader(end)
	formats := program == "printf" && len(words) > 1 && strings.Contains(s.at(words[0]), "%")
	if formats {
		format := strings.ReplaceAll(s.at(words[0]), "password %", "password=%") // As in .netrc.
		all = all || slices.ContainsFunc(findSecrets(format, setting{}), func(secret span) bool {
			return strings.Contains(format[secret.start:secret.end], "%")
		})
		words = words[1:]
	}
	for i, word := range words {
		if all || formats && i > 0 && isSecretLabel(strings.Trim(s.at(words[i-1]), `"'=: `)) {
			secrets = append(secrets, s.value(word.start))
		}
	}
	return secrets
}

// feedsReader reports whether the command that ends here may hand its output to a reader of secrets.
func (s *scanner) feedsReader(end int) bool {
	rest := s.text[end:]
	return s.pipesSecret && (strings.HasPrefix(rest, "|") && !strings.HasPrefix(rest, "||") ||
		strings.HasPrefix(rest, ")") && strings.Contains(s.text[:end], "<(") || rest == "" && s.goesOn)
}

func isSecretLabel(text string) bool {
	return text != "" && wordEnd(text, 0) == len(text) && (isSecretName(text) || isSecretVariable(text))
}
