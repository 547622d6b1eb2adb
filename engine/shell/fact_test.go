package shell

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"ssg/engine/paths"
)

// found returns the first group of each match of a pattern in a file.
func found(t *testing.T, file, pattern string) (groups []string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		groups = append(groups, string(match[1]))
	}
	return groups
}

func TestLintAndTheManualKnowEveryEffectAndPlace(t *testing.T) {
	if declared := found(t, "internal/fact/fact.go", `Effect = "(.*?)"`); !slices.Equal(declared, Effects()) {
		t.Errorf("fact.go declares %q, but Effects lists %q", declared, Effects())
	}
	documented := found(t, "../../docs/reference/analysis.md", "(?m)^\\| `([a-z-]+)` \\|")
	if want := append(Effects(), paths.Places()...); !slices.Equal(documented, want) {
		t.Errorf("the manual lists %q, want %q", documented, want)
	}
}
