// Package term prepares text for a terminal. Whatever came from a model, a
// repository or a user goes through [Clean] or [Line] first; a [Style] then
// colours and wraps it.
package term

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean makes untrusted text safe to print. CRLF becomes LF. Control characters
// other than newline and tab, characters that reorder text, and bytes that are
// not UTF-8 become visible escapes such as \x1b, so that nothing is hidden.
func Clean(s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	var b strings.Builder
	b.Grow(len(s))
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case size == 1 && (r == utf8.RuneError || isControl(r)):
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case isControl(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// Line is [Clean] for text that must stay on one line: each run of newlines and
// tabs becomes one space, or nothing at either end.
func Line(s string) string {
	return strings.Join(strings.FieldsFunc(Clean(s), isLayout), " ")
}

func isLayout(r rune) bool { return r == '\n' || r == '\t' }

// isControl reports whether r acts on the display instead of appearing in it.
func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && !isLayout(r)
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
