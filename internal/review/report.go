package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// Reviews is the input of the review.report action.
type Reviews struct {
	Change   Change         `json:"change"`
	Reviews  []GroupReview  `json:"reviews"`
	Failures []GroupFailure `json:"failures,omitempty"`
}

// A GroupReview is the outcome of reviewing one group.
type GroupReview struct {
	Files    []string        `json:"files"` // the path of each file or part in the group
	Findings []TracedFinding `json:"findings"`
}

// A GroupFailure is a group that could not be reviewed.
type GroupFailure struct {
	Item  []File `json:"item"`
	Error string `json:"error"`
}

// A TracedFinding is a finding with the outcome of the search for its root cause.
// In a Report it has an Analysis exactly when Traced is "ok".
type TracedFinding struct {
	Finding
	Traced   string   `json:"traced,omitempty" choices:"ok|skipped|failed|blocked"`
	Analysis Analysis `json:"analysis,omitempty,omitzero"` //nolint:modernize // omitempty makes it optional in a skill
}

// An Analysis explains where a defect comes from.
type Analysis struct {
	Determined bool     `json:"determined"`
	RootCause  string   `json:"root_cause"`
	Impact     []string `json:"impact"` // the files affected
	Fix        string   `json:"fix"`
}

// A Report is the result of a code review.
type Report struct {
	Target   string          `json:"target"`
	Summary  string          `json:"summary"`
	Base     string          `json:"base"`
	Head     string          `json:"head"`
	URL      string          `json:"url,omitempty"` // of the pull or merge request
	Complete bool            `json:"complete"`      // no file failed
	Files    []FileOutcome   `json:"files"`         // every changed file, sorted by path
	Findings []TracedFinding `json:"findings"`      // sorted by severity, path and line
}

// Count returns the number of findings of one severity.
func (r Report) Count(severity string) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// FilesWith returns the files of one status.
func (r Report) FilesWith(status string) (files []FileOutcome) {
	for _, f := range r.Files {
		if f.Status == status {
			files = append(files, f)
		}
	}
	return files
}

// A FileOutcome says what became of a changed file.
type FileOutcome struct {
	Path   string `json:"path"`
	Status string `json:"status" choices:"reviewed|skipped|failed"`
	Reason string `json:"reason"` // why it was skipped or failed
}

// Merge is the review.report action: it joins the groups' reviews into a report.
// A file counts as reviewed only if a review names it for each of the parts that
// GroupFiles makes of it. Findings at line 0 are looked for once more, beyond
// their diff, in the repository at dir.
func Merge(ctx context.Context, dir string, in Reviews) (Report, error) {
	var findings []TracedFinding
	for _, r := range in.Reviews {
		for _, f := range r.Findings {
			findings = append(findings, settleAnalysis(f))
		}
	}
	pinStrays(ctx, dir, in.Change, findings)
	if err := ctx.Err(); err != nil {
		return Report{}, err
	}
	findings = mergeDuplicates(findings)
	slices.SortStableFunc(findings, func(a, b TracedFinding) int {
		return cmp.Or(
			cmp.Compare(severityRank(b.Severity), severityRank(a.Severity)),
			cmp.Compare(a.Path, b.Path),
			cmp.Compare(a.Line, b.Line),
		)
	})
	files := fileOutcomes(in)
	return Report{
		Target:   in.Change.Target,
		Summary:  in.Change.Summary,
		Base:     in.Change.Base,
		Head:     in.Change.Head,
		URL:      in.Change.Request.URL,
		Complete: !slices.ContainsFunc(files, func(f FileOutcome) bool { return f.Status == "failed" }),
		Files:    files,
		Findings: findings,
	}, nil
}

// settleAnalysis makes Traced and Analysis agree, as a skill may pass either alone.
func settleAnalysis(f TracedFinding) TracedFinding {
	a := f.Analysis
	if f.Traced == "" && (a.Determined || a.RootCause != "" || a.Fix != "" || len(a.Impact) > 0) {
		f.Traced = "ok"
	}
	if f.Traced != "ok" {
		return TracedFinding{Finding: f.Finding, Traced: cmp.Or(f.Traced, "skipped")}
	}
	f.Analysis.Determined = a.Determined && strings.TrimSpace(a.RootCause) != ""
	f.Analysis.Impact = append([]string{}, a.Impact...)
	return f
}

func fileOutcomes(in Reviews) []FileOutcome {
	reviews := map[string]int{}
	for _, r := range in.Reviews {
		for _, path := range r.Files {
			reviews[path]++
		}
	}
	causes := map[string]string{}
	for _, failure := range in.Failures {
		for _, f := range failure.Item {
			causes[f.Path] = cmp.Or(causes[f.Path], failure.Error, "its review failed")
		}
	}
	files := []FileOutcome{}
	for _, f := range in.Change.Files {
		outcome := FileOutcome{Path: f.Path, Status: "failed"}
		switch done, parts := reviews[f.Path], len(splitFile(f, requestBudget)); {
		case causes[f.Path] != "":
			outcome.Reason = causes[f.Path]
		case done == 0:
			outcome.Reason = "no review covered it"
		case done < parts:
			outcome.Reason = fmt.Sprintf("reviews covered only %d of its %d parts", done, parts)
		default:
			outcome.Status = "reviewed"
		}
		files = append(files, outcome)
	}
	for _, s := range in.Change.Skipped {
		files = append(files, FileOutcome{Path: s.Path, Status: "skipped", Reason: s.Reason})
	}
	slices.SortFunc(files, func(a, b FileOutcome) int { return cmp.Compare(a.Path, b.Path) })
	return files
}
