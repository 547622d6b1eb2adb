package rules

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func drawPattern(t *rapid.T, depth int) string {
	var out strings.Builder
	for range rapid.IntRange(1, 3).Draw(t, "length") {
		if depth < 3 && rapid.IntRange(0, 2).Draw(t, "group") == 0 {
			group := rapid.SampledFrom([]string{"(?=%s)", "(?!%s)", "(?<=%s)", "(?<!%s)", "(%s)", "(?:%s|b)", "(?:a%s)*", "(?:%s){2}"}).Draw(t, "kind")
			fmt.Fprintf(&out, group, drawPattern(t, depth+1))
			continue
		}
		out.WriteString(rapid.SampledFrom([]string{
			"a", "b", "ab", "é", ".", ".*", ".+?", "a?", "b{1,2}", `\s`, `\S+`, `[\s\S]*`, `[^\sa]`, `[^]`, `\w`, `\b`, `\B`, "^", "$", `\.`, `[.(]`, `\u00e9`,
		}).Draw(t, "atom"))
	}
	return out.String()
}

func TestLookaroundFindsWhatBacktrackingDoes(t *testing.T) {
	texts := pieces("a", "b", "A", "ab", "é", " ", "\u00a0", "\n", "\r", ".", "(")
	rapid.Check(t, func(t *rapid.T) {
		some := rapid.SliceOfN(texts, repeat, repeat).Draw(t, "texts")
		for range repeat {
			source := rapid.SampledFrom([]string{"", "", "(?i)", "(?s)", "(?m)"}).Draw(t, "flags") + drawPattern(t, 0) + "(?!x)"
			p := newPattern(source)
			reference, err := compileBacktracking(source)
			if err != nil || p.compile() != nil || p.backtracking != nil {
				t.Fatalf("%s: %v, %v, or it backtracks", source, err, p.err)
			}
			for _, text := range some {
				want, _ := reference.MatchString(text)
				if got, err := p.finds(&subject{text: text}, false); got != want || err != nil {
					t.Fatalf("%s on %q: got %v, %v", source, text, got, err)
				}
			}
		}
	})
}

// Each of these takes a backtracking engine minutes or more on the long line.
var slowToBacktrack = []string{
	`(?=.*password).*secret.*leak`, `.*.*token(?!_id)`, `(\w+\s*)+=(?!=)`, `(?s)(?<=begin.*)end(?!.*begin)`, `[\s\S]*eval\((?![\s\S]*safe)`,
}

func longLine(size int) string {
	return "end leak token_id password secret eval(safe) == begin " + strings.Repeat("some ordinary words ", size/20)
}

func TestLookaroundAnswersOnALargeWrite(t *testing.T) {
	text := longLine(100_000)
	for _, source := range slowToBacktrack {
		for tail, want := range map[string]bool{"": false, "token = eval(password secret leak end": true} {
			for _, byLine := range []bool{false, true} {
				if got, err := newPattern(source).finds(&subject{text: text + tail}, byLine); got != want || err != nil {
					t.Errorf("%s before %q: got %v, %v", source, tail, got, err)
				}
			}
		}
	}
}

func BenchmarkLookaround(b *testing.B) {
	for _, size := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			text, p := longLine(size), newPattern(slowToBacktrack[0])
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if found, err := p.finds(&subject{text: text}, false); found || err != nil {
					b.Fatal(found, err)
				}
			}
		})
	}
}
