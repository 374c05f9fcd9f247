package reviewfmt

import (
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
	"skillrun/internal/text/term"
)

// The functions here write untrusted text as Markdown. They never pass markup
// through: they take code out of the text and write it again with delimiters of
// their own, and escape all the rest.

// markdownProse writes paragraphs and fenced code, keeping line breaks.
func markdownProse(text string) string {
	var blocks, paragraph []string
	endParagraph := func() {
		if len(paragraph) > 0 {
			blocks = append(blocks, strings.Join(paragraph, "\\\n"))
			paragraph = nil
		}
	}
	lines := strings.Split(term.Clean(text), "\n")
	for i := 0; i < len(lines); i++ {
		switch fence := openingFence().FindStringSubmatch(lines[i]); {
		case fence != nil:
			endParagraph()
			code := lines[i+1:]
			if n := slices.IndexFunc(code, func(line string) bool { return strings.TrimSpace(line) == fence[1] }); n >= 0 {
				code = code[:n]
			}
			if code := dedentCode(strings.Join(code, "\n")); code != "" {
				blocks = append(blocks, markdownFence(code))
			}
			i += len(code) + 1
		case strings.TrimSpace(lines[i]) == "":
			endParagraph()
		default:
			paragraph = append(paragraph, markdownLine(lines[i]))
		}
	}
	endParagraph()
	return strings.Join(blocks, "\n\n")
}

var (
	openingFence = lazy.Regexp("^\\s*(```+)[\\w+#-]*\\s*$")
	// GitLab runs such a line, and not all its versions see where a fence ends.
	quickAction = lazy.Regexp(`(?m)^/\w`)
	backtickRun = lazy.Regexp("`+")
	// Forges turn addresses, mentions and references into links even when they are
	// escaped, but not in code. So those become code spans, like the text's own.
	spanOrLink = lazy.Regexp("``(.+?)``|`([^`]+)`|" +
		`((?:\w+://|www\.|[\w.+-]*@)[\w./:@%?=&#~+-]*[\w/]|(?:[\w.-]+/[\w.-]+|\B)[#!]\d+\b)`)
	inlineMarkup = lazy.Regexp("[\\\\`*_\\[\\]<>&|~#$]")
	// A list, a rule, a heading's underline, a table's rule or a GitLab quick action.
	blockMarkup = lazy.Regexp(`^(\d+)([.)])|^([-+=:/])`)
)

// markdownLine writes text that stays on one line.
func markdownLine(text string) string {
	text = strings.TrimSpace(term.Line(text))
	var b strings.Builder
	end := 0
	for _, m := range spanOrLink().FindAllStringIndex(text, -1) {
		b.WriteString(inlineMarkup().ReplaceAllString(text[end:m[0]], `\$0`))
		if strings.HasSuffix(b.String(), "`") {
			b.WriteByte(' ') // Backticks that touched would read as one longer delimiter.
		}
		b.WriteString(markdownSpan(spanOrLink().ReplaceAllString(text[m[0]:m[1]], "$1$2$3")))
		end = m[1]
	}
	b.WriteString(inlineMarkup().ReplaceAllString(text[end:], `\$0`))
	return blockMarkup().ReplaceAllString(b.String(), `$1\$2$3`)
}

func markdownSpan(code string) string {
	code = strings.TrimSpace(term.Line(code))
	delimiter := backticksAround(code, 1)
	if code == "" || len(delimiter) > 1 {
		code = " " + code + " "
	}
	return delimiter + code + delimiter
}

// markdownFence writes clean code as a block.
func markdownFence(code string) string {
	fence := backticksAround(code, 3)
	block := fence + "\n" + code + "\n" + fence
	if quickAction().MatchString(code) {
		// Markdown takes a fence's own indentation off its code again.
		return " " + strings.ReplaceAll(block, "\n", "\n ")
	}
	return block
}

// backticksAround returns at least n backticks, and more than any run of them in code.
func backticksAround(code string, n int) string {
	for _, run := range backtickRun().FindAllString(code, -1) {
		n = max(n, len(run)+1)
	}
	return strings.Repeat("`", n)
}
