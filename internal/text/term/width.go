package term

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Width is the number of columns that a clean line takes, whatever its colours.
func Width(line string) int { return ansi.StringWidth(line) }

// Shorten cuts a clean line to a width, and marks the cut.
func Shorten(line string, width int) string { return ansi.Truncate(line, width, "…") }

// Cut ends text that is longer than limit bytes at a whole character, and marks the cut.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
