package ir

import "iter"

// An Order says who waits for whom in one run of a skill. It depends on the inputs, as those can switch
// a step off. The engine runs by it and `plan` draws it. It is not safe for concurrent use.
//
// The readonly argument of its methods says that an enclosing step has `readonly: true`.
type Order struct {
	inputs  map[string]any
	effects map[*Step]effects // a cache, as a loop asks again for each item
}

type effects struct{ writes, interrupts bool }

// NewOrder returns the order of a skill's steps under its inputs.
func NewOrder(inputs map[string]any) *Order { return &Order{inputs, map[*Step]effects{}} }

func (o *Order) effectsOf(step *Step) effects {
	e, cached := o.effects[step]
	if !cached {
		e = effects{step.Writes(o.inputs) != "", step.Interrupts(o.inputs)}
		o.effects[step] = e
	}
	return e
}

// Writes reports whether a step can change the workspace.
func (o *Order) Writes(step *Step, readonly bool) bool { return !readonly && o.effectsOf(step).writes }

// Serial reports whether each item of a loop waits for the one before it, unless `concurrency` is set.
func (o *Order) Serial(loop *Step, readonly bool) bool {
	return o.Writes(loop, readonly) && loop.Isolation == nil || loop.For.Chained
}

// A Wait is what a step waits for, beside the steps that it refers to, which are in its After.
type Wait struct {
	// From and To bound the steps of its group that it waits for by its place alone, as steps[From:To].
	From, To int
	// AllAbove is set for a turn of a conversation, whose prompt includes the results of all steps above it in its skill.
	AllAbove bool
}

// Waits yields the index of each step of a group, and what that step waits for. A step that writes, asks,
// stops or fails is a barrier: it waits for all above it, and all below wait for it.
func (o *Order) Waits(steps []*Step, readonly bool) iter.Seq2[int, Wait] {
	return func(yield func(int, Wait) bool) {
		barrier := -1 // the last one, which has waited for all above it
		for i, step := range steps {
			wait := Wait{From: max(barrier, 0), To: barrier + 1, AllAbove: step.Kind == Prompt && !step.Agent.Fork}
			if o.Writes(step, readonly) || o.effectsOf(step).interrupts {
				wait.To, barrier = i, i
			}
			if !yield(i, wait) {
				return
			}
		}
	}
}
