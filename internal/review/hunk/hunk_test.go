package hunk

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAHunkIsReadAndWrittenBack(t *testing.T) {
	for diff, want := range map[string][]Line{
		"@@ -4,2 +7,2 @@ func f() {\n a\n-b\n+c\n": {{Header, " func f() {", 4, 7}, {' ', "a", 4, 7}, {'-', "b", 5, 8}, {'+', "c", 6, 8}},
		"@@ -0,0 +1,1 @@\n+a\n\\ No newline\n":     {{Header, "", 1, 1}, {'+', "a", 1, 1}, {Note, " No newline", 1, 2}},
		"@@ -3,1 +2,0 @@\n-@@ -9 +9 @@\n":          {{Header, "", 3, 3}, {'-', "@@ -9 +9 @@", 3, 3}},
	} {
		if d := cmp.Diff(want, slices.Collect(Lines(diff))); d != "" {
			t.Errorf("%q (-want +got):\n%s", diff, d)
		}
		if got := Format(want[0].Text, want[1:]); got != diff {
			t.Errorf("%q is written as %q", diff, got)
		}
	}
}
