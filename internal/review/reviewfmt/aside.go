package reviewfmt

import (
	"slices"
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/text/term"
)

// An aside is a list of findings that no gate counts.
type aside struct {
	heading  string
	findings []review.AsideFinding
}

// asides returns the lists that are not empty.
func asides(r review.Report) []aside {
	all := []aside{{"Unchecked", r.Unchecked}, {"Mended", r.Mended}, {"Dismissed", r.Dismissed}, {"Refuted", r.Refuted}}
	return slices.DeleteFunc(all, func(a aside) bool { return len(a.findings) == 0 })
}

func (a aside) count() string {
	return term.Count(len(a.findings), "finding") + " " + strings.ToLower(a.heading)
}

func asideText(f review.AsideFinding) string {
	return term.Line(f.Place() + " (" + f.Severity + "): " + f.Title + idNote(f.ID))
}

func asideMarkdown(f review.AsideFinding) string {
	line := markdownSpan(f.Place()) + " " + markdownLine("("+f.Severity+"): "+f.Title+idNote(f.ID))
	if f.Reason == "" {
		return line
	}
	return line + " **Reason:** " + markdownLine(f.Reason)
}
