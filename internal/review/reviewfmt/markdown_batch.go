package reviewfmt

import (
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/text/term"
)

// batchMarkdown renders a batch in the order of [batchText], with each report folded away.
func batchMarkdown(b review.Batch) string {
	var blocks []string
	if len(b.Failed) > 0 {
		var items []string
		for _, f := range b.Failed {
			items = append(items, markdownSpan(f.Target)+": "+markdownLine(f.Error))
		}
		blocks = append(blocks, "## Failed", markdownList(items))
	}
	blocks = append(blocks, withheldMarkdown(batchWithheld(b))...)
	if len(b.Reviews) > 0 {
		blocks = append(blocks, "## Reviews", markdownBatchTable(b.Reviews))
	}
	for i, r := range b.Reviews {
		summary := fmt.Sprintf("<details><summary>%d. <code>%s</code></summary>", i+1, html.EscapeString(term.Line(r.Target)))
		blocks = append(blocks, summary, "#"+strings.TrimSuffix(reviewMarkdown(r), "\n"), "</details>")
	}
	return batchFrame(b).markdown(blocks)
}

func markdownBatchTable(reviews []review.Report) string {
	lines := []string{"| | Target | Critical | Warnings | Suggestions | Files | Worst finding |", "|--:|---|--:|--:|--:|--:|---|"}
	for i, r := range reviews {
		cells := slices.Concat([]string{strconv.Itoa(i + 1), markdownSpan(r.Target)}, batchCounts(r), []string{markdownLine(batchVerdict(r))})
		for j, cell := range cells {
			cells[j] = strings.ReplaceAll(cell, "|", `\|`) // it ends a cell even in code
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n")
}
