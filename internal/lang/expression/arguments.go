package expression

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Unquoted is the Name of a Ref to the Arguments that does not count as putting them into its text.
const Unquoted = "unquoted"

// SplitArguments cuts arguments at the spaces outside quotes, as ARGS has them.
// An apostrophe, or a quote that is never closed, is text.
func SplitArguments(arguments string) []string {
	var words []string
	var word strings.Builder
	inWord, before := false, ' '
	for rest := arguments; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		if r == '"' || r == '\'' && !unicode.IsLetter(before) && !unicode.IsDigit(before) {
			if quoted, after, closed := strings.Cut(rest, string(r)); closed {
				word.WriteString(quoted)
				inWord, before, rest = true, r, after
				continue
			}
		}
		before = r
		if !unicode.IsSpace(r) {
			word.WriteRune(r)
			inWord = true
		} else if inWord {
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}
