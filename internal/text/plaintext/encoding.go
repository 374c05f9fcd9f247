// Package plaintext turns bytes into text, and text back into the bytes of a file.
//
// Content is UTF-8 unless a byte order mark says that it is UTF-16; no encoding is guessed.
// Bytes that are not UTF-8 are kept, and [Escape] makes them fit to show.
package plaintext

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Decode returns content as UTF-8 without a byte order mark.
func Decode[T string | []byte](content T) T {
	text, _, _ := transform.Bytes(decoder(), []byte(content)) // It cannot fail: damaged UTF-16 becomes U+FFFD.
	return T(text)
}

// NewReader is [Decode] for a stream.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// EncodeLike returns text in the encoding of original, with its byte order mark if it has one.
func EncodeLike(original, text string) string {
	order := unicode.LittleEndian
	switch {
	case strings.HasPrefix(original, "\ufeff"):
		return "\ufeff" + text
	case strings.HasPrefix(original, "\xfe\xff"):
		order = unicode.BigEndian
	case !strings.HasPrefix(original, "\xff\xfe"):
		return text
	}
	content, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text) // It cannot fail either.
	return content
}

// DecodeExact is [Decode] that also reports whether nothing was lost, as something is of damaged UTF-16.
func DecodeExact[T string | []byte](content T) (text T, exact bool) {
	text = Decode(content)
	return text, string(text) == string(content) || EncodeLike(string(content), string(text)) == string(content)
}
