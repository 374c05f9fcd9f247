package planner

import (
	"fmt"
	"reflect"
	"slices"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

var insertedInput = lazy.Regexp(`^\{\{\s*inputs\.(\w+)\s*\}\}$`)

// inputIn returns the input that a field consists of.
func (c *compiler) inputIn(field syntax.Field) (Input, bool) {
	m := insertedInput().FindStringSubmatch(wordOrTemplate(field).Value)
	if m == nil {
		return Input{}, false
	}
	input, err := ir.FindInput(c.inputs, m[1])
	return input, err == nil
}

// isDefault reports whether an input is compiled for its default. Only the outermost skill is given other values.
func (c *compiler) isDefault(input Input) bool {
	value, given := c.given[input.Name]
	return !given || len(c.calling) > 1 || reflect.DeepEqual(value, input.Default)
}

// callee finds the skill that a step calls. One that a run's input names is found as on the command line.
func (c *compiler) callee(s *ir.Step, field syntax.Field) (*definition.Skill, error) {
	input, inserted := c.inputIn(field)
	if !inserted || ir.TypeOf(input).Kind != shape.KindString || input.Required {
		return c.library.Skill(field.Word().Value, c.skill)
	}
	s.Choice = ir.Choice{Input: input.Name, Skill: fmt.Sprint(input.Default)}
	if c.isDefault(input) {
		return c.library.Skill(s.Choice.Skill, c.skill)
	}
	s.Choice.Skill = fmt.Sprint(c.given[input.Name])
	return c.library.Skill(s.Choice.Skill, nil)
}

// passInputs compiles the `with` of a step that calls a skill. One that a run has chosen may lack
// an input, as long as the run leaves the one that would be passed to it at its default.
func (c *compiler) passInputs(s *ir.Step, k keys, name syntax.Text) ir.Record {
	parameters := inputsType(s.Callee.Inputs, true)
	if chooser, inserted := c.inputIn(k["skill"]); !inserted || c.isDefault(chooser) {
		return c.with(k, name, parameters)
	}
	fields, _ := k["with"].Fields()
	fields = slices.DeleteFunc(fields, func(f syntax.Field) bool {
		input, inserted := c.inputIn(f)
		return inserted && c.isDefault(input) && !slices.ContainsFunc(parameters.FieldNames(), f.Is)
	})
	return c.record(fields, name.With(s.Choice.Skill), parameters, 0)
}
