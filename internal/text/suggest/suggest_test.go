package suggest

import (
	"strings"
	"testing"
)

func TestCure(t *testing.T) {
	known := []string{"warning", "critical", "x"}
	for name, want := range map[string]string{
		"critcal":  `; did you mean "critical"?`,
		"WARNING":  `; did you mean "warning"?`,
		"y":        "; choose from critical, warning, x",
		"anything": "; choose from critical, warning, x",
	} {
		if got := Cure(name, known); got != want {
			t.Errorf("Cure(%q) = %q, want %q", name, got, want)
		}
	}
	many := append(strings.Split("abcdefghijklm", ""), "team-review")
	if got := Cure("review", many); !strings.HasPrefix(got, "; choose from team-review, a, ") {
		t.Errorf("a long list must start with the names that hold the word: got %q", got)
	}
	if got := Cure("a", nil); got != "" {
		t.Errorf("with nothing known: got %q", got)
	}
}
