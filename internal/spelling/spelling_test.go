package spelling

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"scope", "clients", "no-force-push"}
	for word, want := range map[string]string{"cleints": "clients", "SCOPES": "scope", "no-forcepsh": "no-force-push"} {
		if got, slip := Nearest(word, known); got != want || !slip {
			t.Errorf("%s: got %s, %v", word, got, slip)
		}
	}
	if got, slip := Nearest("telemetry", known); got == "" || slip {
		t.Errorf("a far word: got %q, %v", got, slip)
	}
	if got, slip := Nearest("x", nil); got != "" || slip {
		t.Errorf("no names: got %q, %v", got, slip)
	}
}
