package review

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	// requestBudget bounds the diffs of one request, in bytes as they are shown.
	// That is some 25,000 to 30,000 tokens, which leaves a reviewer room to read files.
	requestBudget = 96 << 10
	// gutterWeight allows for the number that ShowDiff puts before each line.
	gutterWeight = 6
	// hunkReserve leaves room for the header and the notes of a hunk that is cut.
	hunkReserve = 512

	continuedNote = " This line continues in the next part"
)

func diffWeight(diff string) int { return len(diff) + gutterWeight*strings.Count(diff, "\n") }

// splitFile returns f, or its parts if its diff is over the budget.
func splitFile(f File, budget int) []File {
	if diffWeight(f.Diff) <= budget {
		return []File{f}
	}
	var diffs [][]string
	room := 0
	for _, hunk := range cutHunks(f.Diff, budget-hunkReserve) {
		if diffWeight(hunk) > room {
			diffs = append(diffs, nil)
			room = budget
		}
		diffs[len(diffs)-1] = append(diffs[len(diffs)-1], hunk)
		room -= diffWeight(hunk)
	}
	parts := make([]File, len(diffs))
	for i, hunks := range diffs {
		f.Diff, f.Part, f.Parts = strings.Join(hunks, ""), i+1, len(diffs)
		f.countLines()
		parts[i] = f
	}
	return parts
}

// cutHunks returns the hunks of a diff, cutting those whose lines weigh more than
// limit. Each piece of a line that is too long starts a hunk, and so keeps its number.
func cutHunks(diff string, limit int) []string {
	var (
		hunks   []string
		heading string
		lines   []hunkLine
		weight  int
	)
	flush := func() {
		if len(lines) > 0 {
			hunks = append(hunks, formatHunk(heading, lines))
			heading, lines, weight = "", nil, 0
		}
	}
	for l := range hunkLines(diff) {
		if l.mark == '@' {
			flush()
			heading = l.text
			continue
		}
		if l.mark != '\\' && weight+len(l.text) > limit {
			flush()
		}
		for len(l.text) > limit {
			end := limit
			for end > limit-utf8.UTFMax && !utf8.RuneStart(l.text[end]) {
				end--
			}
			piece := l
			piece.text, l.text = l.text[:end], l.text[end:]
			lines = append(lines, piece, hunkLine{mark: '\\', text: continuedNote})
			flush()
		}
		lines = append(lines, l)
		weight += len(l.text) + diffWeight("+\n")
	}
	flush()
	return hunks
}

func formatHunk(heading string, lines []hunkLine) string {
	var body strings.Builder
	oldCount, newCount := 0, 0
	for _, l := range lines {
		if l.onOldSide() {
			oldCount++
		}
		if l.onNewSide() {
			newCount++
		}
		body.WriteByte(l.mark)
		body.WriteString(l.text)
		body.WriteByte('\n')
	}
	return fmt.Sprintf("@@ -%s +%s @@%s\n%s",
		hunkRange(lines[0].oldNumber, oldCount), hunkRange(lines[0].newNumber, newCount), heading, &body)
}
