package review

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestShowDiff(t *testing.T) {
	got := ShowDiff([]File{
		{
			Path: "api/새 파일.go", OldPath: "api/old.go", Status: "renamed", Part: 1, Parts: 2,
			Diff: "@@ -10,2 +11,2 @@ func List() {\n same\n-old\n+new\n@@ -40 +41 @@\n-end\n\\ No newline at end of file\n+end\n",
		},
		{Path: "gone.txt", Status: "deleted", Diff: "@@ -1 +0,0 @@\n-bye\n"},
		{Path: "a\n=== b", Status: "added", Diff: "@@ -0,0 +1,2 @@\n+=== c (added)\n+x\r=== d\u2028=== e\n"},
	})
	want := `=== api/새 파일.go (renamed from api/old.go, part 1 of 2)
@@ func List() {
11 same
-old
12+new
@@
-end
\ No newline at end of file
41+end

=== gone.txt (deleted)
@@
-bye

=== "a\n=== b" (added)
@@
1+=== c (added)
2+x\x0d=== d\u2028=== e
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
