package review

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/review/hunk"
	"skillrun/internal/text/term"
)

// ShowDiff renders files for a reviewer, numbering the new side so that it need not count:
//
//	=== api/user.go (renamed from api/users.go, part 1 of 2)
//	@@ func List() {
//	40 unchanged
//	-removed
//	41+added
//	\ "|" lines were only moved from old line 7 of api/auth.go
//	42|kept
//
// Code that was re-indented, or moved within these files, stands once. What was edited on the way is shown among it.
// Content always follows a gutter and has its control characters escaped, so it cannot pass for a header or a note.
func ShowDiff(files []File) string {
	var b strings.Builder
	for i, lines := range shownLines(files) {
		if i > 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintf(&b, "=== %s (%s)\n", showPath(files[i].Path), showStatus(files[i]))
		showLines(&b, lines)
	}
	return b.String()
}

func showLines(b *strings.Builder, lines []shownLine) {
	write := func(gutter, text string) {
		b.WriteString(gutter)
		b.WriteString(term.Clean(text))
		b.WriteByte('\n')
	}
	var how, movedTo string // as the last notes said
	for _, l := range lines {
		for _, text := range l.dropped {
			write("-", text)
		}
		if l.how != "" && l.how != how {
			how = l.how
			write(`\ "|" lines were only `, how)
		}
		switch {
		case l.Mark == hunk.Header:
			how = ""
			write("@@", l.Text)
		case l.Removed() && l.movedTo != "":
			if l.movedTo != movedTo {
				movedTo = l.movedTo
				write(`\ code moved from here to `, movedTo)
			}
			continue
		case l.OnNewSide(), l.Mark == keptMark:
			write(strconv.Itoa(l.New)+string(l.Mark), l.Text)
		default:
			write(string(l.Mark), l.Text)
		}
		if l.note != "" {
			write(`\`, l.note)
		}
	}
}

func showStatus(f File) string {
	status := f.Status
	if f.OldPath != "" {
		status = "renamed from " + showPath(f.OldPath)
	}
	if f.Parts > 0 {
		status += fmt.Sprintf(", part %d of %d", f.Part, f.Parts)
	}
	return status
}

// showPath quotes a path only if it could break its line.
func showPath(path string) string {
	if term.Line(path) != path {
		return strconv.Quote(path)
	}
	return path
}

// othersBudget bounds the list of other files, at about a thousand tokens.
const othersBudget = 4 << 10

// OtherFiles lists the changed files that are not among files, a line each, those
// that share the most folders with one of files first. It holds no sizes or counts
// of lines, so that editing one file leaves the other groups' requests as they were.
func OtherFiles(files []File, change Change) string {
	own, above := map[string]bool{}, foldersAbove(files)
	for _, f := range files {
		own[f.Path] = true
	}
	pathOf := func(i int) string { // the skipped files are numbered on from the others
		if i < len(change.Files) {
			return change.Files[i].Path
		}
		return change.Skipped[i-len(change.Files)].Path
	}
	var byNearness [][]int
	for i := range len(change.Files) + len(change.Skipped) {
		n := nearness(pathOf(i), above)
		for len(byNearness) <= n {
			byNearness = append(byNearness, nil)
		}
		byNearness[n] = append(byNearness[n], i)
	}
	var lines []string
	room := othersBudget
	for _, others := range slices.Backward(byNearness) {
		slices.SortFunc(others, func(a, b int) int { return cmp.Compare(pathOf(a), pathOf(b)) })
		for _, i := range others {
			if own[pathOf(i)] || i >= len(change.Files) && pathOf(i) == DismissalFile { // so that a dismissal changes no request
				continue
			}
			status := "not reviewed" // the reason may tell of its content
			if i < len(change.Files) {
				status = showStatus(change.Files[i])
			}
			line := fmt.Sprintf("%s (%s)", showPath(pathOf(i)), status)
			if room -= len(line) + 1; room < 0 {
				return strings.Join(append(lines, "and more"), "\n") // a count would change every group's request when one file is added
			}
			lines = append(lines, line)
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "(none)")
}

// nearness is twice the number of folders that lead to path and are in above, and
// one more if path lies directly in the last of them.
func nearness(path string, above map[string]bool) int {
	n := 0
	for i, c := range path {
		if c == '/' {
			if !above[path[:i+1]] {
				return n
			}
			n += 2
		}
	}
	return n + 1
}
