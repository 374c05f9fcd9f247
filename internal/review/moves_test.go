package review

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/review/hunk"
	"skillrun/internal/sys/git/gittest"
)

// changeOf collects the change between two versions of some files, of which "" is none.
func changeOf(t *testing.T, versions map[string][2]string) Change {
	t.Helper()
	r := gittest.New(t)
	for side := range 2 {
		for path, texts := range versions {
			if texts[side] != "" {
				r.Write(path, texts[side])
			} else if side == 1 {
				r.Remove(path)
			}
		}
		r.Commit("work")
	}
	return mustCollect(t, r, "HEAD")
}

func TestShowDiffMarksReindentedAndMovedCode(t *testing.T) {
	const save = "func save() error {\n\topen()\n\twrite()\n\tif failed {\n\t\trollBack()\n\t\treturn err\n\t}\n\treturn flush()\n}\n"
	change := changeOf(t, map[string][2]string{
		"a.go":    {"package a\n" + save + "var x, y, z int\n", "package a\nvar x, y, z int\n"},
		"b.go":    {"package a\n", "package a\n" + strings.Replace(save, "\t\trollBack()\n\t\treturn err\n", "\t\treturn nil\n", 1)},
		"loop.py": {"for a in b:\n  one()\n  two()\n  three()\n  last()\n", "if c:\n  for a in b:\n    one()\n    two()\n    three()\nlast()\n"},
		"wrap.go": {"func f() {\n\tif a {\n\t\tb()\n\t}\n\tc(1)\n\td()\n}\n", "func f() {\n\tfor {\n\t\tif a {\n\t\t\tb()\n\t\t}\n\t\tc(2)\n\t\td()\n\t}\n}\n"},
	})
	want := `=== a.go (modified)
@@
1 package a
\ code moved from here to line 2 of b.go
2 var x, y, z int

=== b.go (modified)
@@
1 package a
\ "|" lines were only moved from old line 2 of a.go
2|func save() error {
3|	open()
4|	write()
5|	if failed {
-		rollBack()
-		return err
6+		return nil
7|	}
8|	return flush()
9|}

=== loop.py (modified)
@@
1+if c:
\ "|" lines were only re-indented, 2 spaces more
2|  for a in b:
3|    one()
4|    two()
5|    three()
-  last()
6+last()

=== wrap.go (modified)
@@
1 func f() {
2+	for {
\ "|" lines were only re-indented
3|		if a {
4|			b()
5|		}
-	c(1)
6+		c(2)
7|		d()
8+	}
9 }
`
	if diff := cmp.Diff(want, ShowDiff(change.Files)); diff != "" {
		t.Error(diff)
	}
	placed := AnchorFindings([]Finding{{Path: "b.go", Line: 2, Quote: "8|\treturn flush()"}}, change)
	if placed[0].Line != 8 {
		t.Errorf("a quote with its gutter was placed on line %d, not 8", placed[0].Line)
	}
}

// Whatever is moved, shifted and edited, each new line is shown once with its number,
// a line that is new is marked as added, and one that is gone as removed.
func TestShowDiffHidesNoChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	versions := map[string][2]string{}
	for n := range 150 {
		var before []string
		for i := range 60 {
			before = append(before, []string{"}\n", "\n", "  return err\n", fmt.Sprintf("  call(%d)\n", n*100+i)}[min(random.IntN(8), 3)])
		}
		after := slices.Clone(before)
		for edit := range 6 {
			i := random.IntN(len(after) - 12)
			switch block := slices.Clone(after[i : i+1+random.IntN(12)]); random.IntN(4) {
			case 0:
				after = slices.Delete(after, i, i+len(block))
				after = slices.Insert(after, random.IntN(len(after)), block...)
			case 1:
				for j, line := range block {
					after[i+j] = "  " + line
				}
			case 2:
				after[i] = fmt.Sprintf("  fresh(%d)\n", n*100+edit)
			default:
				after = slices.Delete(after, i, i+1)
			}
		}
		versions[fmt.Sprint(n, []string{".py", ".go"}[n%2])] = [2]string{strings.Join(before, ""), strings.Join(after, "")}
	}
	all := ""
	for _, f := range changeOf(t, versions).Files {
		shown, texts := ShowDiff([]File{f}), versions[f.Path]
		all += shown
		for l := range hunk.Lines(f.Diff) {
			count := func(mark string) int { return strings.Count(shown, fmt.Sprint("\n", l.New, mark, l.Text, "\n")) }
			code := strings.TrimSpace(l.Text)
			if l.OnNewSide() && count(" ")+count("+")+count("|") != 1 ||
				l.Added() && !strings.Contains(texts[0], code) && count("+") != 1 ||
				l.Removed() && !strings.Contains(texts[1], code) && !strings.Contains(shown, "\n-"+l.Text+"\n") {
				t.Fatalf("%+v is not shown as it should be in\n%s", l, shown)
			}
		}
	}
	if !strings.Contains(all, "only moved") || !strings.Contains(all, "only re-indented") {
		t.Error("the changes have no moved or no re-indented code")
	}
}
