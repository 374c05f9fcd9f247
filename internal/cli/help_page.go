package cli

import (
	"cmp"
	"fmt"
	"strings"

	"skillrun/internal/text/lazy"
	"skillrun/internal/text/term"
)

const (
	helpWidth     = 80
	maxLabelWidth = 24 // a wider one has its text on the next line
)

// A helpPage is a paragraph, and sections under it.
type helpPage struct {
	about    string
	sections []helpSection
}

// A helpSection has lines that stay as they are, or rows of a label and its text.
type helpSection struct {
	heading, lines string
	rows           [][2]string
}

var beforeNote = lazy.Regexp(`^.*\S {3,}`)

// withNoteWrapped wraps the note beside an example in its own column. A command is never broken.
func withNoteWrapped(example string, style term.Style) string {
	typed := beforeNote().FindString(example)
	note, indent := example[len(typed):], strings.Repeat(" ", term.Width(typed))
	if typed == "" {
		return example
	}
	return typed + strings.TrimPrefix(style.Wrap(note, indent), indent)
}

// text writes the page for one of the binaries.
func (p helpPage) text(program string, style term.Style) string {
	style.Width = min(cmp.Or(style.Width, helpWidth), helpWidth)
	column := 0
	for _, s := range p.sections {
		for _, row := range s.rows {
			if width := term.Width(row[0]); width <= maxLabelWidth {
				column = max(column, width)
			}
		}
	}
	indent := strings.Repeat(" ", column+4)

	var b strings.Builder
	fmt.Fprintln(&b, style.Wrap(strings.Replace(p.about, "skillrun ", program+" ", 1), ""))
	for _, s := range p.sections {
		if s.lines != "" || s.rows != nil {
			fmt.Fprintf(&b, "\n%s\n", style.Bold(s.heading+":"))
		}
		for line := range strings.Lines(s.lines) {
			line = strings.Replace(line, "skillrun ", program+" ", 1)
			fmt.Fprintln(&b, withNoteWrapped("  "+strings.TrimSuffix(line, "\n"), style))
		}
		for _, row := range s.rows {
			text := style.Wrap(row[1], indent)
			if width := term.Width(row[0]); width > column && text != "" {
				text = "\n" + text
			} else if text != "" {
				text = text[width+2:]
			}
			fmt.Fprintf(&b, "  %s%s\n", style.Cyan(row[0]), text)
		}
	}
	return b.String()
}
