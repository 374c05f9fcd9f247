package planner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/suggest"
)

var scalars = map[string]*shape.Type{
	"string": shape.String, "int": shape.Int, "number": shape.Number, "bool": shape.Bool, "any": shape.Any,
	"integer": shape.Int, "float": shape.Number, "boolean": shape.Bool,
}

// shape reads the value of `output`.
func (c *compiler) shape(field syntax.Field) *shape.Type {
	if name := field.Word(); strings.HasSuffix(strings.ToLower(name.Value), ".json") && !strings.ContainsAny(name.Value, "|\n") {
		if c.schemas[name.Value] == nil || c.schemas[name.Value] == shape.Any {
			c.schemas[name.Value] = c.schemaFile(name)
		}
		return c.schemas[name.Value]
	}
	t := c.shapeAt(field, 0)
	if t.TooLarge() {
		c.problems.Errorf(field.Key, "a shape may have at most 1,000 fields and choices; ask for less in one step")
	}
	return t.Bounded()
}

func (c *compiler) shapeAt(field syntax.Field, depth int) *shape.Type {
	text := field.Word()
	if depth > maxDepth {
		c.problems.Errorf(text, "a shape may be nested at most %d deep", maxDepth)
		return shape.Any
	}
	if items, ok := field.Items(); ok && len(items) == 1 {
		return shape.ListOf(c.shapeAt(items[0], depth+1))
	} else if ok {
		c.problems.Errorf(text, "a list has one shape for all of its items, as in [string]; a choice is written a | b")
		return shape.Any
	}
	if fields, ok := field.Fields(); ok {
		return c.objectShape(fields, depth)
	}
	if choices := c.choices(field); choices != nil {
		if len(choices) == 2 && choices[1] == "null" {
			c.problems.Warnf(text, "this is a choice of two words; an optional field is written `name?: %s`", choices[0])
		}
		return shape.ChoiceOf(choices...)
	}
	name := strings.ToLower(text.Value)
	if t := cmp.Or(scalars[name], c.vocabulary.shapes[text.Value]); t != nil {
		return t
	}
	known := slices.AppendSeq([]string{"string", "int", "number", "bool"}, maps.Keys(c.vocabulary.shapes))
	switch {
	case name == "":
		c.problems.Errorf(field.Key, "a shape is missing here, such as string, [string] or `a | b`")
	case name == "object" || name == "json":
		c.problems.Errorf(text, "list the object's fields, indented under the key; `any` takes any JSON")
	case ir.Format(name) == ir.Lines || ir.Format(name) == ir.Status:
		c.problems.Errorf(text, "`output: %s` is for `run` steps; a list of texts is [string]", name)
	case strings.HasSuffix(name, "?"):
		c.problems.Errorf(text, "the ? of an optional field goes after its name, as in `notes?: string`")
	case strings.Contains(name, "[]") || name == "list" || name == "array":
		c.problems.Errorf(text, "a list is written with its item inside the brackets, as in [string]")
	default:
		c.problems.Errorf(text, "there is no shape %q%s", text.Value, suggest.Cure(text.Value, known))
	}
	return shape.Any
}

func (c *compiler) objectShape(fields syntax.Fields, depth int) *shape.Type {
	object, seen := shape.ObjectOf(), map[string]bool{}
	for _, field := range fields {
		name, optional := strings.CutSuffix(field.Key.Value, "?")
		if seen[name] {
			c.problems.Errorf(field.Key, "the field %q is listed twice; remove one", name)
		}
		seen[name] = true
		t := shape.Any
		if !c.refuseStrayKey(field, nil) {
			t = c.shapeAt(field, depth+1)
		}
		object.Fields = append(object.Fields, shape.Field{Name: name, Type: t, Optional: optional, Doc: field.Comment()})
	}
	return object
}

// choices reads `a | b | c`, and is nil for anything else.
func (c *compiler) choices(field syntax.Field) []string {
	text := field.Word()
	if !strings.Contains(text.Value, "|") {
		return nil
	}
	var choices []string
	seen := map[string]bool{"": true}
	for part := range strings.SplitSeq(text.Value, "|") {
		choice := strings.Trim(strings.TrimSpace(part), `"'`)
		if seen[choice] {
			c.problems.Errorf(text, "each choice needs a word of its own, as in a | b")
			return append(choices, choice)
		}
		choices, seen[choice] = append(choices, choice), true
	}
	return choices
}

func (c *compiler) schemaFile(name syntax.Text) *shape.Type {
	written, err := c.skill.File.Dir().Join(name.Value).Text()
	if err != nil {
		c.problems.Errorf(name, "cannot read %s beside the skill: %v", name.Value, err)
		return shape.Any
	}
	t, err := shape.FromSchema(written.Value)
	if err != nil {
		c.problems.Errorf(name, "%s is no JSON Schema: %v", name.Value, err)
		return shape.Any
	}
	return t
}
