package review_test

import (
	"strings"
	"testing"

	"skillrun/internal/review"
)

func TestFindingsOnTheSameLinesGoTogether(t *testing.T) {
	at := func(id, path string, line, end int, also ...string) review.TracedFinding {
		return review.TracedFinding{Identity: review.Identity{ID: id}, Finding: review.Finding{Path: path, Line: line, EndLine: end}, AlsoAt: also}
	}
	var got []string
	for _, group := range review.GroupFindings([]review.TracedFinding{
		at("a", "x.go", 10, 0), at("b", "x.go", 20, 0), at("c", "y.go", 10, 0), at("d", "x.go", 11, 19),
		at("e", "x.go", 22, 0), at("f", "z.go", 0, 0), at("g", "z.go", 99, 0), at("h", "w.go", 1, 0, "y.go:10"),
	}) {
		ids := ""
		for _, f := range group {
			ids += f.ID
		}
		got = append(got, ids)
	}
	if got, want := strings.Join(got, " "), "adb ch e fg"; got != want {
		t.Errorf("the groups are %s, want %s", got, want)
	}
}
