package model

import (
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

var (
	// thoughtTag matches the start of a thought, as its first group, or else the end of one.
	// In OpenAI's harmony format, thoughts end where the final channel begins.
	thoughtTag = lazy.Regexp(`((?i:<(?:seed:)?(?:think|thinking|thought)>)|\[THINK\]|◁think▷|(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary))` +
		`|(?i:</(?:seed:)?(?:think|thinking|thought)>)|\[/THINK\]|◁/think▷` +
		`|(?:<\|end\|>\s*)?(?:<\|start\|>assistant)?<\|channel\|>final ?(?:<\|constrain\|>\w+)?<\|message\|>`)
	quotation = lazy.Regexp("(?ms)^[ \t]*(?:```|~~~).*?^[ \t]*(?:```|~~~)|`+[^`\n]+`+|\"(?:[^\"\\\\\n]|\\\\.)*\"")
	// continuesSentence matches how a sentence continues after a word.
	continuesSentence = lazy.Regexp(`^(?: +[a-z(]|[,.;:)'’”])`)
	// endsThought matches what stands before a tag that is no word of a sentence: nothing, a word that it touches, or a sentence's end.
	endsThought = lazy.Regexp(`(?:^ {0,3}|[\w)\]}]|[.!?…。！？] *)$`)
)

// unquoted returns a text with its code blocks, code spans and quoted strings replaced by as many underscores.
func unquoted(text string) string {
	return quotation().ReplaceAllStringFunc(text, func(quoted string) string { return strings.Repeat("_", len(quoted)) })
}

// A tag is the start or the end of a thought, unless the text only mentions it.
type tag struct {
	start, end    int
	opens         bool
	before, after string // the rest of its line, as far as it matters
}

func tagsIn(text string) (tags []tag) {
	const near = 16
	for _, at := range thoughtTag().FindAllStringSubmatchIndex(text, -1) {
		before := text[max(0, at[0]-near):at[0]]
		tags = append(tags, tag{at[0], at[1], at[2] >= 0, before[strings.LastIndexByte(before, '\n')+1:], text[at[1]:min(len(text), at[1]+near)]})
	}
	return tags
}

// inSentence reports whether the words after a tag go on as they would after a noun.
func (t tag) inSentence() bool { return continuesSentence().MatchString(t.after) }

// endsUnopened reports whether a closing tag that nothing opened is the end of a thought.
func (t tag) endsUnopened() bool {
	beforeJSON := strings.HasPrefix(strings.TrimSpace(t.after), "{_") // its first key is replaced by underscores
	return endsThought().MatchString(t.before) && (!t.inSentence() || strings.HasSuffix(t.before, ".")) || beforeJSON
}

// WithoutThoughts returns a text without the reasoning that a server left in it. A thought begins with a tag at
// the start of a line, or with the text if the server's template supplied that tag. One that never ends takes
// all the rest. A tag that is quoted, or that stands in a sentence, is part of the answer.
func WithoutThoughts(text string) string {
	if !strings.ContainsAny(text, "<[◁") || !thoughtTag().MatchString(text) {
		return text
	}
	text = strings.TrimSpace(text)
	var kept strings.Builder
	from := 0 // all before it is kept or dropped
	tags := tagsIn(unquoted(text))
	for len(tags) > 0 {
		t := tags[0]
		tags = tags[1:]
		switch {
		case t.start < from:
		case t.opens && (t.before == "" || t.start == from):
			end, ok := endOfThought(text, t, tags)
			if !ok {
				continue
			}
			kept.WriteString(text[from:t.start])
			from = len(text) - len(strings.TrimLeft(text[end:], " \t\r\n"))
		case t.opens:
			if len(tags) > 0 && !tags[0].opens && !strings.Contains(text[t.end:tags[0].start], "\n") {
				tags = tags[1:] // a sentence shows the pair
			}
		case t.endsUnopened():
			kept.Reset()
			from = t.end
		}
	}
	if from == 0 {
		return text
	}
	answer := strings.TrimSpace(kept.String() + text[from:])
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(answer, "<|return|>"), "<|end|>"))
}

// endOfThought returns where a thought ends, given the tags after its first, or false if that one only begins a sentence.
func endOfThought(text string, first tag, later []tag) (end int, ok bool) {
	const maxTags = 100 // keeps the time linear for a text of nothing but tags
	later = later[:min(len(later), maxTags)]
	if i := slices.IndexFunc(later, func(t tag) bool { return !t.opens && !t.inSentence() }); i >= 0 {
		return later[i].end, true
	}
	if first.inSentence() {
		return 0, false
	}
	rest := tagsIn(text[first.end:]) // a stray quote in the thought may have hidden its end
	if i := slices.IndexFunc(rest, func(t tag) bool { return !t.opens }); i >= 0 {
		return first.end + rest[i].end, true
	}
	return len(text), true
}
