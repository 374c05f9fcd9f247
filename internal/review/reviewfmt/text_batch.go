package reviewfmt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"skillrun/internal/review"
	"skillrun/internal/text/term"
)

const (
	// batchWidth is that of the table where no terminal says otherwise.
	batchWidth     = 80
	maxTargetWidth = 24
)

// batchText renders a batch for a terminal: the targets that failed, the withheld files, a line
// for each review, then the reports under the numbers of their lines, and a count.
func batchText(b review.Batch, style term.Style) string {
	t, frame := terminal{style}, batchFrame(b)
	if frame.empty() {
		return t.headline(frame) + "\n"
	}
	blocks := []string{t.headline(frame)}
	if len(b.Failed) > 0 {
		lines := []string{t.Bold(t.Red("Failed:"))}
		for _, f := range b.Failed {
			lines = append(lines, t.labelled(term.Line(f.Target), f.Error, "  "))
		}
		blocks = append(blocks, strings.Join(lines, "\n"))
	}
	blocks = append(blocks, t.withheld(batchWithheld(b))...)
	width := cmp.Or(t.Width, batchWidth)
	if len(b.Reviews) > 0 {
		blocks = append(blocks, t.table(b.Reviews, width))
	}
	for i, r := range b.Reviews {
		rule := fmt.Sprintf("── %d. %s ", i+1, term.Line(r.Target))
		rule += strings.Repeat("─", max(0, width-term.Width(rule)))
		blocks = append(blocks, t.Cyan(rule)+"\n"+strings.TrimSuffix(reviewText(r, style), "\n"))
	}
	return strings.Join(append(blocks, t.Cyan(strings.Repeat("─", width))+"\n"+t.tally(frame)), "\n\n") + "\n"
}

// table has one line for each review, cut to the width.
func (t terminal) table(reviews []review.Report, width int) string {
	rows := [][]string{{"", "TARGET", "CRIT", "WARN", "SUGG", "FILES", "WORST FINDING"}}
	for i, r := range reviews {
		number := fmt.Sprintf("%*d", len(strconv.Itoa(len(reviews))), i+1)
		rows = append(rows, slices.Concat([]string{number, shortTarget(r.Target)}, batchCounts(r), []string{term.Line(batchVerdict(r))}))
	}
	lines := strings.Split(strings.TrimSuffix(term.Table(rows), "\n"), "\n")
	for i, line := range lines {
		switch line = term.Shorten(line, width); {
		case i == 0:
			lines[i] = t.Bold(line)
		case !reviews[i-1].Complete || reviews[i-1].Count("critical") > 0:
			lines[i] = t.Red(line)
		case reviews[i-1].Count("warning") > 0:
			lines[i] = t.Yellow(line)
		default:
			lines[i] = line
		}
	}
	return strings.Join(lines, "\n")
}

// shortTarget keeps the end, as that is where ranges from one base and addresses on one forge differ.
func shortTarget(target string) string {
	target = term.Line(target)
	if excess := term.Width(target) - maxTargetWidth; excess > 0 {
		return ansi.TruncateLeft(target, excess+1, "…")
	}
	return target
}
