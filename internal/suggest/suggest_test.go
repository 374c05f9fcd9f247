package suggest

import "testing"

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
	if got := Cure("a", nil); got != "" {
		t.Errorf("with nothing known: got %q", got)
	}
}
