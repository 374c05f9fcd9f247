package term

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"
)

// WriteJSON writes an indented value that is safe to show at a terminal.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(controlEscaper{w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// JSONLine returns a workflow value as one line that is safe to show at a terminal.
func JSONLine(value any) string {
	var line bytes.Buffer
	encoder := json.NewEncoder(controlEscaper{&line})
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every such value is JSON
	return line.String()
}

// A controlEscaper escapes the controls that JSON lets through. It is given whole values, and copies only one that holds a control.
type controlEscaper struct{ io.Writer }

func (e controlEscaper) Write(text []byte) (int, error) {
	escaped := text
	if bytes.ContainsFunc(text, isControl) {
		escaped = make([]byte, 0, len(text))
		for _, r := range string(text) {
			if isControl(r) {
				escaped = fmt.Appendf(escaped, `\u%04x`, r)
			} else {
				escaped = utf8.AppendRune(escaped, r)
			}
		}
	}
	if _, err := e.Writer.Write(escaped); err != nil {
		return 0, err
	}
	return len(text), nil
}
