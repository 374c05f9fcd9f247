// Package syntax reads the syntax of a definition file: its frontmatter, its step blocks
// and the values in them.
//
// A block is split by key before anything is read as YAML, and a value that YAML refuses
// is text, so reading never fails outright. Every piece is a [Text] that knows its place
// in the file. What a key means is up to the caller.
package syntax

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"skillrun/internal/text/plaintext"
)

// A Text is a string that remembers where in its file each byte came from, so
// that a problem in it can be pointed at.
type Text struct {
	Value string
	file  *document
	spans []span
}

// A span says that the bytes from at on were copied from this offset of the file.
type span struct{ at, offset int }

type document struct {
	name, content string
	escaped       bool         // it has bytes that are not UTF-8, which content shows as escapes
	lineStarts    func() []int // found at the first problem
}

// NewText returns the whole text of a file.
func NewText(name, content string) Text {
	lineStarts := sync.OnceValue(func() []int {
		starts := []int{0}
		for line := range strings.Lines(content) {
			if strings.HasSuffix(line, "\n") {
				starts = append(starts, starts[len(starts)-1]+len(line))
			}
		}
		return starts
	})
	return Text{Value: content, file: &document{name: name, content: content, lineStarts: lineStarts}, spans: []span{{}}}
}

// NewEscapedText is NewText for content that may have bytes that are not UTF-8. They become escapes.
func NewEscapedText(name, content string) Text {
	text := NewText(name, plaintext.Escape(content))
	text.file.escaped = len(text.Value) != len(content)
	return text
}

// InvalidByte returns the index of the first escape that stands for a byte that is not UTF-8, or -1.
func (t Text) InvalidByte() int {
	if t.file != nil && t.file.escaped {
		if at := plaintext.Escapes().FindStringIndex(t.Value); at != nil {
			return at[0]
		}
	}
	return -1
}

// Slice returns the bytes from i up to j.
func (t Text) Slice(i, j int) Text {
	part := Text{Value: t.Value[i:j], file: t.file, spans: []span{{0, t.offset(i)}}}
	for k := t.spanAt(i) + 1; k < len(t.spans) && t.spans[k].at < j; k++ {
		part.spans = append(part.spans, span{t.spans[k].at - i, t.spans[k].offset})
	}
	return part
}

// From returns the bytes from i on.
func (t Text) From(i int) Text { return t.Slice(i, len(t.Value)) }

// Trim returns the text without the white space around it.
func (t Text) Trim() Text {
	end := len(strings.TrimRightFunc(t.Value, unicode.IsSpace))
	return t.Slice(end-len(strings.TrimSpace(t.Value)), end)
}

// Line is the line of its file in which the text starts, from 1.
func (t Text) Line() int { return t.Place().Line }

// Values returns the strings of some texts. It keeps the difference between no list and an empty one.
func Values(texts []Text) []string {
	if texts == nil {
		return nil
	}
	list := make([]string, len(texts))
	for i, t := range texts {
		list[i] = t.Value
	}
	return list
}

func (t Text) spanAt(i int) int {
	return sort.Search(len(t.spans), func(k int) bool { return t.spans[k].at > i }) - 1
}

func (t Text) offset(i int) int {
	k := t.spanAt(i)
	if k < 0 {
		return 0
	}
	return t.spans[k].offset + i - t.spans[k].at
}

// With returns another value that stands where t does.
func (t Text) With(value string) Text {
	return Text{Value: value, file: t.file, spans: []span{{0, t.offset(0)}}}
}

// lines splits the text after each line break.
func (t Text) lines() []Text {
	var lines []Text
	at := 0
	for line := range strings.Lines(t.Value) {
		lines = append(lines, t.Slice(at, at+len(line)))
		at += len(line)
	}
	return lines
}

// Blank reports whether the text is only white space.
func (t Text) Blank() bool { return strings.TrimSpace(t.Value) == "" }

// indent is the length of the white space that the text starts with.
func (t Text) indent() int { return len(t.Value) - len(strings.TrimLeft(t.Value, " \t\u00a0\u3000")) }

// Concat joins texts of one file. Each byte keeps its place.
func Concat(parts ...Text) Text {
	var whole Text
	var value strings.Builder
	for _, part := range parts {
		for _, s := range part.spans {
			s.at += value.Len()
			if n := len(whole.spans); n == 0 || whole.spans[n-1].offset-whole.spans[n-1].at != s.offset-s.at {
				whole.spans = append(whole.spans, s)
			}
		}
		value.WriteString(part.Value)
		whole.file = cmp.Or(whole.file, part.file)
	}
	whole.Value = value.String()
	return whole
}

// Place returns where the text starts, as a Diagnostic without a severity or a message.
func (t Text) Place() Diagnostic {
	f := t.file
	if f == nil {
		return Diagnostic{Line: 1, Column: 1}
	}
	offset := min(t.offset(0), len(f.content))
	for offset > 0 && offset < len(f.content) && !utf8.RuneStart(f.content[offset]) {
		offset-- // other parsers may point into a character
	}
	line, _ := slices.BinarySearch(f.lineStarts(), offset+1)
	start := f.lineStarts()[line-1]
	whole, _, _ := strings.Cut(f.content[start:], "\n")
	return Diagnostic{File: f.name, Line: line, Column: utf8.RuneCountInString(f.content[start:offset]) + 1, Source: whole}
}
