package reviewfmt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/term"
)

// Skipped files are summed up past these counts. Failed files never are.
const (
	maxSkipReasons = 10
	maxSkipNames   = 5
)

// reviewHeadline returns the start of a report's first line, and what was compared.
func reviewHeadline(r review.Report) (title, compared string) {
	compared = cmp.Or(r.Summary, r.Target)
	switch {
	case !r.Complete:
		return "INCOMPLETE code review", compared
	case emptyReview(r):
		return "Nothing to review", strings.TrimPrefix(compared, "Nothing to review: ")
	}
	return "Code review", compared
}

// emptyReview reports whether no file changed, so that the headline says it all.
func emptyReview(r review.Report) bool {
	return r.Complete && len(r.Files) == 0 && len(r.Findings) == 0
}

// filesByReason are the files that failed, or were skipped, for one reason.
type filesByReason struct {
	reason string
	paths  []string
}

// groupByReason lists the files of one status, the commonest reason first.
func groupByReason(r review.Report, status string) []filesByReason {
	var groups []filesByReason
	index := map[string]int{}
	for _, f := range r.FilesWith(status) {
		reason := f.SharedReason()
		if _, ok := index[reason]; !ok {
			index[reason] = len(groups)
			groups = append(groups, filesByReason{reason: reason})
		}
		g := &groups[index[reason]]
		g.paths = append(g.paths, f.Path)
	}
	slices.SortStableFunc(groups, func(a, b filesByReason) int { return cmp.Compare(len(b.paths), len(a.paths)) })
	return groups
}

// skippedLines sums up the skipped files in a few lines, formatting reasons and paths as told.
func skippedLines(r review.Report, reason, path func(string) string) []string {
	var lines []string
	left := len(r.FilesWith("skipped"))
	for i, g := range groupByReason(r, "skipped") {
		if i == maxSkipReasons {
			return append(lines, "and "+term.Number(left)+" more for other reasons")
		}
		line := reason(g.reason) + ": " + joinPaths(g.paths[:min(len(g.paths), maxSkipNames)], path)
		if more := len(g.paths) - maxSkipNames; more > 0 {
			line += " and " + term.Number(more) + " more"
		}
		lines = append(lines, line)
		left -= len(g.paths)
	}
	return lines
}

func joinPaths(paths []string, format func(string) string) string {
	formatted := make([]string, len(paths))
	for i, p := range paths {
		formatted[i] = format(p)
	}
	return strings.Join(formatted, ", ")
}

func failedHeading(r review.Report) string {
	return term.Count(len(r.FilesWith("failed")), "file") + " could not be reviewed"
}

// reviewTally is a report's closing line.
func reviewTally(r review.Report) string {
	reviewed, skipped := len(r.FilesWith("reviewed")), len(r.FilesWith("skipped"))
	var tally string
	switch {
	case len(r.Findings) > 0:
		tally = severityCounts(r) + " in " + term.Count(reviewed, "file") + " reviewed"
	case !r.Complete:
		tally = term.Count(reviewed, "file") + " reviewed"
	case reviewed == 0:
		return "Nothing to review: every changed file was skipped."
	default:
		tally = "No issues found in " + term.Count(reviewed, "file") + " reviewed"
	}
	if skipped > 0 {
		tally += "; " + term.Number(skipped) + " skipped"
	}
	if !r.Complete {
		return fmt.Sprintf("%s.\nThe review is incomplete: %s.", tally, failedHeading(r))
	}
	return tally + "."
}

func severityCounts(r review.Report) string {
	var counts []string
	for _, severity := range review.Severities {
		switch n := r.Count(severity); {
		case n == 0:
		case severity == "critical":
			counts = append(counts, term.Number(n)+" critical")
		default:
			counts = append(counts, term.Count(n, severity))
		}
	}
	return strings.Join(counts, ", ")
}

// findingPlace is path:line, the form that terminals and editors open.
func findingPlace(f review.TracedFinding) string {
	if f.Line == 0 {
		return f.Path
	}
	return fmt.Sprintf("%s:%d", f.Path, f.Line)
}

// findingNotes are the remarks that follow a finding's place.
func findingNotes(f review.TracedFinding) (notes []string) {
	switch {
	case f.Line == 0:
		notes = append(notes, "line not found")
	case f.EndLine > f.Line:
		notes = append(notes, fmt.Sprintf("to line %d", f.EndLine))
	}
	if f.Category != "" {
		notes = append(notes, f.Category)
	}
	return notes
}

// rootCause returns what to print after "Root cause:", or nothing if none was sought.
func rootCause(f review.TracedFinding) string {
	switch {
	case f.Traced == "failed":
		return "not known, because the analysis failed"
	case f.Traced == "blocked":
		return "not known, because a step before the analysis failed"
	case f.Analysis.Determined:
		return f.Analysis.RootCause
	case f.Traced == "ok":
		return strings.TrimSpace("undetermined\n" + f.Analysis.RootCause)
	}
	return ""
}

// findingParagraphs is a finding as clean, plain text, for a tool that shows it beside the code.
func findingParagraphs(f review.TracedFinding) []string {
	paragraphs := []string{cmp.Or(strings.TrimSpace(term.Line(f.Title)), "A finding without a title")}
	add := func(label, text string) {
		if strings.TrimSpace(text) != "" {
			paragraphs = append(paragraphs, label+strings.TrimRight(term.Clean(text), " \t\n"))
		}
	}
	add("", f.Detail)
	if f.Line == 0 {
		add("", "The line was not found; the change may have removed it.\n"+dedentCode(f.Quote))
	}
	add("Suggestion:\n", dedentCode(f.Suggestion))
	add("Root cause: ", rootCause(f))
	add("Fix: ", f.Analysis.Fix)
	return paragraphs
}

// involvedFiles are the other files that a finding or its root cause names.
func involvedFiles(f review.TracedFinding) []string {
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Analysis.Impact, f.RelatedFiles))))
	return slices.DeleteFunc(paths, func(path string) bool { return path == f.Path || strings.TrimSpace(path) == "" })
}

// dedentCode removes blank lines around code, and the indentation that its lines share.
func dedentCode(code string) string {
	var lines []string
	var margin string
	for line := range strings.Lines(strings.TrimRight(code, " \t\n")) {
		text := strings.TrimLeft(line, " \t")
		switch {
		case text == "\n":
			if lines != nil {
				lines = append(lines, text)
			}
			continue
		case lines == nil:
			margin = line[:len(line)-len(text)]
		}
		for !strings.HasPrefix(line, margin) {
			margin = margin[:len(margin)-1]
		}
		lines = append(lines, line)
	}
	for i := range lines {
		lines[i] = strings.TrimPrefix(lines[i], margin)
	}
	return strings.Join(lines, "")
}
