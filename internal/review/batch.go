package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// BatchInput is the input of the review.batch action.
type BatchInput struct {
	Reviews  []Report      `json:"reviews"`
	Failures []TargetError `json:"failures,omitempty"`
}

// A TargetError is a target whose review failed, fell short or could not be posted.
type TargetError struct {
	Item  string `json:"item"`
	Error string `json:"error"`
}

// A Batch is the result of reviewing many targets.
type Batch struct {
	Reviews []Report       `json:"reviews"` // the worst first
	Failed  []FailedTarget `json:"failed"`  // each target once
}

// A FailedTarget was not reviewed, or only in part, or its review was not posted.
type FailedTarget struct {
	Target string `json:"target"`
	Error  string `json:"error"`
}

// Rank is the review.batch action. An incomplete review is listed as failed, and
// among the reviews too unless nothing came of it. Equally bad ones keep their order.
func Rank(in BatchInput) Batch {
	b := Batch{Reviews: []Report{}, Failed: []FailedTarget{}}
	places := map[string]int{}
	fail := func(target, message string) {
		if i, listed := places[target]; listed {
			b.Failed[i].Error += "\n" + message
		} else {
			places[target] = len(b.Failed)
			b.Failed = append(b.Failed, FailedTarget{target, message})
		}
	}
	reports := map[string]Report{} // A failure names a target as it was given, and a report as it was understood.
	for _, r := range in.Reviews {
		reports[cmp.Or(r.Args, r.Target)] = r
	}
	for _, f := range in.Failures {
		// The report may tell of the same failure itself.
		if r := reports[f.Item]; !slices.ContainsFunc(r.FilesWith("failed"), func(file FileOutcome) bool { return strings.HasSuffix(f.Error, file.Reason) }) {
			fail(cmp.Or(r.Target, f.Item), f.Error)
		}
	}
	for _, r := range in.Reviews {
		if r.Complete || len(r.FilesWith("reviewed"))+len(r.Findings)+len(r.Refuted)+len(r.Withheld) > 0 {
			b.Reviews = append(b.Reviews, r)
		}
		if !r.Complete {
			fail(r.Target, Shortfall(r))
		}
	}
	slices.SortStableFunc(b.Reviews, func(a, b Report) int { return slices.Compare(sortKey(b), sortKey(a)) })
	return b
}

// sortKey is what a batch is sorted by. It puts files that nobody saw above suggestions, as they may hide anything.
func sortKey(r Report) []int {
	return []int{r.Count("critical"), r.Count("warning"), len(r.FilesWith("failed")), r.Count("suggestion"), len(r.Findings)}
}

// Shortfall says what an incomplete review lacks, and the first cause.
func Shortfall(r Report) string {
	switch failed := r.FilesWith("failed"); len(failed) {
	case 0:
		return cmp.Or(strings.Join(r.Gaps(), ", and "), "the review is incomplete")
	case 1:
		return fmt.Sprintf("%s could not be reviewed: %s", failed[0].Path, failed[0].Reason)
	default:
		return fmt.Sprintf("%d of %d files could not be reviewed: %s", len(failed), len(r.Files), failed[0].Reason)
	}
}
