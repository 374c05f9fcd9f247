package review

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAGroupThatFellShortKeepsItsFindings(t *testing.T) {
	file := fileAdding("a", 1)
	r := mustMerge(t, t.TempDir(), Reviews{
		Change:   Change{Target: "main...topic", Args: "topic", Files: []File{file}},
		Reviews:  []GroupReview{{Files: []string{"a"}, Findings: []TracedFinding{{Finding: Finding{Path: "a", Line: 1}}}}},
		Failures: []GroupFailure{{Item: []File{file}, Error: "out of turns"}},
	})
	if r.Complete || len(r.Findings) != 1 || r.Files[0] != (FileOutcome{"a", "failed", "out of turns"}) {
		t.Errorf("got %+v", r)
	}
	b := Rank(BatchInput{Reviews: []Report{r}, Failures: []TargetError{{"topic", "out of turns"}}})
	if want := []FailedTarget{{"main...topic", "a could not be reviewed: out of turns"}}; len(b.Reviews) != 1 || !cmp.Equal(b.Failed, want) {
		t.Errorf("got %+v", b)
	}
}

func TestAFailedFollowUpIsAGap(t *testing.T) {
	for _, tt := range []struct {
		twins []TracedFinding
		want  []string
	}{
		{[]TracedFinding{{Challenged: "skipped"}}, nil},
		{[]TracedFinding{{Challenged: "failed"}}, []string{"1 finding could not be verified"}},
		{[]TracedFinding{{Challenged: "ok", Traced: "blocked"}}, []string{"1 finding could not be traced"}},
		{[]TracedFinding{{Challenged: "skipped"}, {Challenged: "failed"}}, []string{"1 finding could not be verified"}},
		{[]TracedFinding{{Challenged: "failed"}, {Challenged: "ok"}, {Challenged: "failed"}}, nil},
	} {
		r := mustMerge(t, t.TempDir(), Reviews{Reviews: []GroupReview{{Findings: tt.twins}}})
		if failed := Rank(BatchInput{Reviews: []Report{r}}).Failed; !cmp.Equal(r.Gaps(), tt.want) || r.Complete != (tt.want == nil) || len(failed) != len(tt.want) {
			t.Errorf("%+v: the gaps are %q, complete is %t, and a batch lists %v", tt.twins, r.Gaps(), r.Complete, failed)
		}
	}
}

func TestARefutedTwinSwallowsNoFinding(t *testing.T) {
	mild := Finding{Path: "a", Line: 3, Severity: "warning", Title: "No lock"}
	severe := mild
	severe.Severity = "critical"
	refuted := GroupReview{Refuted: []AsideFinding{{Finding: severe, Reason: "a caller holds it"}}}
	r := mustMerge(t, t.TempDir(), Reviews{Reviews: []GroupReview{refuted, {Findings: []TracedFinding{{Finding: mild}}}, refuted}})
	if len(r.Findings) != 1 || !cmp.Equal(r.Findings[0].Finding, mild) || !cmp.Equal(r.Refuted, refuted.Refuted, withoutIdentity) {
		t.Errorf("got %+v", r)
	}
}

func TestWithheldFilesLeaveAReviewComplete(t *testing.T) {
	change := Change{Skipped: []Skipped{{Path: ".env", Reason: "it may hold secrets", Withheld: true}, {Path: "a.png", Reason: "binary"}}}
	r := mustMerge(t, t.TempDir(), Reviews{Change: change})
	if !r.Complete || r.Files[0] != (FileOutcome{".env", "skipped", "withheld: it may hold secrets"}) || !cmp.Equal(r.Withheld, []WithheldFile{{".env", "it may hold secrets"}}) {
		t.Errorf("got %+v", r)
	}
	change.Files = []File{fileAdding("failed", 1)}
	if b := Rank(BatchInput{Reviews: []Report{mustMerge(t, t.TempDir(), Reviews{Change: change})}}); len(b.Reviews) != 1 {
		t.Error("a batch drops the withheld files of a review that failed")
	}
}
