package shell

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/state"
	"ssg/internal/locate"
)

func testEnv(dialect Dialect) Env {
	return Env{Layout: paths.NewLayout("linux", "/home/dev/shop", locate.Dirs{Home: "/home/dev", Temp: "/tmp"}), Dir: "/home/dev/shop", Dialect: dialect}
}

func TestCommandsKeepTheirOwnText(t *testing.T) {
	facts, err := Analyze(`A=1 sudo -u root timeout 5 git commit -m "a  $HOME" >log && bash -c 'l\s -l'`, testEnv(POSIX))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, fact := range facts {
		if fact.Effect == "" {
			got = append(got, fmt.Sprintf("%s: %s", fact.Program, fact.Command))
		}
	}
	want := []string{
		`sudo: sudo -u root timeout 5 git commit -m "a  $HOME"`,
		`timeout: timeout 5 git commit -m "a  $HOME"`,
		`git: git commit -m "a  $HOME"`,
		`bash: bash -c 'l\s -l'`,
		`ls: l\s -l`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if args := facts[3].Args; !slices.Equal(args, []string{"commit", "-m", "a  /home/dev"}) {
		t.Errorf("git's arguments are %q", args)
	}
}

func TestFiles(t *testing.T) {
	for line, want := range map[string]string{
		"cd /a && cat b <c >>d 2>&1 2>/dev/null": "read /a/c, append /a/d, read /a/b",
		"rm -r /a; rm -- /-r":                    "delete-tree /a, delete /a, delete /-r",
		"mv /a /b/":                              "move /a, read /a, overwrite /b/a",
		"rm $X/a /b/$X":                          "delete ${?}/a unknown, delete /b/${?}",
		"ssh h 'rm a /tmp/b'":                    "delete /home/remote/a home, delete /tmp/b temp",
		"D=/a; (D=/b); true || D=/c; rm $D":      "delete /c, delete /a",
		"for f in /{a,b}.x; do rm ${f%.*}; done": "delete /a, delete /b",
		"echo /a; ls /a; grep /a; wc /a":         "",
	} {
		facts, err := Analyze(line, testEnv(POSIX))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, fact := range facts {
			if fact.Path != "" {
				got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s", fact.Effect, path.Clean(fact.Path), fact.Place)))
			}
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestNothingIsLostFarIntoAScript(t *testing.T) {
	for name, script := range map[string]string{
		"calls": "def wipe(d): shutil.rmtree(d)\n" + strings.Repeat("wipe('build')\n", 500) + "wipe('/etc/x')",
		"items": "for d in [" + strings.Repeat("'build', ", 500) + "'/etc']: shutil.rmtree(d + '/x')",
	} {
		facts, err := Analyze("python3 - <<'EOF'\n"+script+"\nEOF", testEnv(POSIX))
		if err != nil || !slices.ContainsFunc(facts, func(fact Fact) bool { return fact.Path == "/etc/x" }) {
			t.Errorf("%s: the last path is not reported: %v", name, err)
		}
	}
}

func TestPastABoundIsAnError(t *testing.T) {
	doubling := "f0() { :; }; "
	for i := range 20 {
		doubling += fmt.Sprintf("f%d() { f%d; f%d; }; ", i+1, i, i)
	}
	for name, c := range map[string]struct {
		line string
		want error
	}{
		"substitutions": {strings.Repeat("$(", 1_000_000), state.ErrTooDeep},
		"subshells":     {strings.Repeat("( ", 200) + "ls" + strings.Repeat(" )", 200), state.ErrTooDeep},
		"arithmetic":    {"echo $((" + strings.Repeat("1+", 10_000) + "1))", state.ErrTooDeep},
		"wrappers":      {strings.Repeat("sudo ", 200) + "ls", state.ErrTooDeep},
		"eval":          {`X='eval "$X"'; eval "$X"`, state.ErrTooDeep},
		"braces":        {"echo " + strings.Repeat("{a,b}", 40), state.ErrTooMuch},
		"many braces":   {"rm -rf " + strings.Repeat("{,", 200) + "/etc" + strings.Repeat("}", 200), state.ErrTooMuch},
		"variables":     {"a=xx;" + strings.Repeat("a=$a$a;", 60), state.ErrTooMuch},
		"functions":     {doubling + "f20", state.ErrTooMuch},
	} {
		if _, err := Analyze(c.line, testEnv(POSIX)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	if _, err := Analyze(strings.Repeat("x", MaxLength+1), testEnv(POSIX)); err == nil {
		t.Error("a line past MaxLength passed")
	}
}

// longLines are harmless lines made of n pieces.
func longLines(n int) map[string]string {
	repeat := func(piece string) string { return strings.Repeat(piece, n) }
	return map[string]string{
		"heredoc":   "cat > a <<EOF\n" + repeat("some $text with {braces} and 'quotes'\n") + "EOF",
		"script":    repeat("X=1; echo \"$X\" >> log; cp a b\n"),
		"variable":  strings.Repeat("export PATH=\"$PATH:/opt/some/longer/directory/name/bin\"\n", n/10),
		"prepend":   strings.Repeat("PATH=/opt/some/longer/directory/name/bin:$PATH; ", n/10),
		"plus":      strings.Repeat("BODY+='one more line of a report that is being put together'; ", n/10),
		"array":     strings.Repeat(`A=("${A[@]}" src/some/longer/directory/name/file.go); `, n/10),
		"log":       strings.Repeat("echo 'one more line of a report that is being put together' >> log; tail -1 log; grep x log; ", n/10),
		"tee":       repeat("echo 'one more line of a report' | tee -a log; "),
		"list":      "python3 - <<'EOF'\na = []\ns = ''\n" + strings.Repeat("a = a + ['one more line']; a.append('x'); s = s + 'one more line of a report'; s += 'b'\n", n/10) + "EOF",
		"and":       repeat("X=1 && echo a && ") + "true",
		"pipes":     repeat("cat | ") + "cat",
		"branches":  "if a; then b; " + repeat("elif a; then echo b; ") + "fi",
		"arguments": "rm " + repeat("file.o "),
		"loop":      "for f in " + repeat("a ") + "; do cat $f; done",
		"json":      "curl -d '" + repeat(`{"a":1},`) + "' localhost",
		"python":    "python3 - <<'EOF'\n" + repeat("x = f(a, ['b']) + 'c'\n") + "EOF",
		"helper":    "python3 - <<'EOF'\ndef check(a):\n  print(a, open(a).read())\n" + repeat("check('a')\n") + "EOF",
		"sql":       "psql <<'EOF'\n" + repeat("insert into t values ('a');\n") + "EOF",
		"broken":    ") " + repeat("echo a # b\n"),
		"comments":  "ls\n" + repeat("# a\n"),
	}
}

func TestLongHarmlessLinesPass(t *testing.T) {
	for name, line := range longLines(10_000) {
		if _, err := Analyze(line, testEnv(POSIX)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// BenchmarkGrowth shows whether ten times the line costs more than ten times the time and memory.
func BenchmarkGrowth(b *testing.B) {
	for name := range longLines(0) {
		for _, n := range []int{1000, 10_000} {
			line := longLines(n)[name]
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Analyze(line, testEnv(POSIX)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestAGrownVariableIsStillKnown(t *testing.T) {
	line := strings.Repeat(`A="$A build/some/longer/directory/name/file.o"; `, 1000) + `A="$A /etc/x"; rm $A`
	if facts, err := Analyze(line, testEnv(POSIX)); err != nil || facts[len(facts)-1].Path != "/etc/x" {
		t.Errorf("the last path is not reported: %v", err)
	}
}
