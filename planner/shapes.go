package planner

import (
	"maps"
	"slices"
	"strings"

	"skillrun/internal/shape"
	"skillrun/internal/suggest"
	"skillrun/skill"
)

const maxShapeDepth = 32

var scalars = map[string]*shape.Type{
	"string": shape.String, "int": shape.Int, "number": shape.Number, "bool": shape.Bool, "any": shape.Any,
	"integer": shape.Int, "float": shape.Number, "boolean": shape.Bool,
}

// shape reads the value of `output`.
func (c *compiler) shape(field skill.Field) *shape.Type {
	if name := field.Word(); strings.HasSuffix(strings.ToLower(name.Value), ".json") {
		return c.schemaFile(name)
	}
	return c.shapeAt(field, 0)
}

func (c *compiler) shapeAt(field skill.Field, depth int) *shape.Type {
	text := field.Word()
	if depth > maxShapeDepth {
		c.problems.Errorf(text, "a shape may be nested at most %d deep", maxShapeDepth)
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
		return shape.ChoiceOf(choices...)
	}
	name := strings.ToLower(text.Value)
	if t := scalars[name]; t != nil {
		return t
	}
	if t := c.vocabulary.shapes[text.Value]; t != nil {
		return t
	}
	known := slices.AppendSeq([]string{"string", "int", "number", "bool"}, maps.Keys(c.vocabulary.shapes))
	switch {
	case Format(name) == Lines || Format(name) == Status:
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

func (c *compiler) objectShape(fields skill.Fields, depth int) *shape.Type {
	object, seen := shape.ObjectOf(), map[string]bool{}
	for _, field := range fields {
		name, optional := strings.CutSuffix(field.Key.Value, "?")
		if seen[name] {
			c.problems.Errorf(field.Key, "the field %q is listed twice; remove one", name)
		}
		seen[name] = true
		object.Fields = append(object.Fields, shape.Field{Name: name, Type: c.shapeAt(field, depth+1), Optional: optional, Doc: field.Comment()})
	}
	return object
}

// choices reads `a | b | c`, and is nil for anything else.
func (c *compiler) choices(field skill.Field) []string {
	text := field.Word()
	if !strings.Contains(text.Value, "|") {
		return nil
	}
	var choices []string
	for part := range strings.SplitSeq(text.Value, "|") {
		choice := strings.Trim(strings.TrimSpace(part), `"'`)
		if choice == "" || slices.Contains(choices, choice) {
			c.problems.Errorf(text, "each choice needs a word of its own, as in a | b")
			continue
		}
		choices = append(choices, choice)
	}
	return choices
}

func (c *compiler) schemaFile(name skill.Text) *shape.Type {
	source, err := c.skill.File.Dir().Join(name.Value).Read()
	if err != nil {
		c.problems.Errorf(name, "cannot read %s beside the skill: %v", name.Value, err)
		return shape.Any
	}
	t, err := shape.FromSchema(source.Value)
	if err != nil {
		c.problems.Errorf(name, "%s is no JSON Schema: %v", name.Value, err)
		return shape.Any
	}
	return t
}
