package forge

import "testing"

func TestWontFix(t *testing.T) {
	for body, want := range map[string]bool{
		"won't fix": true, "WONTFIX": true, "**Won’t fix** - by design": true, "Intended. We will not fix this.": true,
		"Thanks!\r\nWon't fix because it is cold": true, "3fa4c2d1: won't fix": true, "won't fix 3fa4c2d1 0a1b2c3d": true,

		"This won't fix the race": false, "Tried it, won't fix the race": false, "Won't fix?": false, "I don't agree with won't fix": false,
		"> won't fix\nWhy not?": false, "```\nwon't fix\n```": false, "<!--\nwon't fix\n-->": false,
	} {
		if got := wontFix(withoutIDs(ownWords(comment{body: body}))); got != want {
			t.Errorf("%q dismisses: %t", body, got)
		}
	}
}
