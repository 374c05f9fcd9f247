package syntax

import (
	"iter"
	"strings"
)

func withoutComments(t Text) Text {
	if !strings.Contains(t.Value, "#") {
		return t
	}
	var parts []Text
	for _, line := range t.lines() {
		end := len(strings.TrimSuffix(line.Value, "\n"))
		parts = append(parts, line.Slice(0, commentStart(line.Value[:end])), line.From(end))
	}
	return Concat(parts...)
}

// commentStart finds the "#" that starts a comment, outside quotes and parentheses, or the line's end.
func commentStart(line string) int {
	depth := 0
	for i, r := range unquoted(line) {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == '#' && depth <= 0 && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t'):
			return i
		}
	}
	return len(line)
}

// unquoted yields the characters of s that are outside quotes. A quote inside a word is an apostrophe.
func unquoted(s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		skipTo := -1
		unclosed := "" // the quotes whose end was searched in vain, so that it is not searched again
		for i, r := range s {
			if i > skipTo && (r == '"' || r == '\'') && !strings.ContainsRune(unclosed, r) &&
				(i == 0 || strings.ContainsAny(s[i-1:i], " \t\n,:([{")) {
				if skipTo = closingQuote(s, i); skipTo < 0 {
					unclosed += string(r)
				}
			}
			if i > skipTo && !yield(i, r) {
				return
			}
		}
	}
}

// closingQuote finds the end of the quoted string that starts at s[start], or returns -1.
// Quotes inside {{ }} belong to the expression.
func closingQuote(s string, start int) int {
	if start >= len(s) || s[start] != '"' && s[start] != '\'' {
		return -1
	}
	quote := s[start]
	for i := start + 1; i < len(s); i++ {
		switch {
		case quote == '"' && s[i] == '\\', quote == '\'' && strings.HasPrefix(s[i:], "''"):
			i++
		case s[i] == quote:
			return i
		case strings.HasPrefix(s[i:], "{{"):
			i += strings.Index(s[i:min(len(s), i+maxInsertion)], "}}") + 1
		}
	}
	return -1
}

// maxInsertion bounds the search for "}}", so that a value full of "{{" is still read in linear time.
const maxInsertion = 1024
