package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/term"
)

// Diagnostics shows each problem with its line, and a mark under its place.
func Diagnostics(problems syntax.Diagnostics, style term.Style) string {
	var b strings.Builder
	for _, d := range problems {
		severity := style.Red("error:")
		if d.Severity == syntax.Warning {
			severity = style.Yellow("warning:")
		}
		place := style.Bold(fmt.Sprintf("%s:%d:%d:", term.Line(d.File), d.Line, d.Column))
		b.WriteString(withHangingIndent(style, place+" "+severity+" "+term.Line(d.Message), "    "))
		if strings.TrimSpace(d.Source) != "" {
			number := strconv.Itoa(d.Line)
			before, rest := excerpt(d, cmp.Or(style.Width, maxExcerptWidth)-len("  "+number+" | "))
			fmt.Fprintf(&b, "  %s %s%s\n", style.Dim(number+" |"), before, rest)
			fmt.Fprintf(&b, "  %s %s%s\n", style.Dim(strings.Repeat(" ", len(number))+" |"), strings.Repeat(" ", term.Width(before)), style.Green("^"))
		}
	}
	return b.String()
}

const maxExcerptWidth = 200

// excerpt cuts a diagnostic's line at its column, and shortens it around that to fit
// the room, since a mark under a line that wraps points at nothing.
func excerpt(d syntax.Diagnostic, room int) (before, rest string) {
	line := []rune(strings.ReplaceAll(d.Source, "\t", " "))
	column := max(0, min(d.Column-1, len(line)))
	from, to := max(0, column-2*room), min(len(line), column+2*room) // the line may be megabytes long
	before, rest = term.Clean(string(line[from:column])), term.Clean(string(line[column:to]))
	if excess := term.Width(before) - max(room/2, room-term.Width(rest)); excess > 0 {
		before = ansi.TruncateLeft(before, excess+1, "…")
	}
	return before, term.Shorten(rest, room-term.Width(before))
}
