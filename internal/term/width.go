package term

import "github.com/charmbracelet/x/ansi"

// Width is the number of columns that a clean line takes, whatever its colours.
func Width(line string) int { return ansi.StringWidth(line) }

// Shorten cuts a clean line to a width, and marks the cut.
func Shorten(line string, width int) string { return ansi.Truncate(line, width, "…") }
