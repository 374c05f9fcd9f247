package term

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

// The property tests draw the same cases on every run, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestClean(t *testing.T) {
	for _, tt := range []struct{ name, in, clean, line string }{
		{"plain", "a  b 漢字 \ufffd 👩\u200d💻", "a  b 漢字 \ufffd 👩\u200d💻", "a  b 漢字 \ufffd 👩\u200d💻"},
		{"layout", "\ta\r\n\tb\n", "\ta\n\tb\n", "a b"},
		{"escape", "\x1b]0;title\a", `\x1b]0;title\x07`, `\x1b]0;title\x07`},
		{"overwriting", "bad\rok\b\x7f", `bad\x0dok\x08\x7f`, `bad\x0dok\x08\x7f`},
		{"C1", "\u009b2J", `\u009b2J`, `\u009b2J`},
		{"reordering", "a\u202eb\u2066c\u2028", `a\u202eb\u2066c\u2028`, `a\u202eb\u2066c\u2028`},
		{"not UTF-8", "caf\xe9\x9b", `caf\xe9\x9b`, `caf\xe9\x9b`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := Clean(tt.in); got != tt.clean {
				t.Errorf("Clean = %q, want %q", got, tt.clean)
			}
			if got := Line(tt.in); got != tt.line {
				t.Errorf("Line = %q, want %q", got, tt.line)
			}
		})
	}
}

func TestCleanLeavesNothingToClean(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		got := Clean(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, isControl) || Clean(got) != got {
			t.Fatalf("got %q", got)
		}
	})
}

func TestWrap(t *testing.T) {
	style := Style{Color: true, Width: 12}
	for _, tt := range []struct{ name, in, want string }{
		{"empty", "", ""},
		{"words", "one two three four\n", "  one two\n  three four"},
		{"paragraphs", "one\n\ntwo", "  one\n\n  two"},
		{"indented", "\tone two", "      one\n      two"},
		{"long word", "see api/user-list.go:4 now", "  see\n  api/user-list.go:4\n  now"},
		{"Chinese", "ab 没有检查用户权限", "  ab 没有检\n  查用户权限"},
		{"punctuation", "没有做检查。所以（不行）", "  没有做检\n  查。所以\n  （不行）"},
		{"colour", style.Red("three") + " four", "  " + style.Red("three") + " four"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := style.Wrap(tt.in, "  "); got != tt.want {
				t.Errorf("got\n%s\nwant\n%s", got, tt.want)
			}
		})
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`([a-z]{1,8} +|[漢字かな]{1,30}。?|\n)*`).Draw(t, "text")
		style := Style{Width: rapid.IntRange(12, 80).Draw(t, "width")}
		got := style.Wrap(text, "  ")
		for line := range strings.SplitSeq(got, "\n") {
			if ansi.StringWidth(line) > style.Width {
				t.Fatalf("too wide: %q", line)
			}
		}
		if strings.Join(strings.Fields(got), "") != strings.Join(strings.Fields(text), "") {
			t.Fatalf("the text changed: %q", got)
		}
	})
}

func TestColor(t *testing.T) {
	if got := (Style{}).Red("a"); got != "a" {
		t.Errorf("without colour: %q", got)
	}
	s := Style{Color: true}
	if got, want := s.Bold(s.Red("a")+"b"), "\x1b[1m\x1b[31ma\x1b[39mb\x1b[22m"; got != want {
		t.Errorf("nested: got %q, want %q", got, want)
	}
}

func TestStyleFor(t *testing.T) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer null.Close()
	if StyleFor(null) != (Style{}) || StyleFor(new(bytes.Buffer)) != (Style{}) {
		t.Error("what is not a terminal must get the plain style")
	}
	for _, tt := range []struct {
		noColor, term string
		want          bool
	}{{"", "xterm", true}, {"1", "xterm", false}, {"", "dumb", false}} {
		t.Setenv("NO_COLOR", tt.noColor)
		t.Setenv("TERM", tt.term)
		if got := colorWanted(); got != tt.want {
			t.Errorf("NO_COLOR=%q TERM=%q: colour is %v", tt.noColor, tt.term, got)
		}
	}
}
