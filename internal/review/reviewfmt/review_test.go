package reviewfmt

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"skillrun/internal/review"
	"skillrun/internal/text/golden"
	"skillrun/internal/text/term"
)

// The property tests draw the same cases on every run, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

// sampleFindings stand in for a model's answers.
var sampleFindings = []review.TracedFinding{
	{
		Finding: review.Finding{
			Path: "api/user.go", Line: 41, EndLine: 42, Severity: "critical", Category: "security",
			Quote: "\tid := r.PathValue(\"id\")\n\tstore.Delete(id)",
			Title: "Anyone can delete any user",
			Detail: "`DeleteUser` takes the id from the path and never asks who is calling. " +
				"A request without a session reaches `store.Delete`:\n\n```sh\ncurl -X DELETE localhost/users/7\n```",
			Suggestion:   "\tif !isAdmin(r) {\n\t\treturn\n\t}\n\tstore.Delete(r.PathValue(\"id\"))\n",
			RelatedFiles: []string{"api/routes.go"},
		},
		Traced: "ok",
		Analysis: review.Analysis{
			Determined: true,
			RootCause:  "The route is registered on the public mux in `api/routes.go`, so `requireSession` never runs for it.",
			Impact:     []string{"api/routes.go", "api/user.go"},
			Fix:        "Register it on the private mux.",
		},
	},
	{
		Finding: review.Finding{
			Path: "订单/支付.go", Line: 7, Severity: "critical", Quote: "balance -= amount", Title: "并发扣款会使余额变为负数",
			Detail: "两个请求同时读取 `balance` 之后都会通过检查，随后各自扣款。由于读取和写入之间没有加锁（也没有使用事务），余额可能被重复扣除，最终变为负数。",
		},
		Traced:   "ok",
		Analysis: review.Analysis{RootCause: "调用方不在本仓库中。"},
	},
	{Finding: review.Finding{Path: "db/tx.go", Line: 3, Severity: "critical", Quote: "tx.Commit()", Title: "A failed commit is ignored"}, Traced: "failed"},
	{Finding: review.Finding{Path: "db/pool.go", Severity: "warning", Quote: "defer c.Close()", Title: "Connections leak", Detail: "The close was removed."}, Traced: "skipped"},
	{Finding: review.Finding{Path: "db/row.go", Line: 9, Severity: "suggestion", Quote: "n := len(rows)", Title: "Use `n` or drop it"}, Traced: "skipped"},
}

func sampleFiles(status, reason string, paths ...string) (files []review.FileOutcome) {
	for _, path := range paths {
		files = append(files, review.FileOutcome{Path: path, Status: status, Reason: reason})
	}
	return files
}

// reportOf puts s in every place that holds untrusted text.
func reportOf(s string) review.Report {
	return review.Report{
		Summary:  s,
		Files:    append(sampleFiles("failed", s, s), sampleFiles("skipped", s, s, s)...),
		Withheld: []review.WithheldFile{{Path: s + "2", Reason: s}},
		Refuted:  []review.AsideFinding{{Finding: review.Finding{Path: s, Line: 1, Severity: "warning", Title: s}, Reason: s}},
		Findings: []review.TracedFinding{{
			Finding: review.Finding{
				Path: s, Line: 1, Severity: "warning", Quote: s, Title: s, Detail: s, Category: s, Suggestion: s, RelatedFiles: []string{s},
			},
			Traced:   "ok",
			Analysis: review.Analysis{Determined: true, RootCause: s, Impact: []string{s, s}, Fix: s},
		}},
	}
}

func TestReviewGolden(t *testing.T) {
	const summary = "What feature adds to main"
	reviewed := sampleFiles("reviewed", "", "api/user.go", "db/pool.go", "db/row.go", "db/tx.go", "订单/支付.go")
	skipped := sampleFiles("skipped", "lock file", "go.sum")
	for i := range 300 {
		skipped = append(skipped, sampleFiles("skipped", "binary", fmt.Sprintf("assets/icons/%03d.png", i))...)
	}
	failed := append(
		sampleFiles("failed", "the model's endpoint answered 503 Service Unavailable three times; try again later, or name another model", "web/app.ts", "web/login.ts"),
		sampleFiles("failed", "no review covered it", "web/menu.ts")...)

	for name, r := range map[string]review.Report{
		"findings":   {Summary: summary, Complete: true, Files: append(skipped, reviewed...), Findings: sampleFindings},
		"incomplete": {Summary: summary, Files: append(failed, reviewed...), Findings: sampleFindings[3:]},
		"markup":     reportOf("# <b>x</b> ![a](https://example.com/a) @team `a<b`\x1b[2J\n1. a | b\n```"),
	} {
		t.Run(name, func(t *testing.T) {
			golden.Match(t, "review/"+name+".txt", reviewText(r, term.Style{Width: 80}))
			golden.Match(t, "review/"+name+".md", reviewMarkdown(r))
			if name == "findings" {
				golden.Match(t, "review/"+name+".ansi", reviewText(r, term.Style{Color: true, Width: 80}))
			}
		})
	}
}

