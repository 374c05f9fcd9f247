package reviewfmt

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"skillrun/internal/review"
	"skillrun/internal/term"
)

// Text writes for a terminal, with its colours and its width.
var Text = Format{styled(reviewText), styled(batchText)}

// maxQuoteWidth keeps a quote of minified code from filling the screen.
const maxQuoteWidth = 240

// reviewText renders a review for a terminal: what was compared, the files that
// failed, the findings, the files that were skipped, and a count.
func reviewText(r review.Report, style term.Style) string {
	t := terminal{style}
	title, compared := reviewHeadline(r)
	tally := t.Bold(t.Wrap(reviewTally(r), ""))
	switch {
	case !r.Complete:
		title, tally = t.Red(title), t.Red(tally)
	case len(r.Findings) == 0 && len(r.FilesWith("reviewed")) > 0:
		tally = t.Green(tally)
	}
	blocks := []string{t.Bold(title+":") + " " + term.Line(compared)}
	if emptyReview(r) {
		return blocks[0] + "\n"
	}
	if failed := groupByReason(r, "failed"); len(failed) > 0 {
		lines := []string{t.Bold(t.Red(failedHeading(r) + ":"))}
		for _, g := range failed {
			for _, path := range g.paths {
				lines = append(lines, "  "+term.Line(path))
			}
			lines = append(lines, t.labelled("Cause", g.reason, "    "))
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	for _, f := range r.Findings {
		blocks = append(blocks, t.finding(f)...)
	}
	if lines := skippedLines(r, term.Line, term.Line); len(lines) > 0 {
		for i, line := range lines {
			lines[i] = strings.TrimPrefix(t.Wrap(line, "    "), "  ")
		}
		blocks = append(blocks, t.Dim("Skipped:\n"+strings.Join(lines, "\n")))
	}
	return strings.Join(append(blocks, tally), "\n\n") + "\n"
}

type terminal struct{ term.Style }

// finding returns the paragraphs of one finding. All but its first line are
// indented, so no text of a model's can pass for another part of the report.
func (t terminal) finding(f review.TracedFinding) []string {
	const indent = "  "
	head := t.severity(f.Severity) + " " + t.Cyan(term.Line(findingPlace(f)))
	if notes := findingNotes(f); len(notes) > 0 {
		head += t.Dim(" (" + term.Line(strings.Join(notes, ", ")) + ")")
	}
	blocks := []string{head + "\n" + t.Bold(t.Wrap(term.Line(f.Title), indent))}
	if quote := terminalCode(f.Quote); quote != nil {
		for i, line := range quote {
			quote[i] = indent + t.Dim("│") + " " + ansi.Truncate(line, maxQuoteWidth, "…")
		}
		blocks = append(blocks, strings.Join(quote, "\n"))
	}
	if detail := strings.TrimSpace(term.Clean(f.Detail)); detail != "" {
		blocks = append(blocks, t.Wrap(detail, indent))
	}
	if len(f.RelatedFiles) > 0 {
		blocks = append(blocks, t.labelled("Related", joinPaths(f.RelatedFiles, term.Line), indent))
	}
	if code := terminalCode(f.Suggestion); code != nil {
		for i, line := range code {
			code[i] = indent + t.Dim("│") + " " + t.Green(line)
		}
		blocks = append(blocks, indent+t.Bold("Suggestion:")+"\n"+strings.Join(code, "\n"))
	}
	if cause := rootCause(f); cause != "" {
		block := t.labelled("Root cause", cause, indent)
		if len(f.Analysis.Impact) > 0 {
			block += "\n" + t.labelled("Impact", joinPaths(f.Analysis.Impact, term.Line), indent)
		}
		if f.Analysis.Fix != "" {
			block += "\n" + t.labelled("Fix", f.Analysis.Fix, indent)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func (t terminal) severity(severity string) string {
	label := t.Bold(term.Line(strings.ToUpper(severity)))
	switch severity {
	case "critical":
		return t.Red(label)
	case "warning":
		return t.Yellow(label)
	}
	return label
}

// labelled wraps untrusted text after a label, which hangs out to the left of it.
func (t terminal) labelled(label, text, indent string) string {
	return strings.TrimPrefix(t.Wrap(t.Bold(label+":")+" "+strings.TrimSpace(term.Clean(text)), indent+"  "), "  ")
}

func terminalCode(code string) []string {
	if code = dedentCode(term.Clean(code)); code == "" {
		return nil
	}
	return strings.Split(strings.ReplaceAll(code, "\t", "    "), "\n")
}
