package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/text/term"
)

// Reviews is the input of the review.report action.
type Reviews struct {
	Change   Change         `json:"change"`
	Reviews  []GroupReview  `json:"reviews"`
	Failures []GroupFailure `json:"failures,omitempty"`
	Same     [][]int        `json:"same,omitempty"`     // sets of findings with one cause, by their numbers among the [LinkedFindings]
	Rechecks []Answer       `json:"rechecks,omitempty"` // the answers to the [Doubts]
}

// A GroupReview is the outcome of reviewing one group.
type GroupReview struct {
	Files    []string        `json:"files"`              // the path of each file or part in the group
	Overview string          `json:"overview,omitempty"` // what this part of the change does
	Findings []TracedFinding `json:"findings"`
	Refuted  []AsideFinding  `json:"refuted,omitempty"`
}

// A GroupFailure is a group that could not be reviewed, or not to the end. It may have a GroupReview too.
type GroupFailure struct {
	Item  []File `json:"item"`
	Error string `json:"error"`
}

// An AsideFinding is one that no gate counts, such as one that a verifier showed to be wrong.
type AsideFinding struct {
	Identity
	Finding
	Reason string `json:"reason"`
}

// A TracedFinding is a finding with the statuses of the attempt to refute it and of the search for its root cause.
// In a Report it has an Analysis exactly when Traced is "ok".
type TracedFinding struct {
	Identity
	Finding
	Earlier    bool     `json:"earlier,omitempty"` // an earlier review has posted it on the request
	Minor      bool     `json:"minor,omitempty"`   // it is true, but nobody need mend it
	AlsoAt     []string `json:"also_at,omitzero"`  // the other places, as path:line, at which its cause was reported
	Challenged string   `json:"challenged,omitempty" choices:"ok|skipped|failed|blocked"`
	Traced     string   `json:"traced,omitempty" choices:"ok|skipped|failed|blocked"`
	Analysis   Analysis `json:"analysis,omitempty,omitzero"` //nolint:modernize // omitempty makes it optional in a skill
}

// Unverified reports whether the attempt to refute f was due, and gave no verdict.
func (f TracedFinding) Unverified() bool { return unfinished(f.Challenged) }

func (f TracedFinding) untraced() bool { return unfinished(f.Traced) }

func unfinished(status string) bool { return status == "failed" || status == "blocked" }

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
	Args     string          `json:"args,omitempty"`     // the target as it was given
	Summary  string          `json:"summary"`            // what was compared
	Overview string          `json:"overview,omitempty"` // what the change does, in a reviewer's words
	Base     string          `json:"base"`
	Head     string          `json:"head"`
	URL      string          `json:"url,omitempty"` // of the pull or merge request
	Complete bool            `json:"complete"`      // it has no Gaps
	Files    []FileOutcome   `json:"files"`         // every changed file, sorted by path
	Findings []TracedFinding `json:"findings"`      // sorted by severity, path and line, the minor ones last

	Refuted   []AsideFinding `json:"refuted,omitzero"`   // sorted likewise
	Dismissed []AsideFinding `json:"dismissed,omitzero"` // by the team, in its file or on the request
	Mended    []AsideFinding `json:"mended,omitzero"`    // earlier findings that this review saw to be gone
	Unchecked []AsideFinding `json:"unchecked,omitzero"` // earlier findings that stay open, as it could not tell
	Withheld  []WithheldFile `json:"withheld,omitzero"`  // among Files they are skipped
}

// A WithheldFile is a changed file that was kept from the model.
type WithheldFile struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Gaps says what keeps a review from being complete, in a clause each.
func (r Report) Gaps() (gaps []string) {
	add := func(n int, noun, verb string) {
		if n > 0 {
			gaps = append(gaps, term.Count(n, noun)+" could not be "+verb)
		}
	}
	add(len(r.FilesWith("failed")), "file", "reviewed")
	add(r.countFindings(TracedFinding.Unverified), "finding", "verified")
	add(r.countFindings(TracedFinding.untraced), "finding", "traced")
	return gaps
}

// Count returns the number of findings of one severity, without the minor ones.
func (r Report) Count(severity string) int {
	return r.countFindings(func(f TracedFinding) bool { return f.Severity == severity && !f.Minor })
}

// Fold divides the findings into those that a report explains and the minor ones, which get a line each.
func (r Report) Fold() (main, minor []TracedFinding) {
	return partition(r.Findings, func(f TracedFinding) bool { return f.Minor })
}

