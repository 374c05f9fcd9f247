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
		input := c.input(field)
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
	if !c.countPiece(field.Raw, 0) || c.tooDeep(field, depth) {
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
	if fields, nested := field.Fields(); nested && meantAsMapping(field) {
		object, t := map[string]any{}, shape.ObjectOf()
		for _, f := range fields {
			member := shape.Field{Name: f.Key.Value}
			object[member.Name], member.Type = c.defaultOf(f, depth+1)
			t.Fields = append(t.Fields, member)
		}
		if len(fields) == 0 {
			t = shape.MapOf(shape.Any)
		}
		return object, t.Bounded()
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

// inputsType is the type of an object with a field for each input. With optional, only the required ones must be there.
func inputsType(inputs []Input, optional bool) *shape.Type {
	t := shape.ObjectOf()
	for _, input := range inputs {
		t.Fields = append(t.Fields, shape.Field{Name: input.Name, Type: ir.TypeOf(input), Optional: optional && !input.Required})
	}
	return t
}
