package report

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"skillrun/internal/lang/shape"
	"skillrun/internal/review"
	"skillrun/internal/review/reviewfmt"
	"skillrun/internal/text/term"
)

// A format writes each kind of result.
type format struct {
	name    string
	reviews reviewfmt.Format
	other   func(io.Writer, any) error // nil in a format for reviews only
}

var formats = []format{
	{"text", reviewfmt.Text, writePlain},
	{"markdown", reviewfmt.Markdown, writePlain},
	{"json", reviewfmt.JSON, term.WriteJSON},
	{"sarif", reviewfmt.SARIF, nil},
	{"github", reviewfmt.GitHub, nil},
}

// Formats are the ways in which a result can be written. The first is the default.
var Formats = func() (names []string) {
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}()

// A Result is a skill's result, ready to be written.
type Result struct {
	data any // a workflow value, a review.Report or a review.Batch
}

// reviewTypes are known by their names, so that the result of a copy of the skill is shown as the original's is.
var reviewTypes = map[string]reflect.Type{"review.Report": reflect.TypeFor[review.Report](), "review.Batch": reflect.TypeFor[review.Batch]()}

// NewResult readies a value of type t.
func NewResult(value any, t *shape.Type) Result {
	if goType := reviewTypes[t.Name]; goType != nil && value != nil {
		if data := reflect.New(goType).Elem(); shape.Decode(value, data) == nil {
			return Result{data.Interface()}
		}
	}
	return Result{value}
}

// CheckFormat returns an error if a format is one for reviews, and results of type t are none.
func CheckFormat(name string, t *shape.Type) error {
	if i := slices.Index(Formats, name); i >= 0 && formats[i].other == nil && reviewTypes[t.Name] == nil {
		return notAReview(name)
	}
	return nil
}

func notAReview(format string) error {
	return fmt.Errorf("--format %s shows a code review, and this result is none; it must come from review.report or review.batch, or use --format json", format)
}

// Write writes the result in one of the Formats.
func (r Result) Write(w io.Writer, format string) error {
	f := formats[slices.Index(Formats, format)]
	switch data := r.data.(type) {
	case review.Report:
		return f.reviews.Review(w, data)
	case review.Batch:
		return f.reviews.Batch(w, data)
	}
	if f.other == nil {
		return notAReview(format)
	}
	return f.other(w, r.data)
}

// Value returns a result that is no review and no batch.
func (r Result) Value() any { return r.data }

// Outline returns the outline of a review or a batch, and nil for any other result.
func (r Result) Outline() *reviewfmt.Outline {
	switch data := r.data.(type) {
	case review.Report:
		return new(reviewfmt.ReviewOutline(data))
	case review.Batch:
		return new(reviewfmt.BatchOutline(data))
	}
	return nil
}

// writePlain writes text as it is, and any other value as JSON.
func writePlain(w io.Writer, value any) error {
	text, ok := value.(string)
	if !ok {
		return term.WriteJSON(w, value)
	}
	if text = term.Clean(text); text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}
