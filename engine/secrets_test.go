package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ssg/engine/rules"
	"ssg/fixtures/stored"
	"ssg/internal/locate"
)

// projectWith returns a way to run calls in a project with the given files.
func projectWith(t testing.TB, files map[string]string) func(Call) Decision {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		name = filepath.Join(root, "home", "shop", name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	evaluator := new(Evaluator)
	return func(call Call) Decision {
		call.Dirs = locate.Dirs{Home: filepath.Join(root, "home"), Temp: filepath.Join(root, "tmp")}
		call.Dir = filepath.Join(call.Dirs.Home, "shop")
		call.Project = call.Dir
		return evaluator.Evaluate(call)
	}
}

func secretFiles() map[string]string {
	return map[string]string{
		".gitignore":            ".env\n/private/\n",
		".env":                  "API_KEY=made-up\nMAILER=k3J9x-made-up\nPORT=3000\nHOST=db.example.com\n",
		".env.example":          "API_KEY=\nONLY_EXAMPLE=\n",
		"src/app.js":            "const total = process.env.API_KEY\n",
		"apps/web/.env.local":   "SESSION=made-up\n",
		"config/secrets.yml":    "stripe: made-up\n",
		"private/secrets.json":  `{"vault": "made-up"}`,
		"node_modules/a/.env":   "VENDORED=1\n",
		"certs/binary/data.key": "binary\x00",
	}
}

func TestSecretsOnDisk(t *testing.T) {
	decide := projectWith(t, secretFiles())
	for want, commands := range map[bool][]string{
		true: {
			"grep -rn API_KEY .", "grep -r API_KEY", "grep -Ri api_key . | head", `grep -r 'nothing\|SESSION' apps`, "grep -rE -e x1 -e 'SES+ION' apps/",
			"grep -rF made-up --exclude-dir=config .", "grep -rv zzz apps", "grep -r stripe *", "cd src && grep -r API_KEY ..", "grep -r API_KEY . | grep -v node_modules",
			"rg stripe", "rg -S STRIPE -i", "rg --hidden SESSION", "rg -uu API_KEY", "rg --no-ignore vault", "rg vault private", "rg -t yaml stripe", "rg stripe -g '!*.js'",
			"ag stripe", "git grep --no-index API_KEY", "grep -ro 'API_KEY=.*' .",
			"find . -type f | xargs grep API_KEY", "find . -type f -exec grep -H API_KEY {} + | head", "find apps -print0 | xargs -0 grep SESSION",
			"cut -d= -f2 .env | cut -d= -f1", "cut -d= -f1 --complement .env", "cut -d= -f1 config/secrets.yml", "sed 's/API_KEY=.*/API_KEY=***/' .env",
			"awk -F= '{print $1; print}' .env", "grep -o '[A-Z_]*=.*' .env", "sed -e p -e 's/=.*//' .env", "cat .env | tee /dev/stderr | cut -d= -f1",
			"source .env; echo $MAILER", "export $(xargs < .env); printenv MAILER",
		},
		false: {
			"grep -rn total .", "grep -r api_key .", "grep -rn API_KEY src", "grep -rl API_KEY .", "grep -rc API_KEY .", "grep -rq API_KEY .", "grep API_KEY .",
			"grep -r API_KEY --include='*.js' .", "grep -r API_KEY --exclude='.env*' .", "grep -r SESSION --exclude-dir=apps .", "grep -r 'x|SESSION' .", "grep -rw API .",
			"grep -r API_KEY . | wc -l", "grep -r API_KEY . | grep -v '.env'", "grep -r API_KEY . | grep src/", "grep -r API_KEY . | cut -d: -f1", "grep -r API_KEY . > /tmp/found",
			"grep -roh 'API_[A-Z]*' .", "grep -r ONLY_EXAMPLE .", "grep -r VENDORED .", "grep -r binary .", `grep -r "$WORD" .`, "grep -rP '(?<=a)b' .",
			"rg API_KEY", "rg SESSION", "rg --hidden API_KEY", "rg vault", "rg -t js stripe", "rg stripe -g '!config'", "rg --max-depth 1 stripe", "git log | rg stripe",
			"find . -type f | xargs grep total", "find . -type f -not -name '.env*' | xargs grep API_KEY", "find . -type f | xargs grep -l API_KEY", "fd | xargs grep API_KEY",
			"cut -d= -f1 .env", "grep -v '^#' .env | cut -d= -f1 | sort", "sed 's/=.*/=***/' .env", "awk -F= '{print $1}' .env", "grep -oE '^[A-Z_]+=' .env",
			"grep API_KEY .env >/dev/null && echo set",
			"git grep API_KEY", "git grep --untracked API_KEY",
			"source .env; echo $PORT $HOST $OTHER", "echo $MAILER",
		},
	} {
		for _, command := range commands {
			if got := decide(shellCall(command)); stopped(got) != want {
				t.Errorf("%s: got %s by %q on %q", command, got.Verdict, got.RuleID, got.Matched)
			}
		}
	}
}

func TestASearchIsBoundedByItsWork(t *testing.T) {
	files := map[string]string{"near/.env": "NEAR=made-up\n", "a/b/c/.env": "FAR=made-up\n"}
	for i := range 500 {
		files[fmt.Sprintf("src/%d/a.js", i)] = ""
	}
	decide := projectWith(t, files)
	for command, want := range map[string]bool{"grep -r NEAR .": true, "grep -r FAR .": false, "grep -r FAR a": true} {
		if got := decide(shellCall(command)); stopped(got) != want {
			t.Errorf("%s: got %s", command, got.Verdict)
		}
	}
}

func TestASearchToolReadsTheSecretsThatItMatches(t *testing.T) {
	decide := projectWith(t, secretFiles())
	for _, c := range []struct {
		input       map[string]any
		lists, want bool
	}{
		{input: map[string]any{"command": "SESSION"}, want: true},
		{input: map[string]any{"command": "session", "-i": true, "path": "apps"}, want: true},
		{input: map[string]any{"command": "SESSION"}, lists: true},
		{input: map[string]any{"command": "session"}},
		{input: map[string]any{"command": "SESSION", "path": "src"}},
		{input: map[string]any{"command": "SESSION", "type": "js"}},
		{input: map[string]any{"command": "API_KEY"}}, // Git ignores the file.
	} {
		if got := decide(Call{Tool: "Grep", Target: rules.Search, Input: c.input, Lists: c.lists}); stopped(got) != c.want {
			t.Errorf("%+v: got %s on %q", c, got.Verdict, got.Matched)
		}
	}
}

func TestTheReleasedStarterStillPassesHarmlessSearches(t *testing.T) {
	files := secretFiles()
	files[".sigmashake/rules/security.rules"] = stored.ReleasedStarter
	decide := projectWith(t, files)
	for _, command := range []string{"grep -r API_KEY . | wc -l", "FOUND=$(grep -r API_KEY .)", "dotenv -- npm test", "node --env-file=.env a.js", "env | grep PATH"} {
		if got := decide(shellCall(command)); stopped(got) {
			t.Errorf("%s: stopped by %s", command, got.RuleID)
		}
	}
}

func TestTheReleasedStarterStopsOnlyHarmInScriptsAndMCPTools(t *testing.T) {
	decide := projectWith(t, map[string]string{
		".sigmashake/rules/security.rules": stored.ReleasedStarter, "../old.txt": "the only copy",
	})
	for name, want := range map[string]bool{"~/new.txt": false, "~/old.txt": true} {
		write := Call{Tool: "mcp__files__write", MCPServer: "files", MCPTool: "write", Parts: []Part{{Target: rules.Write, Path: name}}}
		for _, call := range []Call{write, shellCall("echo 'date > " + name + "' > a.sh; sh a.sh")} {
			if got := decide(call); stopped(got) != want {
				t.Errorf("%s to %s: got %s by %q", call.Tool, name, got.Verdict, got.RuleID)
			}
		}
	}
	if got := decide(shellCall("date > ~/new.txt")); !stopped(got) {
		t.Error("the call itself is no longer judged by the old rules")
	}
}

func TestADeniedReadNamesKeysAndNoValues(t *testing.T) {
	var many strings.Builder
	for i := range 100 {
		fmt.Fprintf(&many, "K_%d=hush\n", i)
	}
	for content, want := range map[string]string{
		"A=hush\nB_2=hush # it's hush\n# C=hush\nA=hush":               "are: A, B_2.",
		"\uFEFFexport A=hush\r\n\r\nB = 'hush'\r\nEMPTY_ONE=\r\n":      "are: A, B, EMPTY_ONE.",
		"A=\"hush\nhush=x \\\" \nhush=y\"\nB='x\nhush=1'\nC=`\nhush=`": "are: A, B, C.",
		"A=x\\\r\nhush=1\r\nB=2":                                       "are: A, B.",
		"A=abcd\nhush==\nhush=\n":                                      "are: A.",
		many.String():                                                  "K_39, and 60 more.",
		"A=-----BEGIN KEY-----\nhush=x\n-----END KEY-----\n":           "",
		"A=\"never closed\nhush=1\n":                                   "",
		"A=\"\"\"\nx\"\nhush=1\n\"\"\"\"\n":                            "",
		"hush\n":                                                       "",
	} {
		decide := projectWith(t, map[string]string{".env": content})
		for _, call := range []Call{shellCall("cat .env"), fileCall(rules.Read, ".env")} {
			got := decide(call)
			if got.Verdict != rules.Block || strings.Contains(got.Reason, "hush") || !strings.HasSuffix(got.Reason, want) || strings.Contains(got.Reason, "Its keys") != (want != "") {
				t.Errorf("%q: got %s, %q, want the end %q", content, got.Verdict, got.Reason, want)
			}
		}
	}
}

// BenchmarkSearch compares a search that is followed on disk with one that only lists names.
func BenchmarkSearch(b *testing.B) {
	for _, size := range []int{200, 2000, 30_000} {
		files := secretFiles()
		for i := range size {
			files[fmt.Sprintf("src/%d/%d.js", i/15, i)] = ""
		}
		decide := projectWith(b, files)
		for _, command := range []string{"grep -rl total .", "grep -rn total .", "rg total"} {
			b.Run(fmt.Sprint(size, " files/", command), func(b *testing.B) {
				for b.Loop() {
					decide(shellCall(command))
				}
			})
		}
	}
}