func (r Report) countFindings(counts func(TracedFinding) bool) (n int) {
	for _, f := range r.Findings {
		if counts(f) {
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
// GroupFiles makes of it, and no failure does. Findings that their diff could not
// place are looked for in the repository at dir. Each gets its id, which is that of an earlier finding if it is one.
func Merge(ctx context.Context, dir string, in Reviews) (Report, error) {
	r, _, err := merge(ctx, dir, in)
	return r, err
}

func merge(ctx context.Context, dir string, in Reviews) (Report, []Doubt, error) {
	r := Report{
		Target: in.Change.Target, Args: in.Change.Args, Summary: in.Change.Summary,
		Base: in.Change.Base, Head: in.Change.Head, URL: in.Change.Request.URL,
		Overview: overview(in), Findings: joinGroups(in.Reviews, in.Same),
		Files: fileOutcomes(in), Refuted: []AsideFinding{}, Withheld: []WithheldFile{},
		Dismissed: []AsideFinding{}, Mended: []AsideFinding{}, Unchecked: []AsideFinding{},
	}
	for _, s := range in.Change.Skipped {
		if s.Withheld {
			r.Withheld = append(r.Withheld, WithheldFile{s.Path, s.Reason})
		}
	}
	for _, group := range in.Reviews {
		r.Refuted = append(r.Refuted, group.Refuted...)
	}
	var all []*Finding
	for i := range r.Findings {
		all = append(all, &r.Findings[i].Finding)
	}
	for i := range r.Refuted {
		all = append(all, &r.Refuted[i].Finding)
	}
	locateInFiles(ctx, dir, in.Change, all)
	for _, f := range all {
		if file, _ := namedFile(in.Change, f.Path); f.Suggestion != "" && losesData(*f, file) {
			f.Suggestion = ""
		}
	}
	// The two lists are merged apart, so that one verifier's verdict cannot undo another's.
	r.Findings = mergeDuplicates(r.Findings)
	for i := range r.Findings {
		r.Findings[i].Identity, r.Findings[i].Earlier = Identity{}, false // a skill may have passed those of another review
	}
	r.sort()
	r.Refuted = slices.CompactFunc(r.Refuted, func(a, b AsideFinding) bool { return duplicates(a.Finding, b.Finding) })
	doubts := settle(ctx, dir, in, &r)
	r.sort()
	r.Complete = len(r.Gaps()) == 0
	return r, doubts, ctx.Err()
}

func (r *Report) sort() {
	slices.SortStableFunc(r.Findings, func(a, b TracedFinding) int { return worstFirst(a.Finding, b.Finding) })
	main, minor := r.Fold()
	r.Findings = append(append(r.Findings[:0], main...), minor...)
	for _, list := range [][]AsideFinding{r.Refuted, r.Dismissed, r.Mended, r.Unchecked} {
		slices.SortStableFunc(list, func(a, b AsideFinding) int { return worstFirst(a.Finding, b.Finding) })
	}
}

// maxOverviews is how many groups have their say in a report's opening.
const maxOverviews = 3

// overview joins what the reviewers of the groups with the most changed lines said that their parts do.
func overview(in Reviews) string {
	changed := map[string]int{}
	for _, f := range in.Change.Files {
		changed[f.Path] = f.Added + f.Removed
	}
	size := func(r GroupReview) (lines int) {
		for _, path := range r.Files {
			lines += changed[path]
		}
		return lines
	}
	var said []string
	for _, r := range slices.SortedStableFunc(slices.Values(in.Reviews), func(a, b GroupReview) int { return size(b) - size(a) }) {
		if text := strings.TrimSpace(r.Overview); text != "" && len(said) < maxOverviews && !slices.Contains(said, text) {
			said = append(said, text)
		}
	}
	return strings.Join(said, " ")
}

func worstFirst(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(severityRank(b.Severity), severityRank(a.Severity)),
		cmp.Compare(a.Path, b.Path),
		cmp.Compare(a.Line, b.Line),
	)
}

// reconcileAnalysis makes Traced and Analysis agree, as a skill may pass either alone.
func reconcileAnalysis(f TracedFinding) TracedFinding {
	a := f.Analysis
	if f.Traced == "" && (a.Determined || a.RootCause != "" || a.Fix != "" || len(a.Impact) > 0) {
		f.Traced = "ok"
	}
	if f.Traced != "ok" {
		f.Traced, f.Analysis = cmp.Or(f.Traced, "skipped"), Analysis{}
		return f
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
		outcome := FileOutcome{Path: s.Path, Status: "skipped", Reason: s.Reason}
		switch {
		case s.Failed:
			outcome.Status = "failed"
		case s.Withheld && !strings.Contains(s.Reason, "withheld"):
			outcome.Reason = "withheld: " + s.Reason
		}
		files = append(files, outcome)
	}
	slices.SortFunc(files, func(a, b FileOutcome) int { return cmp.Compare(a.Path, b.Path) })
	return files
}
