package review

import (
	"fmt"
	"strings"
	"testing"
)

func modified(paths ...string) (files []File) {
	for _, path := range paths {
		files = append(files, File{Path: path, Status: "modified"})
	}
	return files
}

func TestOtherFiles(t *testing.T) {
	change := Change{
		Files:   append(modified("a/x\n.go", "go.mod", "m/k.go", "m/n/a/deep.go", "m/n/own.go"), File{Path: "m/n/z.go", OldPath: "z.go", Status: "renamed"}),
		Skipped: []Skipped{{Path: "go.sum", Reason: "lock file"}},
	}
	want := `m/n/z.go (renamed from z.go)
m/n/a/deep.go (modified)
m/k.go (modified)
go.mod (modified)
go.sum (not reviewed)
"a/x\n.go" (modified)`
	if got := OtherFiles(modified("m/n/own.go"), change); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	change.Files[1].Diff, change.Files[1].Added, change.Skipped[0].Reason = "@@ -0,0 +1 @@\n+x\n", 1, "binary file"
	if got := OtherFiles(modified("m/n/own.go"), change); got != want {
		t.Errorf("new content changed the list to\n%s", got)
	}
	if got := OtherFiles(change.Files, Change{Files: change.Files}); got != "(none)" {
		t.Errorf("with no other files, got %q", got)
	}
}

func TestOtherFilesAreBounded(t *testing.T) {
	var change Change
	for i := range 3000 {
		change.Files = append(change.Files, modified(fmt.Sprintf("pkg%03d/file%02d.go", i/20, i%20))...)
	}
	got := OtherFiles(change.Files[2990:], change)
	if len(got) > othersBudget+20 || !strings.HasPrefix(got, "pkg149/file00.go") || !strings.HasSuffix(got, "\nand more") {
		t.Errorf("got %d bytes:\n%s", len(got), got)
	}
	own := change.Files[2990:]
	change.Files = append(modified("pkg100/new.go"), change.Files...)
	if again := OtherFiles(own, change); again != got {
		t.Errorf("a file that joins the change far away alters the list, and with it a cached request:\n%s", again)
	}
}
