package reviewfmt

import (
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/text/term"
)

// An Outline is a review or a batch in the words of the other formats, for a view that lays it out itself.
// All of it is clean text. Only the fields that say so are Markdown.
type Outline struct {
	Frame
	Failures         []Failure
	Withheld         []string
	Findings         []FindingOutline
	Refuted          []RefutedOutline
	Skipped          []string
	Reviews          []Outline // of a batch
	Target, Severity string    // of a review: its short name, and its worst finding's
}

// A Failure is what could not be reviewed, and why.
type Failure struct{ What, Why string }

// A FindingOutline is one finding of an Outline.
type FindingOutline struct {
	Severity, Title, Place, Notes string
	Quote, Suggestion, Involved   string
	Detail, RootCause, Fix        string // Markdown
}

// A RefutedOutline is a finding that did not stand.
type RefutedOutline struct{ Severity, Title, Place, Reason string }

// BatchOutline returns the outline of a batch, which holds those of its reviews.
func BatchOutline(b review.Batch) Outline {
	o := Outline{Frame: batchFrame(b), Withheld: withheldLines(batchWithheld(b), term.Line, term.Line)}
	for _, f := range b.Failed {
		o.Failures = append(o.Failures, Failure{term.Line(f.Target), term.Clean(f.Error)})
	}
	for _, r := range b.Reviews {
		o.Reviews = append(o.Reviews, ReviewOutline(r))
	}
	return o
}

// ReviewOutline returns the outline of a review.
func ReviewOutline(r review.Report) Outline {
	o := Outline{Frame: reviewFrame(r), Target: term.Line(r.Target), Skipped: skippedLines(r, term.Line, term.Line)}
	o.Withheld = withheldLines(r.Withheld, term.Line, term.Line)
	for _, f := range r.Refuted {
		o.Refuted = append(o.Refuted, RefutedOutline{term.Line(f.Severity), term.Line(f.Title), term.Line(findingPlace(f.Finding)), term.Line(f.Reason)})
	}
	for _, g := range groupByReason(r.FilesWith("failed")) {
		o.Failures = append(o.Failures, Failure{joinPaths(g.paths, term.Line), term.Clean(g.reason)})
	}
	for _, f := range r.Findings {
		o.Findings = append(o.Findings, FindingOutline{
			Severity: term.Line(f.Severity), Title: term.Line(f.Title), Place: term.Line(findingPlace(f.Finding)),
			Notes: term.Line(strings.Join(findingNotes(f), ", ")), Involved: joinPaths(involvedFiles(f), term.Line),
			Quote: dedentCode(term.Clean(f.Quote)), Suggestion: dedentCode(term.Clean(f.Suggestion)),
			Detail: markdownProse(f.Detail), RootCause: markdownProse(rootCause(f)), Fix: markdownProse(f.Analysis.Fix),
		})
	}
	if o.Findings != nil {
		o.Severity = o.Findings[0].Severity
	}
	return o
}
