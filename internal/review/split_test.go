package review

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"skillrun/internal/review/hunk"
)

func TestSplitFileCutsAtHunksFirst(t *testing.T) {
	long := strings.Repeat("x", 390)
	first := "@@ -1,1 +1,1 @@ func a\n-" + long + "\n+" + long + "\n"
	second := "@@ -9,0 +10,4 @@ func b\n" + strings.Repeat("+"+long+"\n", 4) + "\\ No newline at end of file\n"
	got := splitFile(File{Path: "f", Diff: first + second}, 1400)
	want := []File{
		{Path: "f", Part: 1, Parts: 3, Added: 1, Removed: 1, Diff: first},
		{Path: "f", Part: 2, Parts: 3, Added: 2, Diff: "@@ -9,0 +10,2 @@ func b\n+" + long + "\n+" + long + "\n"},
		{Path: "f", Part: 3, Parts: 3, Added: 2, Diff: "@@ -9,0 +12,2 @@\n+" + long + "\n+" + long + "\n\\ No newline at end of file\n"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSplitFileLosesNothing(t *testing.T) {
	type place struct {
		Mark     byte
		Old, New int
	}
	rapid.Check(t, func(t *rapid.T) {
		var diff strings.Builder
		want := map[place]string{}
		at := place{Old: 1, New: 1}
		for range rapid.IntRange(1, 4).Draw(t, "hunks") {
			var lines []hunk.Line
			for _, mark := range []byte(rapid.StringMatching(`[ +-]{1,30}`).Draw(t, "marks")) {
				text := strings.Repeat(rapid.SampledFrom([]string{"x", "漢", "@@ -1 +1 @@"}).Draw(t, "text"), rapid.IntRange(0, 300).Draw(t, "times"))
				at.Mark = mark
				want[at], lines = text, append(lines, hunk.Line{Mark: mark, Text: text, Old: at.Old, New: at.New})
				if mark != '+' {
					at.Old++
				}
				if mark != '-' {
					at.New++
				}
			}
			diff.WriteString(hunk.Format("", lines))
			at.Old, at.New = at.Old+7, at.New+7
		}

		budget := rapid.IntRange(600, 4000).Draw(t, "budget")
		got := map[place]string{}
		for _, part := range splitFile(File{Diff: diff.String()}, budget) {
			if diffWeight(part.Diff) > budget || !utf8.ValidString(part.Diff) {
				t.Fatalf("part %d is too large or cuts a character:\n%s", part.Part, part.Diff)
			}
			for l := range hunk.Lines(part.Diff) {
				if l.OnOldSide() || l.OnNewSide() {
					got[place{l.Mark, l.Old, l.New}] += l.Text
				}
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}
