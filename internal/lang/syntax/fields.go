package syntax

import (
	"math"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

// A Field is one key of a frontmatter or a step block, or one item of a list.
type Field struct {
	Key Text // for an item it is empty, and stands where the item does
	Raw Text // all that follows the colon, up to the next key
}

// maxKeyLines bounds a frontmatter, and all step blocks together, as a nested value is split again at each level.
const maxKeyLines = 50_000

// Fields are the keys of one block, in order.
type Fields []Field

// Get returns the last field with one of the names. Letter case, "-" and "_" do not count.
func (fs Fields) Get(names ...string) (Field, bool) {
	for _, f := range slices.Backward(fs) {
		if slices.ContainsFunc(names, f.Is) {
			return f, true
		}
	}
	return Field{}, false
}

// Is reports whether the field's key is name. Letter case, "-" and "_" do not count.
func (f Field) Is(name string) bool { return SameKey(f.Key.Value, name) }

// SameKey reports whether two keys differ only in letter case, "-" and "_".
func SameKey(a, b string) bool { return FoldKey(a) == FoldKey(b) }

// FoldKey is the one spelling of all keys that are the same.
func FoldKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "-", ""), "_", ""))
}

var keyPattern = lazy.Regexp(`^["']?([\pL\pN_$][\pL\pN\pM_.$-]*\??)["']?[ \t]*[:：]`)

// cutKey reads a line that starts with a key, after its indentation.
func cutKey(line Text) (Field, bool) {
	line = line.From(line.indent())
	m := keyPattern().FindStringSubmatchIndex(line.Value)
	if m == nil || strings.HasPrefix(line.Value[m[1]:], "//") {
		return Field{}, false
	}
	return Field{Key: line.Slice(m[2], m[3]), Raw: line.From(m[1])}, true
}

// bullet starts an item. Markdown's star is one too: read as a name in a list of tools, it would mean every tool.
var bullet = lazy.Regexp(`^(-([ \t\n]|$)|\*[ \t]+\pL)`)

func cutItem(line Text) (Field, bool) {
	at := line.indent()
	if !bullet().MatchString(line.Value[at:]) {
		return Field{}, false
	}
	// The dash becomes indentation, so that the keys of the item line up.
	return Field{Key: line.From(at + 1).Trim().With(""), Raw: Concat(line.With(line.Value[:at]+" "), line.From(at+1))}, true
}

// splitBlock cuts an indented block at each outermost line that opens a field.
// Stray is the first line that comes before any.
func splitBlock(block Text, opens func(line Text) (Field, bool)) (fields Fields, stray *Text) {
	var raws [][]Text
	indent := math.MaxInt
	for _, line := range block.lines() {
		outermost := !line.Blank() && line.indent() <= indent
		if outermost {
			if strings.HasPrefix(line.Value[line.indent():], "#") {
				continue
			}
			if f, ok := opens(line); ok {
				indent = line.indent()
				fields, raws = append(fields, f), append(raws, []Text{f.Raw})
				continue
			}
		}
		if len(fields) > 0 {
			raws[len(raws)-1] = append(raws[len(raws)-1], line)
		} else if outermost && stray == nil {
			stray = new(line.Trim())
		}
	}
	for i := range fields {
		fields[i].Raw = Concat(raws[i]...)
	}
	return fields, stray
}

// Fields reads the value as a mapping, indented or in braces.
func (f Field) Fields() (Fields, bool) {
	parts, inline := splitFlow(f.Raw, '{', '}')
	if !inline {
		fields, stray := splitBlock(f.Raw, cutKey)
		return fields, stray == nil && len(fields) > 0
	}
	var fields Fields
	for _, part := range parts {
		field, ok := cutKey(part)
		if !ok {
			return nil, false
		}
		fields = append(fields, field)
	}
	return fields, true
}

// Items reads the value as a list, dashed or in brackets.
func (f Field) Items() ([]Field, bool) {
	parts, inline := splitFlow(f.Raw, '[', ']')
	if !inline {
		items, stray := splitBlock(f.Raw, cutItem)
		return items, stray == nil && len(items) > 0
	}
	items := make([]Field, len(parts))
	for i, part := range parts {
		items[i] = Field{Key: part.With(""), Raw: part}
	}
	return items, true
}

// splitFlow returns the comma-separated parts of a value that is one pair of brackets.
func splitFlow(raw Text, opening, closing byte) ([]Text, bool) {
	t := withoutComments(raw).Trim()
	last := len(t.Value) - 1
	if last < 1 || t.Value[0] != opening || t.Value[last] != closing {
		return nil, false
	}
	return splitOutside(t.Slice(1, last), ",")
}

// splitOutside cuts t at each separator that is outside brackets and quotes, and
// drops the empty parts. It reports whether the brackets match.
func splitOutside(t Text, separators string) (parts []Text, balanced bool) {
	depth, start := 0, 0
	cut := func(end, next int) {
		if part := t.Slice(start, end).Trim(); part.Value != "" {
			parts = append(parts, part)
		}
		start = next
	}
	balanced = true
	for i, r := range unquoted(t.Value) {
		switch {
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
			balanced = balanced && depth >= 0
		case depth == 0 && strings.ContainsRune(separators, r):
			cut(i, i+len(string(r)))
		}
	}
	cut(len(t.Value), 0)
	return parts, balanced && depth == 0
}
