package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
	"skillrun/internal/text/plaintext"
)

// A language tells which blocks are functions. One without a pattern has no
// keyword for them: there a function is a name, parameters and a body in braces.
type language struct {
	extensions string
	function   func() *regexp.Regexp
}

var languages = []language{
	{".go .swift", lazy.Regexp(`^(@?\w+ )*(func\b|init[?(])`)},
	{".py .pyi .rb .rake .ex .exs .scala", lazy.Regexp(`^(\w+ )*defp? `)},
	{".rs .zig", lazy.Regexp(`\bfn \w`)},
	{".kt .kts", lazy.Regexp(`\bfun[ <]`)},
	{".php .lua", lazy.Regexp(`\bfunction\b`)},
	{".pl .pm", lazy.Regexp(`^sub \w`)},
	{".c .h .cc .cpp .cxx .hh .hpp .cu .cs .java .groovy .dart .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .sh .bash", nil},
}

func languageOf(file string) (language, bool) {
	for _, l := range languages {
		if slices.Contains(strings.Fields(l.extensions), extensionOf(file)) {
			return l, true
		}
	}
	return language{}, false
}

var (
	signaturePattern = lazy.Regexp(`\(|=>|\bfunction\b`)
	notFunction      = lazy.Regexp(`^((if|else|for|foreach|while|do|switch|case|try|catch|using|lock|synchronized|return)\b|(\w+ )*(class|record|namespace) )`)
)

// An outline is a file's blocks, as its indentation shows them. That needs no
// parser, and holds for code that does not compile. A mistake costs only context.
type outline struct {
	language
	lines []string // from index 1
	block []*block // the innermost that was open at each line
}

// A block is a line and the deeper ones under it, with the line that closes them.
type block struct {
	first, last, indent int
	parent              *block
}

func outlineOf(text string, lang language) outline {
	o := outline{language: lang, lines: slices.AppendSeq([]string{""}, strings.Lines(text))}
	o.block = make([]*block, len(o.lines))
	var open *block
	for n, line := range o.lines {
		if code := strings.TrimSpace(line); !ignoresIndent(code) {
			indent := indentOf(line)
			for open != nil && (open.indent > indent || open.indent == indent && !continuesBlock(code)) {
				open = open.parent
			}
			if open == nil || open.indent < indent {
				open = &block{first: n, indent: indent, parent: open}
			}
			for b := open; b != nil; b = b.parent {
				b.last = n
			}
		}
		o.block[n] = open
	}
	return o
}

func indentOf(line string) int {
	space := plaintext.Indentation(line)
	return len(space) + 3*strings.Count(space, "\t")
}

// ignoresIndent reports whether a line's indentation means nothing: it is blank, a comment, a directive or a label.
func ignoresIndent(code string) bool {
	label, isLabel := strings.CutSuffix(code, ":")
	return code == "" || code[0] == '#' || strings.HasPrefix(code, "//") ||
		isLabel && !strings.ContainsFunc(label, func(r rune) bool { return r != '_' && !isAlphanumeric(r) })
}

// continuesBlock reports whether a line belongs to the block that starts at its own indentation.
func continuesBlock(code string) bool {
	word, _, _ := strings.Cut(code, " ")
	return strings.IndexByte("{})]", code[0]) >= 0 || slices.Contains([]string{"end", "where", "rescue", "ensure"}, word)
}

func (o outline) code(n int) string { return strings.TrimSpace(o.lines[n]) }

func (o outline) isFunction(b *block) bool {
	head := o.code(b.first)
	if o.function != nil {
		return o.function().MatchString(head)
	}
	return strings.HasPrefix(o.code(b.last), "}") && signaturePattern().MatchString(head) && !notFunction().MatchString(head)
}

// functionAt returns the function around line n, or nil. Of nested ones it is the
// outermost that is short enough to show whole, or else the innermost.
func (o outline) functionAt(n int) (function *block) {
	for b := o.block[n]; b != nil; b = b.parent {
		if n <= b.last && b.first < b.last && (function == nil || b.short()) && o.isFunction(b) {
			function = b
		}
	}
	return function
}

func (b *block) short() bool { return b.last-b.first < maxWholeFunction }

// heading names what a hunk that starts at line n is inside, as git does after its "@@".
func (o outline) heading(n int) string {
	if n >= len(o.lines) {
		return ""
	}
	b := o.functionAt(n)
	if b == nil {
		for b = o.block[n]; b != nil && b.parent != nil; {
			b = b.parent
		}
	}
	if b == nil || b.first == n || b.last <= n {
		return ""
	}
	return fmt.Sprintf(" %.120s", o.code(b.first))
}
