package review

import "strings"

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
	for l := range hunkLines(diff) {
		if !l.added() && !l.removed() || strings.TrimSpace(l.text) == "" {
			continue
		}
		n := l.newNumber
		if l.removed() {
			n-- // it stood after this line
		}
		f := o.functionAt(n)
		if f == nil || l.removed() && n == f.last && indentOf(l.text) <= f.indent {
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
		hunk []hunkLine
	)
	oldNumber, newNumber := 1, 1 // of the next line
	flush := func() {
		if len(hunk) > 0 {
			wide.WriteString(formatHunk(o.heading(hunk[0].newNumber), hunk))
			hunk = hunk[:0]
		}
	}
	fillUpTo := func(end int) {
		for ; newNumber < end; oldNumber, newNumber = oldNumber+1, newNumber+1 {
			if !shown[newNumber] {
				flush()
				continue
			}
			text, ended := strings.CutSuffix(o.lines[newNumber], "\n")
			hunk = append(hunk, hunkLine{' ', text, oldNumber, newNumber})
			if !ended {
				hunk = append(hunk, hunkLine{mark: '\\', text: " No newline at end of file"})
			}
		}
	}
	for l := range hunkLines(diff) {
		if l.mark == '@' {
			fillUpTo(l.newNumber)
			continue
		}
		hunk = append(hunk, l)
		if l.onOldSide() {
			oldNumber++
		}
		if l.onNewSide() {
			newNumber++
		}
	}
	fillUpTo(len(o.lines))
	flush()
	return strings.Clone(wide.String()) // without its spare capacity, as it lasts the whole run
}
