package skilltest

import (
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/syntax"
	"skillrun/planner"
)

// A Gate is a condition that steers a skill, with the ways that the cases took it.
type Gate struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Step      string `json:"step"`
	Kind      string `json:"kind"` // when, until, or ? for a conditional in `value` or `for`
	Condition string `json:"condition"`
	True      bool   `json:"true"`
	False     bool   `json:"false"`
}

// A gateBranch is a gate being true, or being false.
type gateBranch struct {
	step            *ir.Step
	kind, condition string
	holds           bool
}

// gatesOf lists a skill's own gates. The skills that it calls have cases of their own.
func gatesOf(plan *planner.Plan, taken map[gateBranch]bool) (found []Gate) {
	if ir.SkillOf(plan).Plain() {
		return nil
	}
	var walk func([]*ir.Step, []*syntax.Step)
	walk = func(steps []*ir.Step, definitions []*syntax.Step) {
		for i, step := range steps {
			add := func(key, kind string, conditions ...string) {
				field, _ := definitions[i].Keys.Get(key)
				place := field.Key.Place()
				for _, condition := range conditions {
					found = append(found, Gate{
						File: place.File, Line: place.Line, Step: step.ID, Kind: kind, Condition: condition,
						True: taken[gateBranch{step, kind, condition, true}], False: taken[gateBranch{step, kind, condition, false}],
					})
				}
			}
			if step.For != nil {
				add("for", "?", step.For.List.Conditionals()...)
			}
			if step.When != nil {
				add("when", "when", step.When.Source)
			}
			if step.Until != nil {
				add("until", "until", step.Until.Condition.Source)
			}
			if step.Kind == ir.Value {
				add("value", "?", step.Result.Conditionals()...)
			}
			walk(step.Steps, definitions[i].Steps)
		}
	}
	walk(ir.Root(plan).Steps, ir.SkillOf(plan).Steps)
	return found
}

// Untaken says which way no case took the gate, or is empty if both were taken.
func (g Gate) Untaken() string {
	switch {
	case g.True && g.False:
		return ""
	case g.True:
		return "never false"
	case g.False:
		return "never true"
	}
	return "never reached"
}
