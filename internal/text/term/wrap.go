package term

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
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
		for _, row := range rows(body, width-Width(margin)) {
			lines = append(lines, margin+row)
		}
	}
	return strings.Join(lines, "\n")
}

// rows cuts a line into rows of at most room columns, where its words allow. An empty line has none.
func rows(line string, room int) (rows []string) {
	for line != "" {
		end, used := 0, 0
		for end < len(line) {
			word := firstWord(line[end:])
			if used > 0 && used+Width(strings.TrimRight(word, " ")) > room {
				break
			}
			end, used = end+len(word), used+Width(word)
		}
		rows, line = append(rows, strings.TrimRight(line[:end], " ")), line[end:]
	}
	return rows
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
