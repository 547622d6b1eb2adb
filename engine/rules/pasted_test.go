package rules

import (
	"strings"
	"testing"
)

func TestGlobsMeanWhatWasMeant(t *testing.T) {
	for _, c := range []struct {
		glob, file string
		want       bool
	}{
		{"./secret/*", "secret/a.txt", true},
		{"./secret/*", "lib/secret/a.txt", false},
		{"./key", "key", true},
		{"./key", "lib/key", false},
		{"./**", "../other/a", false},
		{"prod/", "prod", true},
		{"prod/", "prod/eu/db.yaml", true},
		{"prod/", "infra/prod/db.yaml", true},
		{"prod/", "production/db.yaml", false},
		{"prod/", "src/a.go", false}, // Although the project lies under /srv/prod.
		{"./prod/", "prod/a", true},
		{"./prod/", "infra/prod/a", false},
		{"infra/*/", "infra/eu/a", true},
		{"/srv/prod/", "a", true},
		{"/", "a", false},
		{"**/", "a/b", false},
	} {
		action := Action{Paths: []string{"/srv/prod/shop/" + c.file, "~/prod/shop/" + c.file, c.file}}
		if got, err := new(Matcher).Matches(ruleIf(t, "path GLOB "+Quote(c.glob)), &action); got != c.want || err != nil {
			t.Errorf("%s on %s: got %v, %v", c.glob, c.file, got, err)
		}
	}
}

func TestLintNamesAValueThatCannotMatchAsMeant(t *testing.T) {
	for condition, want := range map[string]string{
		"command CONTAINS \"rm\u00a0-rf\"":     "no-break space (U+00A0)",
		"command REGEX \"rm\u202f-rf\"":        "no-break space",
		"content CONTAINS \"DROP\u00a0TABLE\"": "no-break space",
		"path GLOB \"secret\u200b/*\"":         "invisible character (U+200B)",
		"content CONTAINS \"\u200b\"":          "",
		"content REGEX \"[\u200b\u00a0]\"":     "",
		"content CONTAINS \"hi 👩\u200d💻\"":     "",
		"path\u00a0GLOB\u200b \"a\"":           "",
		`path GLOB “a”`:                        "found the curly quote",
		`command CONTAINS "-m ‘wip’"`:          "curly quote",
		`path GLOB "“prod/**”"`:                "curly quote",
		`path GLOB "Jo’s files/**"`:            "",
		`content CONTAINS "it’s – fine"`:       "",
		`args WORD "–force"`:                   "typographic dash",
		`path GLOB " prod/**"`:                 "starts or ends with a space",
		`path CONTAINS "prod/ "`:               "starts or ends with a space",
		`program EQUALS "rm "`:                 "starts or ends with a space",
		`command EQUALS "make deploy "`:        "starts or ends with a space",
		`command STARTS_WITH "make "`:          "",
		`args CONTAINS " -f "`:                 "",
		`path GLOB "*.{js, ts}"`:               "space around an alternative",
		`path GLOB "{My Files,b}/*"`:           "",
		`path GLOB "secret\keys\*"`:            "forward slashes",
		`path GLOB "secret\*"`:                 "forward slashes",
		`path STARTS_WITH "C:\Users"`:          "forward slashes",
		`path GLOB "app/\[id\]/*"`:             "",
		`path GLOB "./prod/"`:                  "",
		`path GLOB "~/"`:                       "last slash",
		`path GLOB "{prod/,stage/}"`:           "not in its alternatives",
		`path GLOB "a//b"`:                     "one slash",
		`path GLOB "$HOME/.ssh/*"`:             "not expanded",
		`path STARTS_WITH "./secret"`:          "starts with ./",
		`path REGEX "^\./secret"`:              "starts with ./",
		`path EQUALS "prod/"`:                  "last slash",
		`path ENDS_WITH "*.pem"`:               "use GLOB",
		`path EQUALS "/"`:                      "",
		`path STARTS_WITH "prod/"`:             "",
		`path EQUALS "https://a.test/"`:        "",
		`program EQUALS "/bin/rm"`:             "base name",
	} {
		_, problems := Check("t", []byte("rule r { DENY any IF "+condition+" }"), Vocabulary{})
		if len(problems) != min(len(want), 1) || !strings.Contains(problems.Error(), want) {
			t.Errorf("%s: got %q, want %q", condition, problems.Error(), want)
		}
	}
}
