package actions

import "testing"

func TestNeedsNetwork(t *testing.T) {
	for target, want := range map[string]bool{
		"12": true, " #12": true, "!12 -- api": true, `"12"`: true, "https://forge.example/shop/pull/12": true,
		"": false, "main..topic": false, "12-fix": false, "staged -- 12": false,
	} {
		if got := NeedsNetwork("git.change", map[string]any{"target": target}); got != want {
			t.Errorf("for the target %q it is %v", target, got)
		}
	}
}
