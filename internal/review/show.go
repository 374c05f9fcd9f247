package review

import (
	"fmt"
	"strconv"
	"strings"

	"skillrun/internal/review/hunk"
	"skillrun/internal/text/term"
)

// ShowDiff renders files for a reviewer, numbering the new side so that it need not count:
//
//	=== api/user.go (renamed from api/users.go, part 1 of 2)
//	@@ func List() {
//	40  unchanged
//	   -removed
//	41 +added
//
// Content always follows a gutter and has its control characters escaped, so it
// cannot pass for a header.
func ShowDiff(files []File) string {
	var b strings.Builder
	for i, f := range files {
		if i > 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintf(&b, "=== %s (%s)\n", showPath(f.Path), showStatus(f))
		for l := range hunk.Lines(f.Diff) {
			number := strconv.Itoa(l.New)
			switch {
			case l.Mark == hunk.Header:
				b.WriteString("@@")
			case l.OnNewSide():
				fmt.Fprintf(&b, "%s %c", number, l.Mark)
			default:
				fmt.Fprintf(&b, "%*s %c", len(number), "", l.Mark)
			}
			b.WriteString(term.Clean(l.Text))
			b.WriteByte('\n')
		}
	}
	return b.String()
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
