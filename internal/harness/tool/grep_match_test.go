package tool

import (
	"bytes"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"pgregory.net/rapid"
)

func TestNeedlesHideNoMatch(t *testing.T) {
	pieces := func(from ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOf(rapid.SampledFrom(from)), func(s []string) string { return strings.Join(s, "") })
	}
	patterns := pieces("a", "ab", "K", "s", "é", "\uFFFD", "|", "(a|Ks)", "(?i:b)", "?", "*", "+", "{0,2}", "{2}", ".", "^", "$", `\b`, "[ab]", "[Aa]", "(?-i:B)", "@", "\u017F")
	texts := pieces("a", "A", "b", "B", "k", "\u212A", "S", "\u017F", "é", "É", "\xff", " ", "@", "`", "\n", "\r\n")
	rapid.Check(t, func(t *rapid.T) {
		m, err := newMatcher(patterns.Draw(t, "pattern"), rapid.Bool().Draw(t, "ignore case"), false)
		if err != nil {
			t.Skip()
		}
		block := []byte(texts.Draw(t, "text"))
		matches, start := m.lineTest(block), 0
		for line := range bytes.Lines(block) {
			text, _ := chomp(line)
			if got := matches != nil && matches(start, text); got != m.re.Match(text) {
				t.Fatalf("%q: got %v with needles %q", text, got, m.needles)
			}
			start += len(line)
		}
	})
}

func TestEndingHidesNoName(t *testing.T) {
	pieces := func(from ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(from), 0, 4), func(s []string) string { return strings.Join(s, "") })
	}
	patterns := pieces("a", "é", "\uFFFD", "/", "*", "**/", "/**", "?", "[ab]", "{a,b/}", "{,a}", `\a`, `\*`, ",")
	names := pieces("a", "b", "é", "\xff", "/", "*", ",")
	rapid.Check(t, func(t *rapid.T) {
		pattern := patterns.Draw(t, "pattern")
		for _, name := range rapid.SliceOfN(names, 50, 50).Draw(t, "names") {
			if got := matching(pattern)(name); got != doublestar.MatchUnvalidated(pattern, name) {
				t.Fatalf("%q: got %v", name, got)
			}
		}
	})
}
