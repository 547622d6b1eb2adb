package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ssg/fixtures/manyrules"
)

func pointers(list []Rule) (ordered []*Rule) {
	for i := range list {
		ordered = append(ordered, &list[i])
	}
	return ordered
}

func TestShadowersFindWhatComparingEveryPairDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		one := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "word") }
		test := func() string {
			return one("path", "path", "command") + one(" ", " ", " ", " NOT ") + one(append(operatorNames[:], "EQUALS", "EQUALS")...) + " " +
				Quote(one("a", "ab", "AB", "b/ab", "b/", "./ab", "", "*", "a*", "{a,b}*", "{,a}b", "b/[a]b", "(?i)ab", "a|b", "a(?!b)"))
		}
		var text strings.Builder
		for i := range 40 {
			condition := strings.ReplaceAll(one("IF _", "IF _", "IF _ AND _", "IF _ OR _", "IF _ AND (_ OR _)", "IF _ AND _ OR _"), "_", "§")
			for strings.Contains(condition, "§") {
				condition = strings.Replace(condition, "§", test(), 1)
			}
			if i == 35 {
				condition = ""
			}
			fmt.Fprintf(&text, "rule r%d { %s %s %s }\n", i, one("DENY", "ALLOW", "LOG"), one("any", "any", "write", "edit"), condition)
		}
		list, err := Parse("t", []byte(text.String()))
		if err != nil {
			t.Fatal(err)
		}
		ordered := pointers(list)
		for i, got := range Shadowers(ordered) {
			var want *Rule
			if j := slices.IndexFunc(ordered[:i], func(earlier *Rule) bool { return earlier.Shadows(ordered[i]) }); j >= 0 {
				want = ordered[j]
			}
			if got != want {
				t.Fatalf("r%d: got %v, want %v, in\n%s", i, got, want, &text)
			}
		}
	})
}

// The time for each rule should be the same at both sizes.
func BenchmarkLint(b *testing.B) {
	for _, count := range []int{1500, 15000} {
		var text strings.Builder
		for number := range count / manyrules.PerFile {
			text.WriteString(manyrules.File(number))
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				list, _ := Check("t", []byte(text.String()), Vocabulary{})
				if got := Shadowers(pointers(list)); len(got) != count {
					b.Fatal(len(got))
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/rule")
		})
	}
}
