// Package reviewfmt writes a code review, or a batch of them, for people and for other tools.
//
// Every format uses the same words, names what failed first, and never lets an incomplete
// review read as a clean one. Text from a model or a repository stays text in each.
//
// A new format is a file that defines a [Format], and a line in the table of renderer.go.
package reviewfmt

import (
	"io"

	"skillrun/internal/review"
	"skillrun/internal/text/term"
)

// A Format is one way to write reviews.
type Format struct {
	Review func(io.Writer, review.Report) error
	Batch  func(io.Writer, review.Batch) error
}

// JSON writes the result as a skill sees it.
var JSON = Format{writeJSON[review.Report], writeJSON[review.Batch]}

func writeJSON[T any](w io.Writer, value T) error { return term.WriteJSON(w, value) }

func styled[T any](render func(T, term.Style) string) func(io.Writer, T) error {
	return func(w io.Writer, value T) error {
		_, err := io.WriteString(w, render(value, term.StyleFor(w)))
		return err
	}
}

func unstyled[T any](render func(T) string) func(io.Writer, T) error {
	return styled(func(value T, _ term.Style) string { return render(value) })
}
