package agentfile

import (
	"cmp"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"skillrun/internal/lazy"
)

// decode takes the byte order mark off a file's content. Encode is the way back.
func decode(content string) (text string, encode func(string) string) {
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if utf16 := unicode.UTF16(order, unicode.UseBOM); strings.HasPrefix(content, mark) {
			text, _ = utf16.NewDecoder().String(content) // neither way can fail, as both replace what is no character
			return text, func(text string) string {
				content, _ := utf16.NewEncoder().String(text)
				return content
			}
		}
	}
	text = strings.TrimPrefix(content, "\ufeff")
	mark := content[:len(content)-len(text)]
	return text, func(text string) string { return mark + text }
}

var (
	lineEnd = lazy.Regexp(`\r\n?|\n`)
	line    = lazy.Regexp(`[^\r\n]*(\r\n?|\n)|[^\r\n]+`)
)

// linesOf splits a text where the reader counts a line, and keeps the line ends.
func linesOf(text string) []string { return line().FindAllString(text, -1) }

// newlineOf returns the line end that a text uses first.
func newlineOf(text string) string { return cmp.Or(lineEnd().FindString(text), "\n") }

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t\u00a0\u3000"))]
}
