package review

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillrun/internal/hunk"
	"skillrun/internal/lazy"
	"skillrun/internal/term"
)

// A codeLine is a line that is not blank, ready to be compared with quotes.
type codeLine struct {
	number int
	tokens string
}

func appendCodeLine(lines []codeLine, number int, text string) []codeLine {
	if tokens := spaceTokens(text); tokens != "" {
		return append(lines, codeLine{number, tokens})
	}
	return lines
}

// diffCode returns the lines of a diff that are wanted.
func diffCode(diff string, wanted func(hunk.Line) bool) (lines []codeLine) {
	for l := range hunk.Lines(diff) {
		if wanted(l) {
			lines = appendCodeLine(lines, l.New, l.Text)
		}
	}
	return lines
}

func fileCode(text string) (lines []codeLine) {
	for i, line := range strings.Split(text, "\n") {
		lines = appendCodeLine(lines, i+1, strings.TrimSuffix(line, "\r"))
	}
	return lines
}

// spaceTokens puts exactly one space on each side of every word and symbol of a
// line, as ShowDiff shows it. Spacing then makes no difference, and a search for
// "err" does not find "errors".
func spaceTokens(line string) string {
	var b strings.Builder
	inWord := false
	for _, r := range term.Clean(line) {
		word := r < utf8.RuneSelf && (r == '_' || isAlphanumeric(r))
		if !unicode.IsSpace(r) {
			if !word || !inWord {
				b.WriteByte(' ')
			}
			b.WriteRune(r)
		}
		inWord = word
	}
	if b.Len() == 0 {
		return ""
	}
	return b.String() + " "
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// A quotation is the ways to read a finding's quote, the most literal first.
// Each reading is one or more lines of spaced tokens.
type quotation [][]string

// quoteLitter is what models copy along with the code, in the order of its removal.
var quoteLitter = []func() *regexp.Regexp{
	lazy.Regexp("\\A\\s*(```.*\n|`)|`+\\s*\\z"), // a fence or backticks
	lazy.Regexp(`(?m)^[ \t]*\d+([:|]|\b)`),      // line numbers
	lazy.Regexp(`(?m)^[ \t]*(\+|-.*\n)`),        // markers, and removed lines before the last
	lazy.Regexp(`(?m)^[ \t]*-`),
}

func readQuote(quote string) (q quotation) {
	read := func() {
		var reading []string
		for _, l := range fileCode(quote) {
			reading = append(reading, l.tokens)
		}
		if len(reading) > 0 && (len(q) == 0 || !slices.Equal(reading, q[len(q)-1])) {
			q = append(q, reading)
		}
	}
	read()
	for _, litter := range quoteLitter {
		quote = litter().ReplaceAllString(quote, "")
		read()
	}
	return q
}

// findOrOpening is find for a long quote that may have been shortened or retold.
// If the whole is not found, its first line will do, provided that it occurs just once.
func (q quotation) findOrOpening(lines []codeLine) []int {
	if numbers := q.find(lines); len(numbers) > 0 {
		return numbers
	}
	var opening quotation
	for _, reading := range q {
		if strings.ContainsFunc(reading[0], isAlphanumeric) {
			opening = append(opening, reading[:1])
		}
	}
	if numbers := opening.find(lines); len(numbers) == 1 {
		return numbers
	}
	return nil
}

// find returns the numbers of the lines at which the quotation starts. Parts of
// lines count only if no whole line does, and never for mere punctuation.
func (q quotation) find(lines []codeLine) (numbers []int) {
	whole := func(l codeLine, quoted string) bool { return l.tokens == quoted }
	part := func(l codeLine, quoted string) bool {
		return whole(l, quoted) || strings.Contains(l.tokens, quoted) && strings.ContainsFunc(quoted, isAlphanumeric)
	}
	for _, holds := range []func(codeLine, string) bool{whole, part} {
		for _, reading := range q {
			for i := 0; i+len(reading) <= len(lines); i++ {
				if slices.EqualFunc(lines[i:i+len(reading)], reading, holds) {
					numbers = append(numbers, lines[i].number)
				}
			}
			if len(numbers) > 0 {
				return numbers
			}
		}
	}
	return nil
}
