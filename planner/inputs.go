package planner

import (
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
)

func (c *compiler) readInputs() []Input {
	declaration, ok := c.skill.Frontmatter.Get("inputs")
	if !ok || declaration.Word().Value == "" {
		return nil
	}
	fields, ok := declaration.Fields()
	if !ok {
		c.problems.Errorf(declaration.Key, "`inputs` holds `name: default` lines, indented under it")
	}
	if len(fields) > maxInputs {
		c.problems.Errorf(fields[maxInputs].Key, "a skill may have at most %d inputs", maxInputs)
		fields = fields[:maxInputs]
	}
	var inputs []Input
	for _, field := range fields {
		c.refuseStrayKey(field, nil)
		value, t := c.defaultOf(field, 0)
		input := ir.NewInput(strings.ReplaceAll(field.Key.Value, "-", "_"), t, value, field.Comment())
		if !isIdentifier(input.Name) {
			c.problems.Errorf(field.Key, "%q cannot name an input; use letters, digits and _, starting with a letter", input.Name)
		} else if slices.ContainsFunc(inputs, func(other Input) bool { return field.Is(other.Name) }) {
			c.problems.Errorf(field.Key, "the input %q is listed twice; remove one", input.Name)
		}
		inputs = append(inputs, input)
	}
	return inputs
}

func (c *compiler) defaultOf(field syntax.Field, depth int) (any, *shape.Type) {
	if !c.countPiece(field.Raw, 0) {
		return nil, shape.Any
	}
	if depth > maxDepth {
		c.problems.Errorf(field.Word(), "a value may be nested at most %d deep", maxDepth)
		return nil, shape.Any
	}
	if items, ok := field.Items(); ok {
		list, elem := make([]any, len(items)), shape.Nil
		for i, item := range items {
			value, t := c.defaultOf(item, depth+1)
			list[i], elem = value, shape.Union(elem, t)
		}
		if len(items) == 0 {
			elem = shape.String
		}
		return list, shape.ListOf(elem)
	}
	if _, nested := field.Fields(); nested && meantAsMapping(field) {
		c.problems.Errorf(field.Word(), "an input is one line, `name: default  # help`, and has its default's type")
		return nil, shape.Any
	}
	if quoted := strings.IndexAny(strings.TrimSpace(field.Raw.Value), `"'|>`) == 0; !quoted {
		if choices := c.choices(field); choices != nil {
			return choices[0], shape.ChoiceOf(choices...)
		}
	}
	scalar := field.Scalar()
	value, err := shape.Normalize(scalar)
	if err != nil {
		c.problems.Errorf(field.Word(), "%v", err)
	}
	return value, shape.Of(scalar)
}

// inputsType is the type of an object with a field for each input.
func inputsType(inputs []Input, optional bool) *shape.Type {
	t := shape.ObjectOf()
	for _, input := range inputs {
		t.Fields = append(t.Fields, shape.Field{Name: input.Name, Type: ir.TypeOf(input), Optional: optional})
	}
	return t
}
