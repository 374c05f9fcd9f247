package tool

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A matcher finds the lines that match a regular expression. Package regexp is many times slower than
// a search for bytes, so it sees only lines that hold one of the needles.
type matcher struct {
	re        *regexp.Regexp
	multiline bool
	needles   [][]byte // every match holds one; nil if nothing is known
	fold      bool     // the needles are for text in ASCII lower case
}

func newMatcher(pattern string, ignoreCase, multiline bool) (*matcher, error) {
	if pattern == "" {
		return nil, errors.New("pattern is empty; give a regular expression, or use Glob to list files")
	}
	flags := "m"
	if ignoreCase {
		flags += "i"
	}
	if multiline {
		flags += "s"
	}
	// Alone first, so that an error quotes only what the model wrote.
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		return nil, fmt.Errorf(`%w; put \ before any of ( ) [ { * + ? that is meant as text. Lookaround and backreferences are not supported`, err)
	}
	pattern = "(?" + flags + ")" + pattern
	parsed, parseErr := syntax.Parse(pattern, syntax.Perl)
	re, err := regexp.Compile(pattern)
	if err = errors.Join(parseErr, err); err != nil {
		return nil, err
	}
	m := &matcher{re: re, multiline: multiline, fold: folds(parsed)}
	needles := m.required(parsed)
	if !multiline && slices.ContainsFunc(needles, func(n string) bool { return strings.Contains(n, "\n") }) && len(needles) == 1 {
		return nil, errors.New("the pattern holds a line break, so it matches no single line; set multiline to true")
	}
	if needles != nil && m.fold {
		needles = append(needles, "\u017F", "\u212A") // long s and the kelvin sign fold to ASCII letters
	}
	for _, needle := range needles {
		m.needles = append(m.needles, []byte(needle))
	}
	return m, nil
}

func folds(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0 || slices.ContainsFunc(re.Sub, folds)
}

// required returns strings of which every match of re holds at least one, or nil.
func (m *matcher) required(re *syntax.Regexp) (best []string) {
	prefer := func(needles []string) {
		if shortest(needles) > shortest(best) {
			best = needles
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		// U+FFFD also matches any invalid byte, and only ASCII is folded.
		unsure := func(r rune) bool { return r == utf8.RuneError || m.fold && r >= utf8.RuneSelf }
		for run := range strings.FieldsFuncSeq(string(re.Rune), unsure) {
			if m.fold {
				run = strings.ToLower(run)
			}
			prefer([]string{run})
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == 0 {
			return nil
		}
		for _, sub := range re.Sub {
			prefer(m.required(sub))
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			needles := m.required(sub)
			if needles == nil {
				return nil
			}
			best = append(best, needles...)
		}
	}
	return best
}

func shortest(needles []string) int {
	if needles == nil {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b string) int { return len(a) - len(b) }))
}

// over returns a test for the lines of a block, to be asked in order with each line's offset. It is nil if
// no line can match.
func (m *matcher) over(block []byte) func(start int, line []byte) bool {
	text := block
	if m.fold && m.needles != nil {
		text = lowerASCII(block)
	}
	next := make([]int, len(m.needles)) // where each needle is, or -1
	for i, needle := range m.needles {
		next[i] = bytes.Index(text, needle)
	}
	if m.needles != nil && slices.Max(next) < 0 {
		return nil
	}
	if m.multiline {
		spans := m.re.FindAllIndex(block, -1)
		return func(start int, line []byte) bool {
			for len(spans) > 0 && spans[0][0] < start && spans[0][1] <= start {
				spans = spans[1:]
			}
			return len(spans) > 0 && spans[0][0] <= start+len(line)
		}
	}
	return func(start int, line []byte) bool {
		candidate := m.needles == nil
		for i, needle := range m.needles {
			if next[i] >= 0 && next[i] < start {
				next[i] = bytes.Index(text[start:], needle)
				if next[i] >= 0 {
					next[i] += start
				}
			}
			candidate = candidate || next[i] >= 0 && next[i] < start+len(line)
		}
		return candidate && m.re.Match(line)
	}
}

var lowered = func() (table [256]byte) {
	for i := range table {
		table[i] = byte(i)
		if 'A' <= i && i <= 'Z' {
			table[i] += 'a' - 'A'
		}
	}
	return table
}()

// lowerASCII keeps every offset, which bytes.ToLower does not.
func lowerASCII(text []byte) []byte {
	lower := make([]byte, len(text))
	for i, c := range text {
		lower[i] = lowered[c]
	}
	return lower
}

// excerpt shortens a line to the part around its first match.
func (m *matcher) excerpt(line []byte, width int) string {
	if len(line) > width {
		if at := m.re.FindIndex(line); at != nil && at[0] > width/2 {
			return "…" + shorten(line[runeStart(line, at[0]-width/4):], width)
		}
	}
	return shorten(line, width)
}
