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
	needles   []string // every match holds one; nil if nothing is known
	fold      bool     // in the needles, the case of ASCII letters does not count
}

func newMatcher(pattern string, ignoreCase, multiline bool) (*matcher, error) {
	if pattern == "" {
		return nil, errors.New("pattern is empty; give a regular expression, or use Glob to list files")
	}
	// Without the flags, so that an error quotes only what the model wrote.
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf(`%w; put \ before any of ( ) [ { * + ? that is meant as text. Lookaround and backreferences are not supported`, err)
	}
	if !multiline && requiredLiterals(parsed, func(c rune) bool { return c != '\n' }) != nil {
		return nil, errors.New("the pattern holds a line break, so it matches no single line; set multiline to true")
	}
	flags := "m"
	if ignoreCase {
		flags += "i"
	}
	if multiline {
		flags += "s"
	}
	re, err := regexp.Compile("(?" + flags + ")" + pattern)
	if err != nil {
		return nil, err
	}
	fold := ignoreCase || folds(parsed)
	// U+FFFD also matches any invalid byte, and needles ignore the case of ASCII letters only.
	needles := requiredLiterals(parsed, func(c rune) bool { return c == utf8.RuneError || fold && c >= utf8.RuneSelf })
	if needles != nil && fold {
		needles = append(needles, "\u017F", "\u212A") // long s and the kelvin sign, which match s and k
	}
	return &matcher{re, multiline, needles, fold}, nil
}

func folds(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0 || slices.ContainsFunc(re.Sub, folds)
}

// requiredLiterals returns texts of which every match of re holds at least one, or nil.
// They are as long as can be, and hold no character that is unusable.
func requiredLiterals(re *syntax.Regexp, unusable func(rune) bool) (best []string) {
	prefer := func(texts []string) {
		if shortest(texts) > shortest(best) {
			best = texts
		}
	}
	switch {
	case re.Op == syntax.OpLiteral:
		for text := range strings.FieldsFuncSeq(string(re.Rune), unusable) {
			prefer([]string{text})
		}
	case re.Op == syntax.OpConcat, re.Op == syntax.OpCapture, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Min > 0:
		for _, sub := range re.Sub {
			prefer(requiredLiterals(sub, unusable))
		}
	case re.Op == syntax.OpAlternate:
		for _, sub := range re.Sub {
			texts := requiredLiterals(sub, unusable)
			if texts == nil {
				return nil
			}
			best = append(best, texts...)
		}
	}
	return best
}

func shortest(texts []string) int {
	if texts == nil {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

// lineTest returns a test for the lines of a block, to be asked in order with each line's offset. It is nil if
// no line can match.
func (m *matcher) lineTest(block []byte) func(start int, line []byte) bool {
	if m.needles == nil && !m.multiline {
		return func(_ int, line []byte) bool { return m.re.Match(line) }
	}
	haystack := m.foldCase(block)
	var present [][]byte
	for _, text := range m.needles {
		if needle := m.foldCase([]byte(text)); bytes.Contains(haystack, needle) {
			present = append(present, needle)
		}
	}
	switch {
	case m.needles != nil && present == nil:
		return nil
	case m.multiline:
		return overlapping(m.re.FindAllIndex(block, -1))
	}
	return func(start int, line []byte) bool {
		inLine := func(needle []byte) bool { return bytes.Contains(haystack[start:start+len(line)], needle) }
		return slices.ContainsFunc(present, inLine) && m.re.Match(line)
	}
}

// overlapping tests lines, in order, for whether one of the matches lies on them at least in part.
func overlapping(matches [][]int) func(start int, line []byte) bool {
	return func(start int, line []byte) bool {
		for len(matches) > 0 && matches[0][0] < start && matches[0][1] <= start {
			matches = matches[1:]
		}
		return len(matches) > 0 && matches[0][0] <= start+len(line)
	}
}

// foldCase sets the bit by which the cases of an ASCII letter differ, if case does not count. That keeps every
// offset, as bytes.ToLower does not. It also makes some other bytes equal, which only gives regexp more to see.
func (m *matcher) foldCase(text []byte) []byte {
	if !m.fold {
		return text
	}
	folded := make([]byte, len(text))
	for i, c := range text {
		folded[i] = c | ('a' - 'A')
	}
	return folded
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
