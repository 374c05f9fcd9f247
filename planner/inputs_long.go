package planner

import (
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/suggest"
)

var (
	inputKeys     = []string{"shape", "required", "help", "default"}
	opensLongForm = lazy.Regexp(`^\s*\{\s*(shape|required|help|default)\s*:`)
)

// input reads one input: `name: default  # help`, or the long form, which has inputKeys.
func (c *compiler) input(field syntax.Field) Input {
	name := strings.ReplaceAll(field.Key.Value, "-", "_")
	fields, nested := field.Fields()
	if nested && meantAsMapping(field) {
		return c.longInput(name, field, fields)
	}
	if opensLongForm().MatchString(field.Raw.Value) {
		c.problems.Errorf(field.Word(), "this is no list of `key: value` in braces; close each bracket, and put text that has a comma in quotes")
	}
	value, t := c.defaultOf(field, 0)
	return ir.NewInput(name, t, value, field.Comment())
}

func (c *compiler) longInput(name string, field syntax.Field, fields syntax.Fields) Input {
	for _, f := range fields {
		switch {
		case f.Is("type"):
			c.problems.Errorf(f.Key, "an input has no key %q; did you mean \"shape\"?", f.Key.Value)
		case f.Is("description"):
			c.problems.Errorf(f.Key, "an input has no key %q; did you mean \"help\"?", f.Key.Value)
		case !slices.ContainsFunc(inputKeys, f.Is):
			c.problems.Errorf(f.Key, "an input has no key %q, and an object as its value goes under `default`%s", f.Key.Value, suggest.Cure(f.Key.Value, inputKeys))
		}
	}
	value, t := any(""), shape.String
	written, hasDefault := fields.Get("default")
	if declared, ok := fields.Get("shape"); ok {
		t = c.shape(declared)
		if value = t.Empty(); t.Choices != nil {
			value = t.Choices[0]
		}
		if hasDefault {
			value = c.defaultAs(written, t)
		}
	} else if hasDefault {
		value, t = c.defaultOf(written, 0)
	}
	input := ir.NewInput(name, t, value, field.Comment())
	if help, ok := fields.Get("help"); ok {
		input.Help = help.Word().Value
	}
	if required, ok := fields.Get("required"); ok {
		if input.Required, ok = required.Bool(); !ok {
			c.problems.Errorf(required.Word(), "`required` is true or false")
		} else if input.Required && hasDefault {
			c.problems.Errorf(written.Key, "a required input never takes its default; remove one of the two")
		}
	}
	return input
}

// defaultAs reads a default that must have a shape.
func (c *compiler) defaultAs(field syntax.Field, t *shape.Type) any {
	value, err := t.Read(c.literal(field, t, 0))
	if err != nil {
		c.problems.Errorf(field.Word(), "the default does not fit the shape: %v", err)
	}
	return value
}

// literal reads a value according to the type that it must have: for a string, 5 and [x] are text.
func (c *compiler) literal(field syntax.Field, t *shape.Type, depth int) any {
	if !c.countPiece(field.Raw, 0) || c.tooDeep(field, depth) || t.Kind == shape.KindString {
		return field.Word().Value
	}
	if items, ok := field.Items(); ok {
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = c.literal(item, t.Values(), depth+1)
		}
		return list
	}
	if fields, ok := field.Fields(); ok && meantAsMapping(field) {
		object := map[string]any{}
		for _, f := range fields {
			want := shape.Any
			if declared, ok := t.Field(f.Key.Value); ok {
				want = declared.Type
			} else if t.Kind == shape.KindObject {
				c.problems.Errorf(f.Key, "the shape has no field %q%s", f.Key.Value, suggest.Cure(f.Key.Value, t.FieldNames()))
			}
			object[f.Key.Value] = c.literal(f, want, depth+1)
		}
		return object
	}
	return field.Scalar()
}

// tooDeep reports a value that is nested past the limit.
func (c *compiler) tooDeep(field syntax.Field, depth int) bool {
	if depth > maxDepth {
		c.problems.Errorf(field.Word(), "a value may be nested at most %d deep", maxDepth)
	}
	return depth > maxDepth
}
