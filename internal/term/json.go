package term

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"skillrun/internal/lazy"
)

// JSON lets these through, and a terminal acts on them.
var controls = lazy.Regexp(`[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// WriteJSON writes an indented value that is safe to show at a terminal.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(controlEscaper{w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// A controlEscaper passes on whole JSON values, and copies only one that holds a control.
type controlEscaper struct{ io.Writer }

func (e controlEscaper) Write(text []byte) (int, error) {
	escaped := text
	if bytes.ContainsFunc(text, func(r rune) bool { return r > '~' }) && controls().Match(text) {
		escaped = controls().ReplaceAllFunc(text, func(control []byte) []byte {
			r, _ := utf8.DecodeRune(control)
			return fmt.Appendf(nil, `\u%04x`, r)
		})
	}
	if _, err := e.Writer.Write(escaped); err != nil {
		return 0, err
	}
	return len(text), nil
}
