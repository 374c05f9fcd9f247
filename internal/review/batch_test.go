package review

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRank(t *testing.T) {
	report := func(target string, statuses []string, severities ...string) Report {
		r := Report{Target: target, Complete: true}
		for _, status := range statuses {
			r.Files, r.Complete = append(r.Files, FileOutcome{"a.go", status, "down"}), r.Complete && status != "failed"
		}
		for _, severity := range severities {
			r.Findings = append(r.Findings, TracedFinding{Finding: Finding{Severity: severity}})
		}
		return r
	}
	whole := []string{"reviewed"}
	got := Rank(BatchInput{
		Failures: []TargetError{{"missing", "no such branch"}, {"half", "cannot post"}},
		Reviews: []Report{
			report("clean", whole),
			report("empty", nil),
			report("all skipped", []string{"skipped"}),
			report("advice", whole, "suggestion"),
			report("none reviewed", []string{"failed", "failed", "skipped"}),
			report("half", []string{"failed", "reviewed"}),
			report("a part of one file", []string{"failed"}, "warning"),
			report("warnings", whole, "warning", "warning"),
			report("critical", whole, "critical"),
		},
	})
	var order []string
	for _, r := range got.Reviews {
		order = append(order, r.Target)
	}
	if diff := cmp.Diff([]string{"critical", "warnings", "a part of one file", "half", "advice", "clean", "empty", "all skipped"}, order); diff != "" {
		t.Errorf("reviews (-want +got):\n%s", diff)
	}
	want := []FailedTarget{
		{"missing", "no such branch"},
		{"half", "cannot post\na.go could not be reviewed: down"},
		{"none reviewed", "2 of 3 files could not be reviewed: down"},
		{"a part of one file", "a.go could not be reviewed: down"},
	}
	if diff := cmp.Diff(want, got.Failed); diff != "" {
		t.Errorf("failed (-want +got):\n%s", diff)
	}
}
