package planner

import (
	"slices"
	"strings"

	"skillrun/internal/expression"
	"skillrun/internal/source"
	"skillrun/internal/toolname"
)

// traits are what a step, or any step inside it, may do.
type traits uint16

const (
	prompts       traits = 1 << iota
	writes               // can change the workspace
	alwaysWrites         // and readonly cannot stop it
	runsCommands         // which see the working tree, whatever `at` says
	interrupts           // asks or stops, within the item that it is in
	asks                 // which also holds up a calling skill
	rejects              // can end its skill
	mayHaveResult        // some run of it gives one
	hasResult            // every run of it does
)

// settle completes the traits of what the step itself does, before those of any steps inside are added.
func (s *Step) settle() {
	if s.Inline != nil {
		s.traits |= writes | runsCommands
	}
	if s.Readonly {
		s.traits &^= writes
	}
}

// searchLimit is the number of steps after which find stops looking into called skills, and
// assumes that they do all that they can. Skills that call each other multiply their steps.
const searchLimit = 2 * source.MaxSteps

// find returns the first step that has a trait of its own, and that the inputs do not switch off.
func (s *Step) find(trait traits, inputs map[string]any) *Step {
	return s.search(trait, inputs, new(searchLimit))
}

func (s *Step) search(trait traits, inputs map[string]any, budget *int) *Step {
	if s.For != nil {
		trait &^= interrupts | asks // each item does so on its own
	}
	*budget--
	if s.traits&trait == 0 {
		return nil
	}
	if s.When != nil {
		if v, decided := s.When.Decide(known(inputs)); decided && !v.Holds {
			return nil
		}
	}
	if s.Callee != nil && *budget > 0 {
		if trait&rejects != 0 {
			trait = asks // a called skill ends only itself
		}
		return s.Callee.Root.search(trait, s.CalleeInputs(inputs), budget)
	}
	if s.Steps == nil || trait == writes && s.Inline != nil {
		return s
	}
	for _, step := range s.Steps {
		if found := step.search(trait, inputs, budget); found != nil {
			return found
		}
	}
	return nil
}

// known is an environment that holds only inputs.
func known(inputs map[string]any) expression.Env {
	return func(ref expression.Ref) (any, bool) {
		value, ok := inputs[ref.Name]
		return value, ok && ref.Kind == expression.Input
	}
}

// CalleeInputs returns those inputs of a called skill that follow from its caller's.
func (s *Step) CalleeInputs(inputs map[string]any) map[string]any {
	passed := map[string]any{}
	for _, input := range s.Callee.Inputs {
		if given, ok := s.With.(record)[input.Name]; !ok {
			passed[input.Name] = input.Default
		} else if value, err := given.Eval(known(inputs)); err == nil {
			passed[input.Name] = value
		}
	}
	return passed
}

// Writes says why the step can change the workspace under its skill's inputs, or returns "".
// A writer waits for every step above it, and every step below waits for it.
func (s *Step) Writes(inputs map[string]any) string {
	writer := s.find(writes, inputs)
	switch {
	case writer == nil:
		return ""
	case writer != s:
		return "it holds the writer " + writer.ID
	case s.Inline != nil:
		return "its text runs a command"
	case s.Kind == Skill:
		return "the skill that it calls can write"
	case s.Kind == Uses:
		return "the action " + s.Action.name + " writes"
	case s.Kind == Prompt:
		return "its agent has " + strings.Join(s.Agent.tools(toolname.Writes), ", ")
	}
	return "it runs a command that is not readonly"
}

// Interrupts reports whether the step can ask, stop or fail under its skill's inputs.
// It then waits, and is waited for, as a writer is.
func (s *Step) Interrupts(inputs map[string]any) bool {
	return s.find(interrupts|rejects, inputs) != nil
}

// tools lists the tools of any role that pass a test.
func (a *Assignment) tools(test func(name string) bool) []string {
	var names []string
	for _, role := range a.Roles {
		for _, rule := range role.Tools {
			if name, _ := toolname.Split(rule); test(name) {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
