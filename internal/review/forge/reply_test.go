package forge

import (
	"strings"
	"testing"
)

func TestWontFix(t *testing.T) {
	for body, want := range map[string]bool{
		"won't fix": true, "WONTFIX": true, "**Won’t fix** - by design": true, "Intended. We will not fix this.": true,
		"Thanks!\r\nWon't fix because it is cold": true, "3fa4c2d1: won't fix": true, "won't fix 3fa4c2d1 0a1b2c3d": true,
		"Won't fix this.": true, "By design, won't fix": true, "True, I won't fix it": true, ">>>\nA quote\n>>>\nwon't fix": true,

		"This won't fix the race": false, "Tried it, won't fix the race": false, "Won't fix?": false, "I don't agree with won't fix": false,
		"> won't fix\nWhy not?": false, "```\nwon't fix\n```": false, "<!--\nwon't fix\n-->": false,
		"I won't fix this yet, but soon": false, "A lock, as you suggest, won't fix it.": false, "~~Intended. Won't fix.~~ You are right.": false,
		">>>\nwon't fix\n>>>\nWhy not?": false, "<blockquote>\nwon't fix\n</blockquote>": false, "~~~\nwon't fix\n~~~": false,
	} {
		if got := wontFix(ownWords(comment{body: body})); got != want {
			t.Errorf("%q dismisses: %t", body, got)
		}
	}
}

func TestDismissedIDs(t *testing.T) {
	long := strings.NewReplacer("A", "aaaaaaaa", "B", "bbbbbbbb", "C", "cccccccc")
	for words, want := range map[string]string{
		"A is by design, won't fix": "A", "won't fix `A`, `B` and `C`": "A B C", "A, B: won't fix": "A B",
		"Won't fix A. But B is real.": "A", "A: won't fix, B: fixed": "A", "A: won't fix\nB: tomorrow\nC: we won't fix it": "A C",
		"won't fix A\nB won't fix the race": "A", "won't fix\n```\nA\n```": "", "A is real": "",
	} {
		if got := strings.Join(dismissedIDs(long.Replace(words)), " "); got != long.Replace(want) {
			t.Errorf("%q dismisses %q", words, got)
		}
	}
}
