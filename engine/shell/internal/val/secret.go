package val

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// A secret is Unknown with a tag after it: a private-use character that numbers it among those of the line.
const (
	MaxSecrets   = 4096
	firstTag     = 0x100000
	secretPrefix = Unknown + "\xF4\x80" // With what the first MaxSecrets tags start with in UTF-8.
)

// Secret returns the value that stands for the line's nth secret.
func Secret(n int) string { return Unknown + string(rune(firstTag+n)) }

func HasSecret(value string) bool { return strings.Contains(value, secretPrefix) }

// Secrets yields the number of each secret in a value.
func Secrets(value string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := strings.Index(value, secretPrefix); at >= 0; at = strings.Index(value, secretPrefix) {
			value = value[at+len(Unknown):]
			if tag, _ := utf8.DecodeRuneInString(value); tag >= firstTag && !yield(int(tag-firstTag)) {
				return
			}
		}
	}
}

// KeepSecrets turns the secrets that keep does not pick into plain unknown text. A nil keep picks none.
func KeepSecrets(value string, keep func(n int) bool) string {
	if !HasSecret(value) {
		return value
	}
	return strings.Map(func(r rune) rune {
		if r >= firstTag && (keep == nil || !keep(int(r-firstTag))) {
			return -1
		}
		return r
	}, value)
}

// SecretsOf returns just the secrets of a value, each once.
func SecretsOf(value string) string {
	if !HasSecret(value) {
		return ""
	}
	var secrets strings.Builder
	for _, n := range slices.Compact(slices.Sorted(Secrets(value))) {
		secrets.WriteString(Secret(n))
	}
	return secrets.String()
}

// IsTellingName reports whether the name of an environment variable says that it holds a secret. Its last word
// decides, so KEY_FILE and MAX_TOKENS do not.
func IsTellingName(name string) bool {
	const (
		endings     = "TOKEN SECRET SECRETS PASSWORD PASSWD PASSPHRASE APIKEY ACCESSKEY SECRETKEY PRIVATEKEY"
		lastWords   = "KEY PASS PWD PW PAT AUTH CREDENTIAL CREDENTIALS CREDS DSN JWT"
		harmless    = "PUBLIC PUB PUBLISHABLE ANON SITE CACHE SORT PRIMARY FOREIGN PARTITION IDEMPOTENCY PROJECT ISSUE TICKET OBJECT GPG PAGE NEXT EOS BOS PAD APPLICATION MAX MIN NUM USE HAS IS SKIP ENABLE DISABLE REQUIRE NO ALLOW"
		connections = "DATABASE DB POSTGRES POSTGRESQL PG MYSQL MONGO MONGODB REDIS AMQP WEBHOOK CONNECTION"
	)
	upper := strings.ToUpper(name)
	words := strings.Split(strings.TrimRight(upper, "_0123456789"), "_")
	for len(words) > 1 && Among(words[len(words)-1], "BASE BASE64 B VALUE JSON PROD PRODUCTION STAGING DEV LIVE TEST") {
		words = words[:len(words)-1]
	}
	last, before := words[len(words)-1], words[:len(words)-1]
	switch {
	case len(before) == 0 && (name != upper || Among(last, "PWD PASS PAT AUTH")): // A script's own $key, or its count of passes.
		return false
	case slices.ContainsFunc(before, func(word string) bool { return Among(word, harmless) }):
		return Among(last, "SECRET PASSWORD PASSPHRASE") || slices.Contains(before, "SECRET") || slices.Contains(before, "PRIVATE")
	case Among(last, "URL URI STRING"):
		return len(before) > 0 && Among(before[len(before)-1], connections)
	}
	return Among(last, lastWords) || slices.ContainsFunc(strings.Fields(endings), func(ending string) bool { return strings.HasSuffix(last, ending) })
}
