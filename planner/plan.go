// Package planner compiles a skill into a plan that the engine can run.
//
// [Compile] checks everything that can be known before a run: keys, ids, agents,
// shapes, the types of expressions, and where values may stand in a command. All
// problems are reported at once. A [Vocabulary] adds a program's own actions,
// functions and shapes. A [Plan] is immutable, and may be run many times and concurrently.
//
// A program can rely on Compile and [CompileAgent], on a Vocabulary and what adds to it,
// and on a plan's Skill, Inputs, Bind and NeedsModel. The tree of steps under its Root is
// exported only for the engine and skillrun's views, and may change.
package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/shape"
	"skillrun/skill"
)

// A Plan is a compiled skill.
type Plan struct {
	Skill  *skill.Skill
	Inputs []Input
	// Root is the skill as a group. Its text is the preamble. It is no part of the promise.
	Root *Step

	depth int // of the skills nested in it, itself included
}

// An Input is a named value that a skill is run with. It has its default's type.
type Input struct {
	Name    string
	Type    *shape.Type // its String is the shape as a skill writes it, and its Schema a JSON Schema
	Default any
	Help    string
}

// Bind checks the inputs that a run is given, and adds the defaults of the others.
// Text is read as a command line would have it: "5" will do for an int, and "a,b" for a list.
func (p *Plan) Bind(given map[string]any) (map[string]any, error) {
	inputs := make(map[string]any, len(p.Inputs))
	for _, input := range p.Inputs {
		inputs[input.Name] = input.Default
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		input, err := findInput(p.Inputs, strings.ReplaceAll(name, "-", "_"))
		if err != nil {
			return nil, err
		}
		value, err := shape.Normalize(given[name])
		if text, ok := value.(string); ok {
			value, err = input.Type.Parse(text)
		} else if err == nil {
			value, err = input.Type.Conform(value)
		}
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", input.Name, err)
		}
		inputs[input.Name] = value
	}
	return inputs, nil
}

// NeedsModel reports whether a run with these inputs can reach a prompt.
func (p *Plan) NeedsModel(inputs map[string]any) bool {
	return p.Root.find(prompts, inputs) != nil
}
