package skill

import (
	"encoding/json"
	"iter"
	"regexp"
	"strings"

	meta "github.com/yuin/goldmark-meta"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var blockHeader = regexp.MustCompile(`^[ \t]*([|>])[+\-0-9]{0,2}[ \t]*(?:#.*)?\n`)

// Literal reads the value as written: "#", ":" and quotes are part of it. Block
// scalars work, and the lines of a wrapped value are joined as in YAML.
func (f Field) Literal() Text {
	if m := blockHeader.FindStringSubmatch(f.Raw.Value); m != nil {
		lines := dedent(f.Raw.From(len(m[0])).lines())
		if m[1] == ">" && len(lines) > 0 {
			return fold(lines)
		}
		return concat(append(lines, f.Raw.with(""))).Trim()
	}
	lines := f.Raw.lines()
	if len(lines) < 2 {
		return f.Raw.Trim()
	}
	if lines[0].blank() {
		return concat(dedent(lines[1:])).Trim()
	}
	for i, line := range lines {
		lines[i] = line.From(line.indent())
	}
	return fold(lines)
}

// Text is Literal without the quotes around a whole value.
func (f Field) Text() Text {
	t := f.Literal()
	if blockHeader.MatchString(f.Raw.Value) {
		return t
	}
	end := closingQuote(t.Value, 0)
	if end < 0 || !withoutComments(t.From(end+1)).blank() {
		return t
	}
	inner := t.Slice(1, end)
	if t.Value[0] == '\'' && strings.Contains(inner.Value, "''") {
		return inner.with(strings.ReplaceAll(inner.Value, "''", "'"))
	}
	if t.Value[0] == '\'' || !strings.Contains(inner.Value, `\`) {
		return inner
	}
	var simple string // JSON's escapes are YAML's too, and far quicker to read
	if json.Unmarshal([]byte(t.Value[:end+1]), &simple) == nil {
		return inner.with(simple)
	}
	if unescaped, ok := decodeYAML(" " + strings.ReplaceAll(t.Value[:end+1], "\n", "\n\n ")).(string); ok {
		return inner.with(unescaped)
	}
	return inner
}

// Word is Text without comments, for a name, a number or a setting.
func (f Field) Word() Text { return Field{Raw: withoutComments(f.Raw)}.Text() }

// Comment returns the comment at the end of the field's first line.
func (f Field) Comment() string {
	line, _, _ := strings.Cut(f.Raw.Value, "\n")
	return strings.TrimSpace(strings.TrimPrefix(line[commentStart(line):], "#"))
}

// Bool reads true, yes, on or 1, or their opposites.
func (f Field) Bool() (value, ok bool) {
	switch strings.ToLower(f.Word().Value) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

// Scalar reads the value as YAML does when that gives a number or a boolean, and else as its Word.
func (f Field) Scalar() any {
	word := f.Word().Value
	switch value := decodeYAML(f.Raw.Value).(type) {
	case int, float64:
		return value
	case bool:
		if len(word) > 1 { // YAML 1.1 also takes y and n
			return value
		}
	}
	return word
}

// Names reads a list of tool names or rules: a YAML list, words separated by commas
// or spaces, or a mapping of names to true and false.
func (f Field) Names() []Text {
	var names []Text
	if items, ok := f.Items(); ok {
		for _, item := range items {
			names = append(names, splitNames(item.Word(), ",，、")...)
		}
		return names
	}
	if switches, ok := f.Fields(); ok && !strings.Contains(f.Raw.Value, "(") {
		for _, s := range switches {
			if on, _ := s.Bool(); on {
				names = append(names, s.Key)
			}
		}
		return names
	}
	list := f.Word()
	if strings.HasPrefix(list.Value, "[") && !strings.Contains(list.Value, "]") {
		list = list.From(1)
	}
	return splitNames(list, nameSeparators)
}

const nameSeparators = ",;，、；\u3000\u00a0 \t\n"

// splitNames cuts a list of names. A pattern stays with its name after a space: alone, the name would allow more.
func splitNames(list Text, separators string) []Text {
	var names []Text
	parts, _ := splitOutside(list, separators)
	for i, part := range parts {
		if i > 0 && strings.HasPrefix(part.Value, "(") && !strings.Contains(names[len(names)-1].Value, "(") {
			names[len(names)-1] = concat([]Text{names[len(names)-1], part})
		} else {
			names = append(names, Field{Raw: part}.Text())
		}
	}
	return names
}

var yamlParser = parser.NewParser(parser.WithBlockParsers(util.Prioritized(meta.NewParser(), 0)))

// decodeYAML reads one value alone, as the only key of a frontmatter. It is nil if YAML refuses it.
func decodeYAML(raw string) any {
	context := parser.NewContext()
	yamlParser.Parse(text.NewReader([]byte("---\nvalue: "+raw+"\n---\n")), parser.WithContext(context))
	values, err := meta.TryGet(context)
	if err != nil {
		return nil
	}
	return values["value"]
}

func dedent(lines []Text) []Text {
	common := -1
	for _, line := range lines {
		if !line.blank() && (common < 0 || line.indent() < common) {
			common = line.indent()
		}
	}
	for i, line := range lines {
		lines[i] = line.From(min(max(common, 0), line.indent()))
	}
	return lines
}

// fold joins lines with spaces. A blank line, indentation or a closing backslash keeps a break.
func fold(lines []Text) Text {
	var parts []Text
	for i, line := range lines {
		content := line.Slice(0, len(strings.TrimRight(line.Value, " \t\n")))
		gap := " "
		switch {
		case line.blank():
			gap = "\n"
		case i+1 == len(lines) || lines[i+1].blank():
			gap = ""
		case line.indent() > 0 || lines[i+1].indent() > 0 || strings.HasSuffix(content.Value, `\`):
			gap = "\n"
		}
		parts = append(parts, content, line.From(len(content.Value)).with(gap))
	}
	return concat(parts).Trim()
}

func withoutComments(t Text) Text {
	if !strings.Contains(t.Value, "#") {
		return t
	}
	var parts []Text
	for _, line := range t.lines() {
		end := len(strings.TrimSuffix(line.Value, "\n"))
		parts = append(parts, line.Slice(0, commentStart(line.Value[:end])), line.From(end))
	}
	return concat(parts)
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
		unclosed := ""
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
			i += strings.Index(s[i:min(len(s), i+longestInsertion)], "}}") + 1
		}
	}
	return -1
}

// longestInsertion bounds the search for "}}", so that a value full of "{{" is still read in linear time.
const longestInsertion = 1024
