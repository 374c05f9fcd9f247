// Package reviewfmt writes a code review, or a batch of them, for people and for other tools.
//
// Every format uses the same words, names what failed first, and never lets an incomplete
// review read as a clean one. Text from a model or a repository stays text in each.
//
// A new format is a file with a function for a review and one for a batch, and an entry in allFormats.
package reviewfmt

import (
	_ "embed" // for the template and the style of the web page
	"fmt"
	"io"
	"reflect"
	"slices"

	"skillrun/internal/lang/shape"
	"skillrun/internal/review"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// An outputFormat is one way to write reviews.
type outputFormat struct {
	name   string // for --format
	Review func(io.Writer, review.Report) error
	Batch  func(io.Writer, review.Batch) error
}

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

var allFormats = []outputFormat{
	{"text", styled(reviewText), styled(batchText)},
	{"markdown", unstyled(reviewMarkdown), unstyled(batchMarkdown)},
	{"json", writeJSON[review.Report], writeJSON[review.Batch]},
	{"sarif", writeReviewSARIF, writeBatchSARIF},
	{"github", annotateReview, annotateBatch},
}

// Renderer shows reviews and batches. It knows them by the names of their
// types, so the result of a copy of the skill is shown as the original's is.
var Renderer = report.Renderer{
	Types:   map[string]func(any) report.Result{"review.Report": decode[review.Report], "review.Batch": decode[review.Batch]},
	Formats: formatNames,
	WrongType: func(format string) error {
		return fmt.Errorf("--format %s shows a code review, and this result is none; it must come from review.report or review.batch, or use --format json", format)
	},
}

var formatNames = formatEach(allFormats, func(f outputFormat) string { return f.name })

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// A result is a review.Report or a review.Batch.
type result struct{ value any }

func decode[T any](value any) report.Result {
	var typed T
	if shape.Decode(value, reflect.ValueOf(&typed).Elem()) != nil {
		return nil
	}
	return result{typed}
}

func (r result) Value() any { return r.value }

func (r result) Write(w io.Writer, format string) error {
	f := allFormats[slices.Index(formatNames, format)]
	if batch, ok := r.value.(review.Batch); ok {
		return f.Batch(w, batch)
	}
	return f.Review(w, r.value.(review.Report))
}

func (r result) Section() *report.Section {
	var o outline
	switch value := r.value.(type) {
	case review.Report:
		o = reviewOutline(value)
	case review.Batch:
		o = batchOutline(value)
	}
	return &report.Section{Template: pageTemplate, Data: o, Style: pageStyle, ShowsFailures: o.Incomplete}
}
