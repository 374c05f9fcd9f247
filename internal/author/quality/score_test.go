package quality

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/review"
)

func TestNear(t *testing.T) {
	comment := Comment{Path: "a.go", Side: "right", From: 10, To: 12}
	for _, tt := range []struct {
		name, path string
		line, end  int
		comment    Comment
		want       bool
	}{
		{"inside", "a.go", 11, 0, comment, true},
		{"one line before", "a.go", 9, 0, comment, true},
		{"one line after", "a.go", 13, 0, comment, true},
		{"two lines before", "a.go", 8, 0, comment, false},
		{"two lines after", "a.go", 14, 20, comment, false},
		{"around", "a.go", 1, 30, comment, true},
		{"another file", "b.go", 11, 0, comment, false},
		{"no line", "a.go", 0, 0, Comment{Path: "a.go", From: 1, To: 1}, false},
		{"the old version", "a.go", 11, 0, Comment{Path: "a.go", Side: "left", From: 10, To: 12}, false},
		{"a range written backward", "a.go", 15, 0, Comment{Path: "a.go", From: 20, To: 10}, true},
	} {
		if got := near(review.Finding{Path: tt.path, Line: tt.line, EndLine: tt.end}, tt.comment); got != tt.want {
			t.Errorf("%s: got %v", tt.name, got)
		}
	}
}

func TestCountMatches(t *testing.T) {
	for _, tt := range []struct {
		name  string
		pairs []pair
		want  int
	}{
		{"none", nil, 0},
		{"one comment found twice", []pair{{0, 0}, {1, 0}}, 1},
		{"one finding on two comments", []pair{{0, 0}, {0, 1}}, 1},
		{"the second takes what is left", []pair{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, 2},
		{"the first does not give way", []pair{{0, 0}, {0, 1}, {1, 0}}, 1},
	} {
		if got := countMatches(tt.pairs); got != tt.want {
			t.Errorf("%s: got %d, want %d", tt.name, got, tt.want)
		}
	}
}

func TestResultsSumOnlyWhatEverySettingScored(t *testing.T) {
	outcome := func(url string, defaults Score, failures ...string) SampleResult {
		silent := Score{Comments: defaults.Comments, InputTokens: 10}
		return SampleResult{url, map[string]Score{"defaults": defaults, "not grouped": silent, "no skeptic": silent, "plain agent": silent}, failures}
	}
	got := total("m", "j", []SampleResult{
		outcome("one", Score{Findings: 1, Comments: 1, LineMatches: 1, Matches: 1, InputTokens: 100, OutputTokens: 20}),
		outcome("two", Score{Findings: 3, Comments: 9, LineMatches: 2, Matches: 1, InputTokens: 300}),
		outcome("three", Score{Findings: 50, Comments: 50, Matches: 50}, "plain agent: no\nanswer"),
	}).String()
	want := `Scored 2 of 3 requests. Model: m. Judge: j.

                        defaults   not grouped   no skeptic   plain agent
precision               50.0%      -             -            -
recall                  20.0%      0.0%          0.0%         0.0%
F1                      28.6%      0.0%          0.0%         0.0%
precision, lines only   75.0%      -             -            -
recall, lines only      30.0%      0.0%          0.0%         0.0%
F1, lines only          42.9%      0.0%          0.0%         0.0%
findings                4          0             0            0
reference comments      10         10            10           10
tokens per request      210        10            10           10

Not scored, in any setting: 1
three: plain agent: no answer
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
