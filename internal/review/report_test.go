package review

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"skillrun/internal/sys/git/gittest"
)

func mustMerge(t *testing.T, dir string, in Reviews) Report {
	t.Helper()
	report, err := Merge(t.Context(), dir, in)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestMergeAccountsForEveryFile(t *testing.T) {
	report := mustMerge(t, t.TempDir(), Reviews{
		Change: Change{
			Files: []File{
				fileAdding("big-done", 150), fileAdding("big-failed", 150), fileAdding("big-half", 150),
				fileAdding("done", 1), fileAdding("forgotten", 1), fileAdding("silent", 1),
			},
			Skipped: []Skipped{{Path: "a.png", Reason: "binary"}, {Path: "b.sql", Reason: "too large", Failed: true}},
		},
		Reviews: []GroupReview{
			{Files: []string{"big-done", "big-failed", "big-half"}},
			{Files: []string{"big-done", "done", "unchanged"}},
		},
		Failures: []GroupFailure{{Item: []File{{Path: "big-failed", Part: 2}}, Error: "down"}, {Item: []File{{Path: "silent"}}}},
	})
	want := Report{Refuted: []AsideFinding{}, Dismissed: []AsideFinding{}, Mended: []AsideFinding{}, Unchecked: []AsideFinding{}, Withheld: []WithheldFile{}, Findings: []TracedFinding{}, Files: []FileOutcome{
		{"a.png", "skipped", "binary"},
		{"b.sql", "failed", "too large"},
		{"big-done", "reviewed", ""},
		{"big-failed", "failed", "down"},
		{"big-half", "failed", "reviews covered only 1 of its 2 parts"},
		{"done", "reviewed", ""},
		{"forgotten", "failed", "no review covered it"},
		{"silent", "failed", "its review failed"},
	}}
	if diff := cmp.Diff(want, report); diff != "" {
		t.Error(diff)
	}
}

func TestMergeOfNothing(t *testing.T) {
	got, err := json.Marshal(mustMerge(t, t.TempDir(), Reviews{Change: Change{Target: "t", Summary: "s", Base: "b", Head: "h", Request: PullRequest{URL: "u"}}}))
	want := `{"target":"t","summary":"s","base":"b","head":"h","url":"u","complete":true,"files":[],"findings":[],"refuted":[],"dismissed":[],"mended":[],"unchecked":[],"withheld":[]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestMergeJoinsAndSortsFindings(t *testing.T) {
	finding := func(severity, path string, line int, title string) TracedFinding {
		return TracedFinding{Finding: Finding{Severity: severity, Path: path, Line: line, Title: title}, Traced: "skipped"}
	}
	mild, severe := finding("warning", "b", 9, "No lock"), finding("critical", "b", 9, "no lock is held")
	mild.Traced, mild.Analysis = "", Analysis{Determined: true, RootCause: "cause", Impact: []string{"a"}}
	mild.Suggestion, mild.EndLine, mild.RelatedFiles = "lock()", 10, []string{"c"}
	severe.Traced, severe.RelatedFiles = "failed", []string{"a", "c"}
	joined := severe
	joined.Traced, joined.Analysis, joined.Suggestion, joined.EndLine = "ok", mild.Analysis, "lock()", 10

	other, early, late := finding("warning", "b", 9, "Off by one"), finding("warning", "a", 2, "Leak"), finding("warning", "a", 10, "Leak")
	got := mustMerge(t, t.TempDir(), Reviews{Reviews: []GroupReview{
		{Findings: []TracedFinding{other, late, mild}},
		{Findings: []TracedFinding{early, severe}},
	}})
	if diff := cmp.Diff([]TracedFinding{joined, early, late, other}, got.Findings, withoutIdentity); diff != "" {
		t.Error(diff)
	}
}

func TestMergeAcrossGroups(t *testing.T) {
	at := func(path string, line, end int, title, suggestion string, related ...string) Finding {
		return Finding{Path: path, Line: line, EndLine: end, Title: title, Suggestion: suggestion, CrossFile: related != nil, RelatedFiles: related}
	}
	for _, tt := range []struct {
		name     string
		in, want []Finding // without want, all stay
	}{
		{"spans that overlap", []Finding{at("a", 3, 6, "Leak", ""), at("a", 5, 0, "A leak", "fix")}, []Finding{at("a", 3, 6, "Leak", "")}},
		{"the next line", []Finding{at("a", 3, 0, "Leak", ""), at("a", 4, 0, "Leak", "")}, nil},
		{"one cure", []Finding{at("a", 3, 0, "Leak", "fix"), at("a", 3, 0, "Never closed", "fix")}, []Finding{at("a", 3, 0, "Leak", "fix")}},
		{"both ends", []Finding{at("a", 3, 0, "No auth", "", "b"), at("b", 3, 0, "No auth", "fix", "a")}, []Finding{at("a", 3, 0, "No auth", "", "b")}},
		{"two users of one file", []Finding{at("a", 3, 0, "No auth", "", "c"), at("b", 3, 0, "No auth", "", "a", "c")}, nil},
		{
			"a vague title joins only one",
			[]Finding{at("a", 3, 0, "Injection", ""), at("a", 3, 0, "Injection by id", ""), at("a", 3, 0, "Injection by name", "")},
			[]Finding{at("a", 3, 0, "Injection", ""), at("a", 3, 0, "Injection by name", "")},
		},
	} {
		var in Reviews
		for _, f := range tt.in {
			in.Reviews = append(in.Reviews, GroupReview{Findings: []TracedFinding{{Finding: f}}})
		}
		var got []Finding
		for _, f := range mustMerge(t, t.TempDir(), in).Findings {
			got = append(got, f.Finding)
		}
		if tt.want == nil {
			tt.want = tt.in
		}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s: %s", tt.name, diff)
		}
	}
}

func TestMergeLooksAgainForLostLines(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("a.go", "far()\r\n\r\ntwice()\r\ntwice()\r\nauth()\r\nboth()\r\n")
	repo.Write("b.go", "moved()\ntwice()\nboth()\ncommon()\nold()\n")
	repo.Write("c.go", "common()\n")
	repo.Write("routes.go", "\nregister()\n")
	change := Change{Head: repo.Commit("head"), Files: []File{
		{Path: "a.go", Diff: "@@ -7 +6,0 @@\n-auth()\n"},
		{Path: "b.go", Diff: "@@ -1 +1,5 @@\n+moved()\n+twice()\n+both()\n+common()\n old()\n"},
		{Path: "c.go", Diff: "@@ -0,0 +1 @@\n+common()\n"},
	}}
	repo.Write("a.go", "the working tree plays no part\n")

	for _, tt := range []struct {
		name, path, quote, wantPath string
		wantLine                    int
	}{
		{"beyond the diff", "a.go", "far()", "a.go", 1},
		{"in an unchanged file", "./routes.go", "register()", "routes.go", 2},
		{"the named file comes first", "a.go", "both()", "a.go", 6},
		{"on the wrong file", "a.go", "moved()", "b.go", 1},
		{"on a file that does not exist", "z.go", "moved()", "b.go", 1},
		{"twice in the named file", "a.go", "twice()", "a.go", 0},
		{"in two other files", "a.go", "common()", "a.go", 0},
		{"not added to the other file", "a.go", "old()", "a.go", 0},
		{"about removed code", "a.go", "auth()", "a.go", 0},
		{"no quote", "a.go", "", "a.go", 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			findings := []TracedFinding{{Finding: Finding{Path: tt.path, Quote: tt.quote}}}
			got := mustMerge(t, repo.Dir, Reviews{Change: change, Reviews: []GroupReview{{Findings: findings}}}).Findings[0]
			if got.Path != tt.wantPath || got.Line != tt.wantLine {
				t.Errorf("got %s:%d, want %s:%d", got.Path, got.Line, tt.wantPath, tt.wantLine)
			}
		})
	}

	in := Reviews{Change: change, Reviews: []GroupReview{{Findings: []TracedFinding{{Finding: Finding{Path: "a.go", Quote: "moved()"}}}}}}
	if got := mustMerge(t, gittest.New(t).Dir, in).Findings[0]; got.Path != "a.go" || got.Line != 0 {
		t.Errorf("without the head commit, got %s:%d", got.Path, got.Line)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Merge(ctx, repo.Dir, in); !errors.Is(err, context.Canceled) {
		t.Errorf("when canceled, got %v", err)
	}
}

var withoutIdentity = cmpopts.IgnoreTypes(Identity{})
