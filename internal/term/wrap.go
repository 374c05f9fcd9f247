package term

import (
	"cmp"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Wrap fits text to the style's width and puts indent before each line that is
// not empty. The text's own line breaks stay, and an indented line continues at
// its depth. Lines break at spaces and beside wide characters, since Chinese and
// Japanese have no spaces. A word is never cut, so that a path or a URL can be
// clicked. Colours take no room. The result has no newline at its end.
func (s Style) Wrap(text, indent string) string {
	width := cmp.Or(s.Width, maxWidth)
	var lines []string
	for line := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		line = strings.ReplaceAll(line, "\t", "    ")
		body := strings.TrimLeft(line, " ")
		margin := indent + line[:len(line)-len(body)]
		if body == "" {
			lines = append(lines, "")
		}
		for row := range rows(body, width-ansi.StringWidth(margin)) {
			lines = append(lines, margin+row)
		}
	}
	return strings.Join(lines, "\n")
}

// rows cuts a line into rows of at most room columns, where its words allow.
func rows(line string, room int) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, end, used := 0, 0, 0
		for end < len(line) {
			word := firstWord(line[end:])
			if used > 0 && used+ansi.StringWidth(strings.TrimRight(word, " ")) > room {
				if !yield(strings.TrimRight(line[start:end], " ")) {
					return
				}
				start, used = end, 0
			}
			end += len(word)
			used += ansi.StringWidth(word)
		}
		if start < end {
			yield(strings.TrimRight(line[start:], " "))
		}
	}
}

// firstWord returns s up to the first place where a line may break.
func firstWord(s string) string {
	before, _ := utf8.DecodeRuneInString(s)
	for i, r := range s {
		if i > 0 && breaksBetween(before, r) {
			return s[:i]
		}
		before = r
	}
	return s
}

func breaksBetween(a, b rune) bool {
	opens := func(r rune) bool { return unicode.In(r, unicode.Ps, unicode.Pi) }
	switch {
	case a == ' ' || b == ' ':
		return b != ' '
	case !unspaced(a) && !unspaced(b):
		return false
	default: // Punctuation stays with the text that it opens or closes.
		return !opens(a) && (opens(b) || unicode.IsLetter(b) || unicode.IsNumber(b))
	}
}

// unspaced reports whether r belongs to a script that is written without spaces.
func unspaced(r rune) bool {
	return r >= 0x2e80 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || unicode.IsPunct(r))
}
