package review

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var anchorChange = Change{Files: []File{
	{Path: "a/list.yml", Status: "added", Diff: "@@ -0,0 +1,4 @@\n+- item\n+item\n+404: gone\n+bell\a\n"},
	{Path: "api/user.go", OldPath: "api/old.go", Diff: `@@ -10,6 +10,7 @@
 	if err != nil {
 		return errors.New("没有权限")
 	}
-	checkAuth(r)
+	id := r.PathValue("id")
+
 	if err := store.Delete(id); err != nil {
 		return err
@@ -50,1 +51,4 @@
+	if err != nil {
+		return err
+	}
 	store.Delete(id)
`},
	{Path: "odd\nname", Diff: "@@ -0,0 +1 @@\n+code\n"},
}}

func TestAnchorFindsTheQuote(t *testing.T) {
	const user, list = "api/user.go", "a/list.yml"
	for _, tt := range []struct {
		name, path, quote string
		line, want        int
	}{
		{"right already", user, `id := r.PathValue("id")`, 13, 13},
		{"wrong number", user, `id := r.PathValue("id")`, 54, 13},
		{"nearest above", user, "return err", 14, 16},
		{"nearest below", user, "return err", 51, 52},
		{"white space", user, `  id:=r.PathValue( "id" ) `, 10, 13},
		{"number and marker", user, `13 +	id := r.PathValue("id")`, 54, 13},
		{"number and colon", user, `13: id := r.PathValue("id")`, 54, 13},
		{"backticks", user, "`id := r.PathValue(\"id\")`", 54, 13},
		{"fence", user, "```go\nid := r.PathValue(\"id\")\n```", 54, 13},
		{"several lines", user, "if err != nil {\n\treturn err\n}", 54, 51},
		{"a piece of the diff", user, "12  \t}\n   -\tcheckAuth(r)\n13 +\tid := r.PathValue(\"id\")\n14 +", 54, 12},
		{"shortened", user, "id := r.PathValue(\"id\")\n...\nreturn err", 54, 13},
		{"shortened, with a common start", user, "if err != nil {\n...\npanic(err)", 13, 0},
		{"part of a line", user, "PathValue", 54, 13},
		{"part of Chinese", user, "权限", 54, 11},
		{"whole line before part", user, "store.Delete(id)", 16, 54},
		{"part of a word", user, "Path", 13, 0},
		{"mere punctuation", user, ":=", 14, 0},
		{"removed line", user, "-\tcheckAuth(r)", 13, 0},
		{"invented", user, "db.Drop()", 13, 0},
		{"empty", user, " ", 14, 0},
		{"another file's", list, "return err", 2, 0},
		{"unchanged file", "api/routes.go", "return err", 16, 16},
		{"outside the diff", user, "return err", 30, 30},
		{"past the end of a new file", list, "gone", 30, 3},
		{"part of its line, and the whole of another", user, "store.Delete(id)", 15, 15},
		{"from above its line", user, "if err != nil {\n\treturn err\n}", 52, 52},
		{"code like a marker", list, "- item", 3, 1},
		{"code like a number", list, "404: gone", 1, 3},
		{"escaped as shown", list, `bell\x07`, 1, 4},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got := AnchorFindings([]Finding{{Path: tt.path, Line: tt.line, Quote: tt.quote}}, anchorChange)
			if want := []Finding{{Path: tt.path, Line: tt.want, Quote: tt.quote}}; !cmp.Equal(got, want) {
				t.Error(cmp.Diff(want, got))
			}
		})
	}
}

func TestAnchorReadsOnlyTheNeighbourhoodOfALongFile(t *testing.T) {
	const lines = 50 * nearbyQuoteLines
	change := Change{Files: []File{{Path: "long", Diff: "@@ -0,0 +1,50001 @@\n+first()\n" + strings.Repeat("+other()\n", lines)}}}
	anchor := func(line int) int {
		return AnchorFindings([]Finding{{Path: "long", Line: line, Quote: "first()"}}, change)[0].Line
	}
	if near, far := anchor(3), anchor(lines); near != 1 || far != 1 {
		t.Errorf("got the lines %d and %d, want 1", near, far)
	}
	if allocations := testing.AllocsPerRun(1, func() { anchor(3) }); allocations > lines/2 {
		t.Errorf("%.0f allocations for a quote beside its line", allocations)
	}
}

