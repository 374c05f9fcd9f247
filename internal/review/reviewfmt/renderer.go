package reviewfmt

import (
	_ "embed" // for the template and the style of the web page
	"fmt"
	"io"
	"reflect"
	"slices"

	"skillrun/internal/lang/shape"
	"skillrun/internal/review"
	"skillrun/internal/view/report"
)

// namedFormats has each format under its name for --format.
var namedFormats = []struct {
	name string
	Format
}{
	{"text", Text},
	{"markdown", Markdown},
	{"json", JSON},
	{"sarif", SARIF},
	{"github", GitHub},
}

// Renderer shows reviews and batches. It knows them by the names of their
// types, so the result of a copy of the skill is shown as the original's is.
var Renderer = report.Renderer{
	Types:   map[string]func(any) report.Result{"review.Report": decode[review.Report], "review.Batch": decode[review.Batch]},
	Formats: formatNames(),
	WrongType: func(format string) error {
		return fmt.Errorf("--format %s shows a code review, and this result is none; it must come from review.report or review.batch, or use --format json", format)
	},
}

func formatNames() (names []string) {
	for _, f := range namedFormats {
		names = append(names, f.name)
	}
	return names
}

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// A result holds a review.Report or a review.Batch.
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
	f := namedFormats[slices.Index(formatNames(), format)]
	if batch, ok := r.value.(review.Batch); ok {
		return f.Batch(w, batch)
	}
	return f.Review(w, r.value.(review.Report))
}

func (r result) Section() *report.Section {
	var outline Outline
	switch value := r.value.(type) {
	case review.Report:
		outline = ReviewOutline(value)
	case review.Batch:
		outline = BatchOutline(value)
	}
	return &report.Section{Template: pageTemplate, Data: outline, Style: pageStyle, ShowsFailures: outline.Incomplete}
}
