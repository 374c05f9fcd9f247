package review

import (
	"iter"
	"strconv"
	"strings"

	"skillrun/internal/lazy"
)

// A hunkLine is one line of a File's Diff.
type hunkLine struct {
	mark byte   // ' ', '+' or '-'; '@' for a hunk's header; '\\' for a note on the line before
	text string // what follows the mark; for a header, its heading, such as a function's name
	// The line's number on each side. On a side that lacks it, the number of the next line there.
	oldNumber, newNumber int
}

func (l hunkLine) added() bool     { return l.mark == '+' }
func (l hunkLine) removed() bool   { return l.mark == '-' }
func (l hunkLine) onOldSide() bool { return l.mark == ' ' || l.removed() }
func (l hunkLine) onNewSide() bool { return l.mark == ' ' || l.added() }

var hunkHeaderPattern = lazy.Regexp(`^@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@(.*)`)

// hunkLines numbers the lines of a diff.
func hunkLines(diff string) iter.Seq[hunkLine] {
	return func(yield func(hunkLine) bool) {
		l := hunkLine{oldNumber: 1, newNumber: 1}
		for raw := range strings.Lines(diff) {
			l.mark, l.text = ' ', ""
			if raw = strings.TrimSuffix(raw, "\n"); raw != "" {
				l.mark, l.text = raw[0], raw[1:]
			}
			if l.mark == '@' {
				if m := hunkHeaderPattern().FindStringSubmatch(raw); m != nil {
					l.oldNumber, l.newNumber, l.text = hunkStart(m[1], m[2]), hunkStart(m[3], m[4]), m[5]
				}
			}
			if !yield(l) {
				return
			}
			if l.onOldSide() {
				l.oldNumber++
			}
			if l.onNewSide() {
				l.newNumber++
			}
		}
	}
}

// hunkStart reads one side of a header, where an empty range names the line before it.
func hunkStart(start, count string) int {
	n, _ := strconv.Atoi(start)
	if count == ",0" {
		n++
	}
	return n
}

// hunkRange is the inverse of hunkStart.
func hunkRange(start, count int) string {
	if count == 0 {
		start--
	}
	return strconv.Itoa(start) + "," + strconv.Itoa(count)
}
