package reviewfmt

import (
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/text/term"
)

// An outline is a review or a batch in the words of the other formats, for page.html.
// All of it is clean text. Only the fields that say so are Markdown.
type outline struct {
	Frame
	Overview         string
	Failures         []failure
	Withheld         []string
	Findings         []findingOutline
	Minor            []findingOutline
	Asides           []asideOutline
	Skipped          []string
	Reviews          []outline // of a batch
	Target, Severity string    // of a review: its short name, and its worst finding's
}

type failure struct{ What, Why string }

type findingOutline struct {
	Severity, Title, Place, Notes       string
	Quote, Suggestion, Involved, AlsoAt string
	Detail, RootCause, Fix              string // Markdown
}

type asideOutline struct {
	Heading  string
	Findings []asideItem
}

type asideItem struct{ Severity, Title, Place, Reason string }

func batchOutline(b review.Batch) outline {
	o := outline{Frame: batchFrame(b), Withheld: withheldLines(batchWithheld(b), term.Line, term.Line)}
	for _, f := range b.Failed {
		o.Failures = append(o.Failures, failure{term.Line(f.Target), term.Clean(f.Error)})
	}
	for _, r := range b.Reviews {
		o.Reviews = append(o.Reviews, reviewOutline(r))
	}
	return o
}

func reviewOutline(r review.Report) outline {
	o := outline{Frame: reviewFrame(r), Target: term.Line(r.Target), Skipped: skippedLines(r, term.Line, term.Line)}
	o.Withheld = withheldLines(r.Withheld, term.Line, term.Line)
	for _, a := range asides(r) {
		list := asideOutline{Heading: a.count()}
		for _, f := range a.findings {
			list.Findings = append(list.Findings, asideItem{term.Line(f.Severity), term.Line(f.Title + idNote(f.ID)), term.Line(f.Place()), term.Line(f.Reason)})
		}
		o.Asides = append(o.Asides, list)
	}
	for _, g := range groupByReason(r.FilesWith("failed")) {
		o.Failures = append(o.Failures, failure{joinPaths(g.paths, term.Line), term.Clean(g.reason)})
	}
	o.Overview = term.Line(r.Overview)
	main, minor := r.Fold()
	o.Findings, o.Minor = findingOutlines(main), findingOutlines(minor)
	if o.Findings != nil {
		o.Severity = o.Findings[0].Severity
	}
	return o
}

func findingOutlines(findings []review.TracedFinding) (outlines []findingOutline) {
	for _, f := range findings {
		outlines = append(outlines, findingOutline{
			Severity: term.Line(f.Severity), Title: term.Line(f.Title), Place: term.Line(f.Place()),
			Notes: term.Line(strings.Join(findingNotes(f), ", ")), Involved: joinPaths(involvedFiles(f), term.Line), AlsoAt: joinPaths(f.AlsoAt, term.Line),
			Quote: dedentCode(term.Clean(f.Quote)), Suggestion: dedentCode(term.Clean(f.Suggestion)),
			Detail: markdownProse(f.Detail), RootCause: markdownProse(rootCause(f)), Fix: markdownProse(f.Analysis.Fix),
		})
	}
	return outlines
}
