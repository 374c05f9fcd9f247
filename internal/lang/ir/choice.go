package ir

import "skillrun/internal/lang/syntax"

// A Choice is an input that names the skill which a step calls.
type Choice struct {
	Input string
	Skill string // the value that the plan was compiled for
}

// A Recompiler compiles a skill again, for other values of the inputs that name skills.
type Recompiler func(inputs map[string]any) (*Plan, syntax.Diagnostics)

// SetRecompiler is for the planner, before it hands out a plan.
func SetRecompiler(p *Plan, recompile Recompiler) { p.recompile = recompile }

// Chosen returns the skills that inputs name in the place of those that a plan was compiled for.
func Chosen(p *Plan, inputs map[string]any) (names []string) {
	for step := range p.root.All() {
		if name, given := inputs[step.Choice.Input].(string); given && name != step.Choice.Skill {
			names = append(names, name)
		}
	}
	return names
}

// For returns the plan that calls the skills which the inputs name. That is p, unless they name others than p calls.
func (p *Plan) For(inputs map[string]any) (*Plan, error) {
	if Chosen(p, inputs) == nil {
		return p, nil
	}
	plan, problems := p.recompile(inputs)
	if plan == nil {
		return nil, problems
	}
	return plan, nil
}
