package report

import (
	"io"
	"reflect"
	"strings"

	"skillrun/internal/review"
	"skillrun/internal/shape"
	"skillrun/internal/term"
)

// Formats are the ways in which a result can be written. The first is the default.
var Formats = []string{"text", "markdown", "json"}

// A Result is a skill's result, ready to be written.
type Result struct {
	data any // a workflow value, or a review.Report
}

// NewResult recognises a review by its type, so that a copy of the skill is shown as the original is.
func NewResult(value any, t *shape.Type) Result {
	var r review.Report
	if t.Name == reflect.TypeFor[review.Report]().String() && value != nil && shape.Decode(value, reflect.ValueOf(&r).Elem()) == nil {
		return Result{r}
	}
	return Result{value}
}

// Write writes the result in one of the Formats.
func (r Result) Write(w io.Writer, format string) error {
	var text string
	switch data := r.data.(type) {
	case review.Report:
		if text = ReviewText(data, term.StyleFor(w)); format == "markdown" {
			text = ReviewMarkdown(data)
		}
	case string:
		if text = term.Clean(data); text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
	default:
		format = "json"
	}
	if format == "json" {
		return WriteJSON(w, r.data)
	}
	_, err := io.WriteString(w, text)
	return err
}
