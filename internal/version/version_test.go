package version

import "testing"

func TestVersionsCompareByNumber(t *testing.T) {
	for _, c := range []struct {
		release, minimum string
		want             bool
	}{
		{"1.10.0", "1.9", true},
		{"1.9.9", "1.10", false},
		{"1.2.0", "v1.2", true},
		{"1.2.3-4-gabcdef-dirty", "1.2.3", true},
		{"1.2.3-4-gabcdef", "1.2.4", false},
		{"0.0.0-gabcdef", "0.0.0", true},
		{"dev", "0", true},
		{"dev", "0.1", false},
	} {
		if got := AtLeast(c.release, c.minimum); got != c.want {
			t.Errorf("AtLeast(%q, %q) = %v", c.release, c.minimum, got)
		}
	}
}
