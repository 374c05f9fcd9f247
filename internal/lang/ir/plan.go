// Package ir is what the planner makes of a skill: a tree of steps, which the engine and the views read.
//
// [Plan] and [Input] are public, under the same names in planner, so their exported members are a
// promise to Go programs. All else is reached through functions, such as [Root] and [SkillOf].
package ir

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/suggest"
)

// A Plan is a compiled skill.
type Plan struct {
	Inputs []Input

	skill     *definition.Skill
	root      *Step
	recompile Recompiler
}

// NewPlan returns the plan of a skill whose steps are under root.
func NewPlan(s *definition.Skill, inputs []Input, root *Step) *Plan {
	return &Plan{Inputs: inputs, skill: s, root: root}
}

// SkillOf returns the skill that a plan was compiled from.
func SkillOf(p *Plan) *definition.Skill { return p.skill }

// Root returns a plan's skill as a group. Its text is the preamble.
func Root(p *Plan) *Step { return p.root }

// Steps yields every step of a plan and of the skills that it calls, each once, with the
// plan that it is in. The first is the root.
func Steps(p *Plan) iter.Seq2[*Plan, *Step] {
	return func(yield func(*Plan, *Step) bool) {
		seen := map[*Plan]bool{p: true}
		for queue := []*Plan{p}; len(queue) > 0; queue = queue[1:] {
			for step := range queue[0].root.All() {
				if !yield(queue[0], step) {
					return
				}
				if step.Callee != nil && !seen[step.Callee] {
					seen[step.Callee] = true
					queue = append(queue, step.Callee)
				}
			}
		}
	}
}

// An Input is a named value that a skill is run with.
type Input struct {
	Name     string
	Default  any
	Help     string
	Required bool

	typ *shape.Type
}

// NewInput returns an input whose default has the type t.
func NewInput(name string, t *shape.Type, value any, help string) Input {
	return Input{Name: name, Default: value, Help: help, typ: t}
}

// TypeOf returns the type of an input. It is nil for the zero Input.
func TypeOf(input Input) *shape.Type { return input.typ }

// Bind checks the inputs that a run is given, and adds the defaults of the others. A required one must be given.
// Text is read as a command line would have it: "5" will do for an int, and "a,b" for a list.
func (p *Plan) Bind(given map[string]any) (map[string]any, error) {
	inputs, err := BindGiven(p, given)
	if err != nil {
		return nil, err
	}
	for _, input := range p.Inputs {
		if _, ok := inputs[input.Name]; !ok {
			return nil, Missing(input)
		}
	}
	return inputs, nil
}

// BindGiven is Bind for a part of a run's inputs. It leaves out the required ones that are not given.
func BindGiven(p *Plan, given map[string]any) (map[string]any, error) {
	inputs := make(map[string]any, len(p.Inputs))
	for _, input := range p.Inputs {
		if !input.Required {
			inputs[input.Name] = input.Default
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		input, err := FindInput(p.Inputs, strings.ReplaceAll(name, "-", "_"))
		if err != nil {
			return nil, err
		}
		if !input.Required && reflect.DeepEqual(given[name], input.Default) { // an empty value may not fit its own type
			continue
		}
		if inputs[input.Name], err = input.typ.Read(given[name]); err != nil {
			return nil, fmt.Errorf("input %s: %w", input.Name, err)
		}
	}
	return inputs, nil
}

// Missing returns the error for a required input that was not given.
func Missing(input Input) error {
	return fmt.Errorf("the input %s is required (%s)", input.Name, strings.TrimSuffix(input.typ.String()+": "+input.Help, ": "))
}

// NeedsModel reports whether a run with these inputs can reach a prompt.
func (p *Plan) NeedsModel(inputs map[string]any) bool {
	return p.root.find(Prompts, inputs) != nil
}

// FindInput returns the input of a name, or an error that lists the others.
func FindInput(inputs []Input, name string) (Input, error) {
	var names []string
	for _, input := range inputs {
		if input.Name == name {
			return input, nil
		}
		names = append(names, input.Name)
	}
	return Input{}, fmt.Errorf("there is no input %q%s", name, cmp.Or(suggest.Cure(name, names), "; the skill's frontmatter has no `inputs`"))
}
