package review

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"skillrun/internal/review/hunk"
	"skillrun/internal/sys/git"
	"skillrun/internal/sys/git/gittest"
)

// collectEdits commits each file's first text, then its second, and returns the diffs by path.
func collectEdits(t *testing.T, files map[string][2]string) map[string]string {
	t.Helper()
	r := gittest.New(t)
	r.Git("config", "diff.golang.xfuncname", "^never")
	r.Git("config", "diff.context", "0")
	r.Write(".gitattributes", "*.go diff=golang\n")
	for side := range 2 {
		for path, texts := range files {
			r.Write(path, texts[side])
		}
		r.Commit("side")
	}
	diffs := map[string]string{}
	for _, f := range mustCollect(t, r, "HEAD").Files {
		diffs[f.Path] = f.Diff
	}
	return diffs
}

func TestDiffsHoldTheEnclosingFunction(t *testing.T) {
	// Each is the text before the function, its opening, its closing and the text after it.
	sources := map[string][4]string{
		"a.go":   {"func before() {\n}\n\n", "func (s *S) f(\n\ta int,\n) error {\nloop:\n\tgo func() {\n", "\t}()\n}\n", "\nfunc after() {\n}\n"},
		"a.py":   {"class C:\n  def before(self):\n    pass\n", "  async def f(\n    self,\n  ):\n# aside\n    if a:\n", "    return 1\n", "\n  def after(self):\n    pass\n"},
		"a.rb":   {"class C\n", "  def f\n", "  rescue E\n    nil\n  end\n", "end\n"},
		"a.rs":   {"impl S {\n", "  pub fn f<T>(a: T)\n  where\n    T: Eq,\n  {\n", "  }\n", "}\n"},
		"a.c":    {"static int\n", "f(void)\n{\n#ifdef A\n\tif (a) {\n", "\t}\n#endif\nout:\n\treturn 0;\n}\n", "int after;\n"},
		"a.java": {"class C {\n  @Override\n", "  public void f() throws E {\n    call(a,\n", "      b);\n  }\n", "}\n"},
		"a.cs":   {"namespace N\n{\n  public class C(int a)\n  {\n", "    void F()\n    {\n", "    }\n", "  }\n}\n"},
		"a.tsx":  {"import a from 'a'\n", "export const F = ({\n  a,\n}) => {\n  use(() => {\n", "  })\n}\n", "export default F\n"},
		"a.php":  {"class C\n{\n", "  public function f()\n  {\n", "  }\n", "}\n"},
		"a.kt":   {"class C(val a: Int) {\n", "  fun f() {\n", "  }\n", "}\n"},
	}
	body := strings.Repeat("\t\tstep()\n", 6)
	files := map[string][2]string{}
	for path, s := range sources {
		with := func(line string) string { return s[0] + s[1] + body + line + body + s[2] + s[3] }
		files[path] = [2]string{with("\t\told()\n"), with("\t\tnew()\n")}
		files["removed/"+path] = [2]string{with("\t\told()\n"), with("")}
	}
	for path, diff := range collectEdits(t, files) {
		s := sources[strings.TrimPrefix(path, "removed/")]
		var shown strings.Builder
		for l := range hunk.Lines(diff) {
			if l.OnNewSide() {
				shown.WriteString(l.Text + "\n")
			}
		}
		if want := strings.TrimSuffix(strings.TrimPrefix(files[path][1], s[0]), s[3]); shown.String() != want {
			t.Errorf("%s shows\n%s\nwant\n%s", path, diff, want)
		}
	}
}

func TestWideningIsBounded(t *testing.T) {
	edit := func(text string) [2]string { return [2]string{text, strings.ReplaceAll(text, "x 50\n", "y 50\n")} }
	function := func(word string, lines int) string { return "func f() {\n" + numberedText(word, lines) + "}\n" }
	diffs := collectEdits(t, map[string][2]string{
		"long.go":    edit(function("\tx", 5000)),
		"wide.go":    edit(function("\t"+strings.Repeat("x", 100), 90)),
		"widest.go":  edit(function("\t"+strings.Repeat(".x", 500), 90)),
		"type.go":    edit("type T struct {\n" + numberedText("\tx", 90) + "}\n"),
		"unknown.md": edit(function("\tx", 90)),
	})
	for path, want := range map[string]string{
		"long.go":    "@@ -35,32 +35,32 @@ func f() {",
		"wide.go":    "@@ -35,32 +35,32 @@ func f() {",
		"widest.go":  "@@ -48,7 +48,7 @@ func f() {",
		"type.go":    "@@ -48,7 +48,7 @@ type T struct {",
		"unknown.md": "@@ -48,7 +48,7 @@ func f() {",
	} {
		if got, _, _ := strings.Cut(diffs[path], "\n"); got != want {
			t.Errorf("%s starts with %q, want %q", path, got, want)
		}
	}
}

func TestWideningStopsWhenTheChangeIsFull(t *testing.T) {
	r := gittest.New(t)
	r.Write("a.go", "func f() {\n\ta()\n\tb()\n}\n")
	r.Commit("head")
	repo, err := git.Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	side := git.Entry{ID: r.Git("rev-parse", "HEAD:a.go")}
	plain := File{Path: "a.go", Diff: "@@ -2 +2 @@\n-\tz()\n+\ta()\n"}
	files := []File{plain, plain}
	if err := (&collector{repo: repo}).widenFiles(t.Context(), files, slices.Repeat([]git.Delta{{Old: side, New: side}}, 2), 40); err != nil || files[0] == plain || files[1] != plain {
		t.Errorf("got %+v, %v", files, err)
	}
}

func TestWidenedDiffsApply(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	line := func() string {
		if random.IntN(4) > 0 {
			return fmt.Sprintf("\tstep(%d)\n", random.IntN(50))
		}
		return []string{"func f() {\n", "}\n", "\n", "\tif a {\n", "\t\tb()\n", "\t}\n"}[random.IntN(6)]
	}
	files := map[string][2]string{}
	for i := range 100 {
		var texts [2]string
		for range random.IntN(150) {
			if l, side := line(), random.IntN(40); side < 2 {
				texts[side] += l
			} else {
				texts[0], texts[1] = texts[0]+l, texts[1]+l
			}
		}
		if i%2 == 0 {
			texts[0], texts[1] = texts[0]+"\tlast()", texts[1]+"\tlast()"
		}
		files[fmt.Sprint(i, ".go")] = texts
	}
	for path, diff := range collectEdits(t, files) {
		patch, _, err := gitdiff.Parse(strings.NewReader("--- a\n+++ a\n" + diff))
		var got strings.Builder
		if err == nil {
			err = gitdiff.Apply(&got, strings.NewReader(files[path][0]), patch[0])
		}
		if err != nil || got.String() != files[path][1] {
			t.Fatalf("%s does not apply (%v):\n%s", path, err, diff)
		}
		lines := strings.Split(files[path][1], "\n")
		for l := range hunk.Lines(diff) {
			if l.OnNewSide() && lines[l.New-1] != l.Text {
				t.Fatalf("%s: line %d is not %q:\n%s", path, l.New, l.Text, diff)
			}
		}
	}
}
