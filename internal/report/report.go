// Package report shows runs, plans and results to people and to scripts.
//
// Each view of a run folds the engine's events, and computes nothing of its own.
// Text from a skill, a repository or a model is cleaned before it is written, so that
// it cannot drive a terminal.
package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"skillrun/internal/term"
	"skillrun/skill"
)

// JSON lets these through, and a terminal acts on them.
var controls = regexp.MustCompile(`[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// WriteJSON writes an indented value that is safe to show at a terminal.
func WriteJSON[T any](w io.Writer, value T) error {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := w.Write(controls.ReplaceAllFunc(b.Bytes(), func(control []byte) []byte {
		r, _ := utf8.DecodeRune(control)
		return fmt.Appendf(nil, `\u%04x`, r)
	}))
	return err
}

// Diagnostics shows each problem with its line, and a mark under its place.
func Diagnostics(problems skill.Diagnostics, style term.Style) string {
	var b strings.Builder
	for _, d := range problems {
		severity := style.Red("error:")
		if d.Severity == skill.Warning {
			severity = style.Yellow("warning:")
		}
		place := style.Bold(fmt.Sprintf("%s:%d:%d:", term.Line(d.File), d.Line, d.Column))
		b.WriteString(hanging(style, "", place+" "+severity+" "+term.Line(d.Message), "    "))
		if strings.TrimSpace(d.Source) != "" {
			number := strconv.Itoa(d.Line)
			before, rest := excerpt(d, cmp.Or(style.Width, widestExcerpt)-len("  "+number+" | "))
			fmt.Fprintf(&b, "  %s %s%s\n", style.Dim(number+" |"), before, rest)
			fmt.Fprintf(&b, "  %s %s%s\n", style.Dim(strings.Repeat(" ", len(number))+" |"), strings.Repeat(" ", term.Width(before)), style.Green("^"))
		}
	}
	return b.String()
}

const widestExcerpt = 200

// excerpt cuts a diagnostic's line at its column, and shortens it around that to fit
// the room, since a mark under a line that wraps points at nothing.
func excerpt(d skill.Diagnostic, room int) (before, rest string) {
	line := []rune(strings.ReplaceAll(d.Source, "\t", " "))
	column := max(0, min(d.Column-1, len(line)))
	before, rest = term.Clean(string(line[:column])), term.Clean(string(line[column:]))
	if excess := term.Width(before) - max(room/2, room-term.Width(rest)); excess > 0 {
		before = ansi.TruncateLeft(before, excess+1, "…")
	}
	return before, term.Shorten(rest, room-term.Width(before))
}

// hanging writes text under an indent, and its further lines deeper. It wraps only for
// a terminal: in a log or a pipe, a message stays on the line where grep finds it.
func hanging(style term.Style, indent, text, deeper string) string {
	if style.Width == 0 {
		return indent + strings.ReplaceAll(text, "\n", "\n"+indent+deeper) + "\n"
	}
	return indent + strings.TrimPrefix(style.Wrap(text, indent+deeper), indent+deeper) + "\n"
}

// Message is a line for stderr: a mark, and text that is cleaned and wrapped.
func Message(style term.Style, mark, text string) string {
	return hanging(style, "", mark+" "+term.Clean(text), "  ")
}

// Number writes a number with its commas.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number with its noun, as in "1,200 calls".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Table lines up rows of clean cells. The last column is not padded.
func Table(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], term.Width(cell))
		}
	}
	var b strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-term.Width(cell)+2))
		}
		b.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return b.String()
}
