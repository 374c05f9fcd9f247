package plaintext

import (
	"strings"
	"unicode/utf8"

	"skillrun/internal/text/lazy"
)

// Escapes matches what Escape writes for a byte.
var Escapes = lazy.Regexp(`\\x[89a-f][0-9a-f]`)

// Escape shows each byte of a text that is not UTF-8 as an escape, such as \xe7.
// It returns valid text as it is, without a copy.
func Escape(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	const digits = "0123456789abcdef"
	var out strings.Builder
	out.Grow(len(text) + len(text)/8)
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			out.Write([]byte{'\\', 'x', digits[text[0]>>4], digits[text[0]&0xf]})
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}