func TestAnchorMendsThePath(t *testing.T) {
	for name, want := range map[string]string{
		"./api/user.go": "api/user.go", "a/api/user.go": "api/user.go", "b/api/user.go": "api/user.go", "api/old.go": "api/user.go",
		"a/list.yml": "a/list.yml", `"odd\nname"`: "odd\nname", "user.go": "user.go", "": "",
	} {
		if got := AnchorFindings([]Finding{{Path: name}}, anchorChange)[0].Path; got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

func TestAnchorShiftsTheEnd(t *testing.T) {
	for _, tt := range []struct {
		quote           string
		line, end, want int
	}{{"PathValue", 51, 53, 15}, {"PathValue", 51, 1, 0}, {"PathValue", 0, 5, 0}, {"invented", 51, 53, 0}} {
		f := Finding{Path: "api/user.go", Quote: tt.quote, Line: tt.line, EndLine: tt.end}
		if got := AnchorFindings([]Finding{f}, anchorChange)[0].EndLine; got != tt.want {
			t.Errorf("%+v: the end is %d", tt, got)
		}
	}
}

func TestASuggestionNeedsItsSpan(t *testing.T) {
	for _, tt := range []struct {
		name, quote string
		line, end   int
		kept        bool
	}{
		{"one line, moved", "PathValue", 51, 0, true},
		{"several lines, moved", "PathValue", 51, 53, true},
		{"several lines, in place", "PathValue", 13, 15, true},
		{"quoted from its middle", "PathValue", 12, 15, false},
		{"an end without a start", "PathValue", 0, 5, false},
		{"an end before the start", "PathValue", 13, 2, false},
		{"several lines quoted, and no end", "PathValue\nmore", 13, 0, false},
		{"one line, to be pinned later", "elsewhere", 51, 51, true},
		{"several lines, to be pinned later", "elsewhere", 51, 53, false},
	} {
		f := Finding{Path: "api/user.go", Quote: tt.quote, Line: tt.line, EndLine: tt.end, Suggestion: "mended"}
		if got := AnchorFindings([]Finding{f}, anchorChange)[0]; (got.Suggestion != "") != tt.kept {
			t.Errorf("%s: got %+v", tt.name, got)
		}
	}
}

func TestAnchorMergesDuplicates(t *testing.T) {
	for _, tt := range []struct {
		a, b string
		same bool
	}{
		{"The id is not escaped", "id not escaped.", true},
		{"SQL injection", "SQL injection through `id`", true},
		{"SQL injection through id", "SQL injection through name", false},
		{"没有检查权限", "没有检查用户权限", true},
		{"没有检查权限", "没有检查错误", false},
		{"", "A leak", false},
	} {
		got := AnchorFindings([]Finding{
			{Path: "api/user.go", Line: 12, Quote: "PathValue", Title: tt.a},
			{Path: "./api/user.go", Line: 14, Quote: "id := r.PathValue", Title: tt.b},
		}, anchorChange)
		if (len(got) == 1) != tt.same {
			t.Errorf("%q and %q gave %d findings", tt.a, tt.b, len(got))
		}
	}
}

func TestAtLeast(t *testing.T) {
	for _, tt := range []struct {
		severity, threshold string
		want                bool
	}{
		{"critical", "warning", true},
		{"warning", "warning", true},
		{"suggestion", "warning", false},
		{"critical", "none", false},
		{"none", "none", false},
		{"", "suggestion", false},
	} {
		if got := AtLeast(tt.severity, tt.threshold); got != tt.want {
			t.Errorf("AtLeast(%q, %q) = %v", tt.severity, tt.threshold, got)
		}
	}
}
