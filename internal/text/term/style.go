package term

import (
	"io"
	"os"

	"golang.org/x/term"
)

// maxWidth is as long as a line of prose can be and still read easily.
const maxWidth = 100

// A Style says how text may be shown. The zero value is plain text in 100 columns.
// Its methods do not clean their arguments.
type Style struct {
	Color bool
	Width int
}

// StyleFor returns the style that suits w: plain, unless w is a terminal. There
// it has the terminal's width, up to 100 columns, and colour unless NO_COLOR is
// set or TERM is "dumb". A writer that leads to a terminal can have a Style method.
func StyleFor(w io.Writer) Style {
	if styled, ok := w.(interface{ Style() Style }); ok {
		return styled.Style()
	}
	f, ok := w.(*os.File)
	if !ok || !IsTerminal(f) {
		return Style{}
	}
	width, _, _ := term.GetSize(int(f.Fd())) // 0 when it cannot be told
	return Style{Color: colorWanted(), Width: min(width, maxWidth)}
}

// IsTerminal reports whether input comes from a terminal.
func IsTerminal(r io.Reader) bool {
	f, ok := r.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func colorWanted() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Bold marks text as important.
func (s Style) Bold(text string) string { return s.paint("1", text, "22") }

// Dim marks text as secondary.
func (s Style) Dim(text string) string { return s.paint("2", text, "22") }

// Red marks a failure.
func (s Style) Red(text string) string { return s.paint("31", text, "39") }

// Green marks a success.
func (s Style) Green(text string) string { return s.paint("32", text, "39") }

// Yellow marks a warning.
func (s Style) Yellow(text string) string { return s.paint("33", text, "39") }

// Cyan marks a name or a place.
func (s Style) Cyan(text string) string { return s.paint("36", text, "39") }

// paint turns off only what it turned on, so that a colour and a weight can nest.
func (s Style) paint(on, text, off string) string {
	if !s.Color || text == "" {
		return text
	}
	return "\x1b[" + on + "m" + text + "\x1b[" + off + "m"
}
