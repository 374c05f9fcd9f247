package report

import (
	"io"
	"slices"
	"strings"

	"skillrun/internal/text/term"
)

// A Result is a skill's result, ready to be shown.
type Result interface {
	// Value returns the result as it goes into the run's JSON.
	Value() any
	// Write writes the result in one of [Renderers.Formats].
	Write(w io.Writer, format string) error
	// Section returns the result's own part of the web page, or nil if the page is to show its value.
	Section() *Section
}

// A Section is how the web page shows a result that has a Renderer.
type Section struct {
	Template string // an html/template, which may call `markdown`
	Data     any    // for the template
	Style    string // CSS
	// ShowsFailures says that it reports what failed in the run, so the page need not.
	ShowsFailures bool
}

// A Renderer shows the results of some types in ways of its own.
type Renderer struct {
	// Types has a decoder under the name of each type. It returns nil for a value that does not fit.
	Types map[string]func(value any) Result
	// Formats are all that it writes. They include text, markdown and json.
	Formats []string
	// WrongType returns the error for a format that only it writes, and a result of another type.
	WrongType func(format string) error
}

// Renderers chooses how a result is shown, by the name of its type.
// A result that none of them knows is written as text or as JSON.
type Renderers []Renderer

// plainFormats are those in which any result can be written.
var plainFormats = []string{"text", "markdown", "json"}

// Formats lists the ways in which some result can be written. The first is the default.
func (all Renderers) Formats() []string {
	names := slices.Concat(plainFormats, tableFormats)
	for _, r := range all {
		for _, name := range r.Formats {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// CheckFormat returns an error if the format is only for results of other types.
func (all Renderers) CheckFormat(format, typeName string) (err error) {
	for _, r := range all {
		if r.Types[typeName] != nil && slices.Contains(tableFormats, format) {
			return noRows(format)
		}
		if slices.Contains(r.Formats, format) && !slices.Contains(plainFormats, format) {
			if r.Types[typeName] != nil {
				return nil
			}
			err = r.WrongType(format)
		}
	}
	return err
}

// Result prepares a value of the named type for showing.
func (all Renderers) Result(value any, typeName string) Result {
	for _, r := range all {
		if decode := r.Types[typeName]; decode != nil && value != nil {
			if result := decode(value); result != nil {
				return result
			}
		}
	}
	return plainResult{value: value, renderers: all}
}

// A plainResult is one that no Renderer knows.
type plainResult struct {
	value     any
	columns   []string
	renderers Renderers
}

func (r plainResult) Value() any        { return r.value }
func (r plainResult) Section() *Section { return nil }

func (r plainResult) Write(w io.Writer, format string) error {
	if err := r.renderers.CheckFormat(format, ""); err != nil {
		return err
	}
	if slices.Contains(tableFormats, format) {
		return r.writeRows(w, format)
	}
	if format == "json" {
		return term.WriteJSON(w, r.value)
	}
	return writePlain(w, r.value)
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
