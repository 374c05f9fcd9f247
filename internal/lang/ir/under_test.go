package ir

import "testing"

func TestAPathReachesWhatIsUnderIt(t *testing.T) {
	for _, c := range []struct {
		path, step string
		want       bool
	}{
		{"reviews[1]", "reviews", true},
		{"reviews[1].found", "reviews[1]", true},
		{"reviews[10]", "reviews[1]", false},
		{"fix#2.test", "fix", true},
		{"fix#12", "fix#1", false},
		{"work/1.explore", "work", true},
		{"work/12.explore", "work/1", false},
		{"reviews", "review", false},
		{"reviews", "", false},
	} {
		if got := Under(c.path, c.step); got != c.want {
			t.Errorf("Under(%q, %q) = %v", c.path, c.step, got)
		}
	}
}
