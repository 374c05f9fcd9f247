package review

import (
	"strings"

	"skillrun/internal/review/hunk"
)

const (
	// maxWholeFunction is the most lines of a function that is shown whole.
	maxWholeFunction = 100
	// nearbyLines is how much of a longer one is shown on each side of a changed line.
	nearbyLines = 15
	// widenBudget bounds what functions add to one file's diff, at some 1,500 tokens.
	widenBudget = 6 << 10
	// maxOutlinedFile is the size of the largest file in which functions are looked for.
	maxOutlinedFile = 1 << 20
)

// widen adds to a diff, as unchanged lines, the functions around its changes. Text is
// the file's new side. Where whole functions are over the budget it adds their nearby
// lines, and where those are too, nothing. It never makes a diff too large for a request.
func widen(diff, text string, lang language) string {
	o := outlineOf(text, lang)
	limit := min(diffWeight(diff)+widenBudget, requestBudget)
	for _, whole := range []bool{true, false} {
		if wide := o.withLines(diff, o.aroundChanges(diff, whole)); diffWeight(wide) <= limit {
			return wide
		}
	}
	return diff
}

// aroundChanges marks the lines to show of each function that the diff changes.
func (o outline) aroundChanges(diff string, whole bool) []bool {
	shown := make([]bool, len(o.lines))
	for l := range hunk.Lines(diff) {
		if !l.Added() && !l.Removed() || strings.TrimSpace(l.Text) == "" {
			continue
		}
		n := l.New
		if l.Removed() {
			n-- // it stood after this line
		}
		f := o.functionAt(n)
		if f == nil || l.Removed() && n == f.last && indentOf(l.Text) <= f.indent {
			continue
		}
		first, last := f.first, f.last
		if !whole || !f.short() {
			first, last = max(first, n-nearbyLines), min(last, n+nearbyLines)
		}
		for i := first; i <= last; i++ {
			shown[i] = true
		}
	}
	return shown
}

// withLines returns the diff with the marked lines in it. Hunks that then meet become one.
func (o outline) withLines(diff string, shown []bool) string {
	var (
		wide strings.Builder
		open []hunk.Line // the hunk that is being written
	)
	oldNumber, newNumber := 1, 1 // of the next line
	flush := func() {
		if len(open) > 0 {
			wide.WriteString(hunk.Format(o.heading(open[0].New), open))
			open = open[:0]
		}
	}
	fillUpTo := func(end int) {
		for ; newNumber < end; oldNumber, newNumber = oldNumber+1, newNumber+1 {
			if !shown[newNumber] {
				flush()
				continue
			}
			text, ended := strings.CutSuffix(o.lines[newNumber], "\n")
			open = append(open, hunk.Line{Mark: ' ', Text: text, Old: oldNumber, New: newNumber})
			if !ended {
				open = append(open, hunk.Line{Mark: hunk.Note, Text: " No newline at end of file"})
			}
		}
	}
	for l := range hunk.Lines(diff) {
		if l.Mark == hunk.Header {
			fillUpTo(l.New)
			continue
		}
		open = append(open, l)
		oldNumber, newNumber = l.Next()
	}
	fillUpTo(len(o.lines))
	flush()
	return strings.Clone(wide.String()) // without its spare capacity, as it lasts the whole run
}
