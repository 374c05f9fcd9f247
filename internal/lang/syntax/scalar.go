package syntax

import (
	"encoding/json"
	"math"
	"strings"

	"skillrun/internal/text/lazy"

	meta "github.com/yuin/goldmark-meta"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var blockHeader = lazy.Regexp(`^[ \t]*([|>])[+\-0-9]{0,2}[ \t]*(?:#.*)?\n`)

// IsBlock reports whether the value is a block scalar, under a | or a >.
func (f Field) IsBlock() bool { return blockHeader().MatchString(f.Raw.Value) }

// Empty reports whether nothing but comments follows the key.
func (f Field) Empty() bool { return withoutComments(f.Raw).Blank() }

// Literal reads the value as written: "#", ":" and quotes are part of it. Block
// scalars work, and the lines of a wrapped value are joined as in YAML.
func (f Field) Literal() Text {
	if m := blockHeader().FindStringSubmatch(f.Raw.Value); m != nil {
		lines := dedent(f.Raw.From(len(m[0])).lines())
		if m[1] == ">" && len(lines) > 0 {
			return fold(lines)
		}
		return Concat(append(lines, f.Raw.With(""))...).Trim() // the empty part gives a place even without lines
	}
	lines := f.Raw.lines()
	if len(lines) < 2 {
		return f.Raw.Trim()
	}
	if lines[0].Blank() {
		return Concat(dedent(lines[1:])...).Trim()
	}
	for i, line := range lines {
		lines[i] = line.From(line.indent())
	}
	return fold(lines)
}

// Text is Literal without the quotes around a whole value.
func (f Field) Text() Text {
	t := f.Literal()
	if f.IsBlock() {
		return t
	}
	end := closingQuote(t.Value, 0)
	if end < 0 || !withoutComments(t.From(end+1)).Blank() {
		return t
	}
	inner := t.Slice(1, end)
	switch isDouble := t.Value[0] == '"'; {
	case !isDouble && strings.Contains(inner.Value, "''"):
		return inner.With(strings.ReplaceAll(inner.Value, "''", "'"))
	case isDouble && strings.Contains(inner.Value, `\`):
		if value, ok := unescape(t.Value[:end+1]); ok {
			return inner.With(value)
		}
	}
	return inner
}

// unescape reads a string in double quotes. JSON's escapes are YAML's too, and far quicker to read.
func unescape(quoted string) (value string, ok bool) {
	if json.Unmarshal([]byte(quoted), &value) == nil {
		return value, true
	}
	value, ok = decodeYAML(strings.ReplaceAll(quoted, "\n", "\n\n ")).(string) // YAML folds a single break into a space
	return value, ok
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

// digitsAsText matches digits that a number would not keep: too many, or after a zero, as in 0644.
var digitsAsText = lazy.Regexp(`^-?(0\d+|\d{20,})$`)

// Scalar reads the value as YAML does when that gives a number or a boolean, and else as its Word.
func (f Field) Scalar() any {
	word := f.Word().Value
	switch value := decodeYAML(f.Raw.Value).(type) {
	case int, float64:
		if !digitsAsText().MatchString(word) {
			return value
		}
	case bool:
		if len(word) > 1 { // YAML 1.1 also takes y and n
			return value
		}
	}
	return word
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
	common := math.MaxInt
	for _, line := range lines {
		if !line.Blank() {
			common = min(common, line.indent())
		}
	}
	for i, line := range lines {
		lines[i] = line.From(min(common, line.indent()))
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
		case line.Blank():
			gap = "\n"
		case i+1 == len(lines) || lines[i+1].Blank():
			gap = ""
		case line.indent() > 0 || lines[i+1].indent() > 0 || strings.HasSuffix(content.Value, `\`):
			gap = "\n"
		}
		parts = append(parts, content, line.From(len(content.Value)).With(gap))
	}
	return Concat(parts...).Trim()
}
