package shape

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const maxMismatches = 10

// Conform checks a value that came from outside. It returns the value with its
// missing optional fields empty, or an error that names every place that is wrong.
func (t *Type) Conform(v any) (any, error) {
	if t.Source != nil {
		if err := validate(t.Source, v); err != nil {
			return nil, err
		}
	}
	c := conformer{validated: t.Source != nil}
	v = c.value(t, v, "")
	if len(c.mismatches) > maxMismatches {
		c.mismatches = append(c.mismatches[:maxMismatches], fmt.Sprintf("and %d more", len(c.mismatches)-maxMismatches))
	}
	if c.mismatches != nil {
		return nil, errors.New(strings.Join(c.mismatches, "; "))
	}
	return v, nil
}

// Parse reads a value as a person types it: a choice in any letter case, yes or no for
// a bool, a list with commas, and otherwise JSON.
func (t *Type) Parse(text string) (any, error) {
	word := strings.TrimSpace(text)
	switch {
	case t.Kind == KindString:
		if i := slices.IndexFunc(t.Choices, func(choice string) bool { return strings.EqualFold(choice, word) }); i >= 0 && t.Allows(text) != nil {
			text = t.Choices[i]
		}
		return t.Conform(text)
	case t.Kind == KindBool && slices.Contains([]string{"true", "yes", "y", "on", "1"}, strings.ToLower(word)):
		return true, nil
	case t.Kind == KindBool && slices.Contains([]string{"false", "no", "n", "off", "0"}, strings.ToLower(word)):
		return false, nil
	case t.Kind == KindList && !strings.HasPrefix(word, "["):
		list := []any{}
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == ',' }) {
			item, err := t.Elem.Parse(strings.TrimSpace(part))
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		return list, nil
	}
	// Where the type does not say, what would not come back as it was typed, such as 1.10, is no number.
	if value, err := ParseJSON(text); err == nil && (!t.Unknown() || !Of(value).Numeric() || Text(value) == word) {
		return t.Conform(value)
	}
	return t.Conform(text)
}

type conformer struct {
	validated  bool // by a JSON Schema, which may allow nulls and further fields
	mismatches []string
}

func (c *conformer) mismatch(path, problem string) {
	if path != "" {
		problem = strings.TrimPrefix(path, ".") + ": " + problem
	}
	c.mismatches = append(c.mismatches, problem)
}

func (c *conformer) value(t *Type, v any, path string) any {
	if t.Unknown() {
		return v
	}
	switch v := v.(type) {
	case []any:
		if t.Kind == KindList {
			list := make([]any, len(v))
			for i, item := range v {
				list[i] = c.value(t.Elem, item, fmt.Sprintf("%s[%d]", path, i))
			}
			return list
		}
	case map[string]any:
		if t.Kind == KindObject || t.Kind == KindMap {
			return c.object(t, v, path)
		}
	case string:
		if t.Kind == KindString {
			if err := t.Allows(v); err != nil {
				c.mismatch(path, err.Error())
			}
			return v
		}
	default:
		if kind := Of(v).Kind; kind == t.Kind || kind == KindInt && t.Kind == KindNumber {
			return v
		}
	}
	if !c.validated {
		c.mismatch(path, fmt.Sprintf("expected %s, got %s", t, describe(v)))
	}
	return t.Empty()
}

func (c *conformer) object(t *Type, v map[string]any, path string) any {
	object := make(map[string]any, len(t.Fields))
	if t.Kind == KindMap {
		for _, key := range slices.Sorted(maps.Keys(v)) {
			object[key] = c.value(t.Elem, v[key], path+"."+key)
		}
	} else if c.validated {
		maps.Copy(object, v)
	}
	for _, f := range t.Fields {
		switch item, present := v[f.Name]; {
		case f.Optional && (item == nil || item == "" && f.Type.Kind == KindString):
			object[f.Name] = f.Type.Empty()
		case !present:
			c.mismatch(path+"."+f.Name, fmt.Sprintf("missing (%s)", f.Type))
		default:
			object[f.Name] = c.value(f.Type, item, path+"."+f.Name)
		}
	}
	return object
}

func describe(v any) string {
	switch v := v.(type) {
	case []any:
		return "a list"
	case map[string]any:
		return "an object"
	case string:
		return fmt.Sprintf("the text %.40q", v)
	}
	return Text(v)
}