func TestReviewWithoutFindings(t *testing.T) {
	reviewed, skipped, failed := sampleFiles("reviewed", "", "a"), sampleFiles("skipped", "binary", "b"), sampleFiles("failed", "down", "c")
	for _, tt := range []struct {
		report review.Report
		ending string
	}{
		{review.Report{Complete: true, Files: skipped}, "Nothing to review: every changed file was skipped."},
		{review.Report{Complete: true, Files: append(reviewed, skipped...)}, "No issues found in 1 file reviewed; 1 skipped."},
		{review.Report{Files: append(reviewed, failed...)}, "1 file reviewed.\nThe review is incomplete: 1 file could not be reviewed."},
	} {
		for _, got := range []string{reviewText(tt.report, term.Style{}), reviewMarkdown(tt.report)} {
			if !strings.HasSuffix(got, "\n\n"+tt.ending+"\n") {
				t.Errorf("want the ending %q in:\n%s", tt.ending, got)
			}
		}
	}
}

func TestReviewOfNoChange(t *testing.T) {
	const want = "Nothing to review: nothing is staged\n"
	for _, summary := range []string{"nothing is staged", "Nothing to review: nothing is staged"} {
		r := review.Report{Summary: summary, Complete: true}
		if text, markdown := reviewText(r, term.Style{}), reviewMarkdown(r); text != want || markdown != "# "+want {
			t.Errorf("got %q and %q", text, markdown)
		}
	}
}

func TestReviewSumsUpManySkipReasons(t *testing.T) {
	r := review.Report{Complete: true}
	for i := range 200 {
		r.Files = append(r.Files, sampleFiles("skipped", fmt.Sprint("reason ", i), fmt.Sprint("file", i))...)
	}
	if got := reviewText(r, term.Style{}); strings.Count(got, "\n") > 20 || !strings.Contains(got, "and 190 more for other reasons") {
		t.Errorf("got:\n%s", got)
	}
}

func TestReviewSumsUpAMovedFolder(t *testing.T) {
	r := review.Report{Complete: true}
	for i := range 20 {
		r.Files = append(r.Files, sampleFiles("skipped", fmt.Sprintf("renamed from old/%d with no change of content", i), fmt.Sprint("new/", i))...)
	}
	const want = "Skipped:\n  renamed with no change of content: new/0, new/1, new/2, new/3, new/4 and 15 more\n\n"
	if got := reviewText(r, term.Style{Width: 100}); !strings.Contains(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestReviewKeepsTextAsText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"`", "``", "```", "~~~", "\n", "\n\n", "\r", " ", "    ", "\t", "\\", "a", "漢", "*", "_", "#", "|", "-", "---", "=", ":", ">", "1.", "+",
		"<b>", "<!--", "&lt;", "![", "[", "]", "(", ")", "[a]: b", "https://example.com", "www.example.com", "a@example.com", "\x1b[2J", "\u202e", "\xff",
	})
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	// outline lists all of a document's markup but its text and code.
	outline := func(markdown string) (kinds []string) {
		_ = ast.Walk(parser.Parse(text.NewReader([]byte(markdown))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			switch n.Kind() {
			case ast.KindText, ast.KindCodeSpan, ast.KindFencedCodeBlock, ast.KindParagraph:
			default:
				if entering {
					kinds = append(kinds, n.Kind().String())
				}
			}
			return ast.WalkContinue, nil
		})
		return kinds
	}
	want := outline(reviewMarkdown(reportOf("plain")))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "pieces"), "")
		if strings.TrimSpace(s) == "" {
			s += "a"
		}
		markdown := reviewMarkdown(reportOf(s))
		if diff := cmp.Diff(want, outline(markdown)); diff != "" {
			t.Fatalf("the text changed the markup:\n%s\n%s", diff, markdown)
		}
		for _, got := range []string{markdown, reviewText(reportOf(s), term.Style{})} {
			if term.Clean(got) != got {
				t.Fatalf("control characters in %q", got)
			}
		}
	})
}
