package redact

import (
	"slices"
	"strings"
	"unicode"
)

// Hidden stands for a secret.
const Hidden = "[redacted]"

// These tables stand where patterns would, because compiling one costs more than a whole append.
var (
	tokenPrefixes = []string{
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "sk_live_", "sk_test_", "rk_live_",
		"whsec_", "xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "GOCSPX-",
		"npm_", "pypi-", "hf_", "gsk_", "xai-", "dop_v1_", "dckr_pat_", "SG.", "hvs.", "shpat_", "AGE-SECRET-KEY-", "eyJ",
	}
	// A name is a secret's if it ends in one of these, whatever its case and punctuation.
	secretEndings = []string{
		"password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "authorization", "cookie",
		"apikey", "accesskey", "secretkey", "privatekey", "accountkey", "encryptionkey", "keybase", "signature", "bearer",
		"storepass", "keypass",
	}
	// A variable is also a secret's with one of these anywhere, as in API_KEY_PROD, unless it says where one is kept.
	secretVariableParts = []string{"PASSWORD", "SECRET", "TOKEN_", "API_KEY", "PRIVATE_KEY", "ACCESS_KEY"}
	pointerEndings      = []string{"_FILE", "_PATH", "_DIR", "_NAME", "_ID", "_URL"}
	// These are too short to trust unless they are a name's whole last part: DB_PASS, but not bypass.
	secretLastParts = []string{"pass", "pwd", "pw", "key", "auth", "pat", "sig"}
	// Options that take a password only after a certain word.
	passwordOptions = []struct{ after, option string }{
		{"sshpass", "-p"}, {"login", "-p"}, {"mongo", "-p"}, {"mongosh", "-p"}, {"redis-cli", "-a"}, {"sqlcmd", "-P"},
		{"zip", "-P"}, {"unzip", "-P"}, {"openssl", "-k"}, {"ssh-keygen", "-N"}, {"secret", "--body"}, {"secret", "-b"},
		{"curl", "-b"}, {"ldapsearch", "-w"}, {"ldapmodify", "-w"}, {"redis-cli", "AUTH"}, {"vault", "login"},
		{"secret", "--value"}, {"put-parameter", "--value"}, {"secretsmanager", "--secret-string"},
		{"add-generic-password", "-w"}, {"add-internet-password", "-w"}, {"unlock-keychain", "-p"},
	}
	// After these, and only there, a password is joined to its option: -phunter2.
	joinedPasswordPrograms = []string{"mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "sshpass", "7z"}
	interpreters           = []string{"python", "node", "ruby", "perl", "php", "deno", "bun"}
	// After one of these, an interpreter takes a program's source.
	sourceOptions = []string{" -c", " -e", " -p ", " -r ", "eval "}
)

// span is a part of a text.
type span struct{ start, end int }

// setting is what the whole of a command says about any piece of it.
type setting struct {
	pipesSecret bool // Something in it reads a secret from its standard input.
	inProgram   bool // It may hold a program's source.
	goesOn      bool // More of it may follow the piece, unseen.
}

func settingOf(text string) setting {
	holds := func(part string) bool { return strings.Contains(text, part) }
	return setting{
		pipesSecret: slices.ContainsFunc(secretReaders, holds),
		inProgram:   slices.ContainsFunc(interpreters, holds) && slices.ContainsFunc(sourceOptions, holds),
	}
}

// findSecrets lists the secrets of a text in order. It reads the text twice if it has escapes: in \nPASS=x the n
// is no part of the name, but in C:\new it is.
func findSecrets(text string, whole setting) []span {
	secrets := (&scanner{text: text, setting: whole}).secrets()
	if strings.ContainsAny(text, "\\%`") {
		plain, offsets := unescape(text)
		for _, secret := range (&scanner{text: plain, setting: whole}).secrets() {
			secrets = append(secrets, span{offsets[secret.start], offsets[secret.end]})
		}
	}
	slices.SortFunc(secrets, func(a, b span) int { return a.start - b.start })
	var merged []span
	for _, secret := range secrets {
		if last := len(merged) - 1; last >= 0 && secret.start <= merged[last].end {
			merged[last].end = max(merged[last].end, secret.end)
		} else {
			merged = append(merged, secret)
		}
	}
	return merged
}

// scanner walks a text word by word.
type scanner struct {
	setting
	text  string
	words []string // The earlier words of the current command.
}

func (s *scanner) at(part span) string { return s.text[part.start:part.end] }

func (s *scanner) secrets() (found []span) {
	for at := 0; at < len(s.text); {
		end := wordEnd(s.text, at)
		if end == at {
			switch c := s.text[at]; {
			case strings.IndexByte(";|&\n", c) >= 0 && (at == 0 || s.text[at-1] != '\\'):
				s.words = s.words[:0]
			case isQuote(c) && len(s.words) == 0 && s.pipesSecret: // PowerShell pipes a string without echo.
				if _, after, _ := s.quoted(at); s.feedsReader(s.nextWord(after)) {
					found = append(found, s.value(at))
				}
			}
			at++
			continue
		}
		word, secret := strings.TrimSuffix(s.text[at:end], ".exe"), s.secretAt(at, end)
		found = append(append(found, secret), s.operandSecrets(word, end)...)
		s.words, at = append(s.words, word), max(end, secret.end)
	}
	return slices.DeleteFunc(found, func(secret span) bool { return secret.end <= secret.start })
}

// secretAt finds the secret that the word at text[start:end] is, or introduces.
func (s *scanner) secretAt(start, end int) span {
	word, rest := s.text[start:end], s.text[end:]
	next := s.nextWord(end)
	switch {
	case isToken(word):
		return span{start, end}
	case word == "-----BEGIN":
		return s.privateKey(end)
	case strings.HasPrefix(rest, "://"):
		return s.urlSecret(end + len("://"))
	case strings.HasPrefix(word, "-p") && word != "-p" && slices.ContainsFunc(joinedPasswordPrograms, s.follows):
		return s.value(start + len("-p"))
	case s.takesPassword(word):
		return s.argument(s.skip(next, "="))
	case word == "--key" && s.follows("sort"), word == "--secret" && s.follows("pulumi"):
		return span{}
	case word == "-p" && next == end && slices.ContainsFunc(joinedPasswordPrograms, s.follows):
		return s.value(end)
	case (word == "--user" || word == "--proxy-user") && s.follows("curl"):
		return s.loginSecret(s.skip(next, "="))
	case strings.HasPrefix(word, "-u") && s.follows("curl"):
		return s.loginSecret(s.nextWord(start + len("-u")))
	case word[0] == '-' && strings.TrimLeft(word[1:], "fsSLkiIv") == "u" && s.follows("curl"):
		return s.loginSecret(next)
	case s.pipesSecret && strings.HasPrefix(s.text[next:], "<<<"):
		return s.value(s.skip(next, "< \t"))
	case word == "Bearer" && next > end:
		return s.value(next)
	case strings.EqualFold(word, "by") && len(s.words) > 0 && strings.EqualFold(s.words[len(s.words)-1], "identified"):
		return s.value(next)
	case isSecretName(word), strings.HasPrefix(rest, "=") && isSecretVariable(word):
		return s.valueOf(word, start, end)
	}
	return span{}
}

// valueOf finds what is given to a secret's name: NAME=x, "name": "x", Name: x, --name x, set name x, NAME 'x'.
func (s *scanner) valueOf(name string, start, end int) span {
	sign := s.skip(s.skip(end, `\"']`), " \t")
	next := s.nextWord(end)
	switch {
	case strings.HasPrefix(s.text[sign:], "=") && name[0] != '-' && s.isCode(start, s.skip(s.skip(sign, "="), " ")):
		return span{}
	case strings.HasPrefix(s.text[sign:], ":") && s.inProgram && s.isCode(start, s.skip(sign+1, " ")):
		return span{}
	case strings.HasPrefix(s.text[end:], "="):
		return s.value(end + 1)
	case strings.HasPrefix(s.text[end:], "::"), strings.HasPrefix(s.text[end:], ": ") && isShortName(name):
		return span{} // A module's path, or a commit's subject.
	case sign < len(s.text) && (s.text[sign] == '=' || s.text[sign] == ':'):
		from := s.skip(sign+1, " \t")
		header := strings.EqualFold(name, "cookie") || strings.HasSuffix(strings.ToLower(name), "authorization")
		if header && from < len(s.text) && !isQuote(s.text[from]) {
			if value := (span{from, s.until(from, "\"'\\\n")}); start > 0 && isQuote(s.text[start-1]) {
				return s.unlessExpanded(value)
			}
			return span{from, s.until(from, "\"';|&\n")}
		}
		return s.value(from)
	case next == end || next == len(s.text):
		return span{}
	case name[0] == '-', s.follows("set"), s.follows("setx"), strings.EqualFold(name, "password") && isQuote(s.text[next]):
		return s.argument(next)
	}
	return span{}
}

// loginSecret finds the password in USER:PASSWORD. With none, the user is the secret.
func (s *scanner) loginSecret(start int) span {
	login := s.value(start)
	if user, password, _ := strings.Cut(s.text[login.start:login.end], ":"); password != "" {
		login.start += len(user) + 1
	}
	return s.unlessExpanded(login)
}

// argument is value, unless another option stands there.
func (s *scanner) argument(start int) span {
	if strings.HasPrefix(s.text[start:], "-") {
		return span{}
	}
	return s.value(start)
}

func (s *scanner) privateKey(from int) span {
	label, _, closed := strings.Cut(s.text[from:], "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return span{}
	}
	start := from + len(label) + len("-----")
	body, _, _ := strings.Cut(s.text[start:], "-----END")
	return span{start, start + len(body)}
}

// urlSecret finds the password, or a token given as the user, or the path of a webhook.
func (s *scanner) urlSecret(start int) span {
	for _, webhook := range []string{"hooks.slack.com/services/", "discord.com/api/webhooks/"} {
		if strings.HasPrefix(s.text[start:], webhook) {
			return s.value(start + len(webhook))
		}
	}
	url := s.text[start:s.until(start, " \t\n\"'")]
	at := loginEnd(url, s.text[:start])
	if at < 0 {
		return span{}
	}
	user, _, hasPassword := strings.Cut(url[:at], ":")
	if len(user) >= minTokenLength {
		return s.unlessExpanded(span{start, start + at})
	}
	if hasPassword {
		return s.unlessExpanded(span{start + len(user) + 1, start + at})
	}
	return span{}
}

// loginEnd finds the @ before a URL's host, or gives -1. A password may hold / and @, and so may a path.
func loginEnd(url, before string) int {
	authority, path, _ := strings.Cut(url, "/")
	at := strings.LastIndexByte(authority, '@')
	host, port, _ := strings.Cut(authority[at+1:], ":")
	isHost := strings.ContainsAny(host, ".[$") || host == "localhost"
	switch {
	case !strings.Contains(authority, ":"):
		return at
	case at >= 0 && port == "" && strings.Contains(authority[:at], ":"):
		if path, _, _ = strings.Cut(path, "?"); isHost {
			return at
		}
	case strings.HasPrefix(host, "["), port != "" && strings.IndexByte("${<", port[0]) >= 0:
		return at
	case port != "" && len(port) <= len("65535") && strings.Trim(port, "0123456789") == "":
		first, _, _ := strings.Cut(path, "/")
		first, _, _ = strings.Cut(first, "?")
		isWeb := strings.HasSuffix(before, "http://") || strings.HasSuffix(before, "https://")
		if isHost || at >= 0 || isWeb && strings.IndexByte(first, '@') <= 0 {
			return at
		}
	}
	later := strings.IndexByte(path, '@')
	if later < 0 {
		return at
	}
	segment, _, _ := strings.Cut(path[later:], "/")
	segment, _, _ = strings.Cut(segment, "?")
	return len(authority) + len("/") + later + strings.LastIndexByte(segment, '@')
}

func (s *scanner) takesPassword(option string) bool {
	for _, known := range passwordOptions {
		// sshpass runs another command, whose -p is its own.
		if known.option == option && s.follows(known.after) && !s.follows("ssh") {
			return true
		}
	}
	return false
}

func (s *scanner) follows(word string) bool { return slices.Contains(s.words, word) }

func (s *scanner) skip(from int, set string) int {
	return len(s.text) - len(strings.TrimLeft(s.text[from:], set))
}

// nextWord skips blanks and line continuations.
func (s *scanner) nextWord(from int) int {
	for from = s.skip(from, " \t"); strings.HasPrefix(s.text[from:], "\\\n"); {
		from = s.skip(from+len("\\\n"), " \t")
	}
	return from
}

func (s *scanner) until(from int, set string) int {
	if found := strings.IndexAny(s.text[from:], set); found >= 0 {
		return from + found
	}
	return len(s.text)
}

const minTokenLength = 20

func isToken(word string) bool {
	if len(word) < minTokenLength {
		return false
	}
	return slices.ContainsFunc(tokenPrefixes, func(prefix string) bool {
		rest, found := strings.CutPrefix(word, prefix)
		// Names such as npm_config_registry_url have no digit, capital or long unbroken run.
		return found && (rest != strings.ToLower(rest) || strings.ContainsAny(rest, "0123456789") || !strings.ContainsAny(rest, "-_."))
	})
}

func isSecretName(word string) bool {
	lower := strings.ToLower(word)
	last := strings.LastIndexAny(word, "-_.") + 1
	if hump := strings.LastIndexFunc(word, unicode.IsUpper); hump > last && unicode.IsLower(rune(word[hump-1])) {
		last = hump // As in dbPass.
	}
	if word != "PWD" && isShortName(lower[last:]) {
		return true
	}
	letters := strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, lower)
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(letters, ending) })
}

func isSecretVariable(name string) bool {
	return slices.ContainsFunc(secretVariableParts, func(part string) bool { return strings.Contains(name, part) }) &&
		!slices.ContainsFunc(pointerEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func isShortName(word string) bool { return slices.Contains(secretLastParts, word) }

func wordEnd(text string, at int) int {
	for ; at < len(text); at++ {
		c := text[at]
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && !isDigit(c) && c != '_' && c != '-' && c != '.' {
			break
		}
	}
	return at
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isQuote(c byte) bool { return c == '"' || c == '\'' }
