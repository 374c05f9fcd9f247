package engine

import (
	"cmp"
	"fmt"
	"slices"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/planner"
)

// work does what a step's kind says. It either returns an error or calls then, now or later.
func (s *Scheduler) work(n *node, at site, then func(outcome)) error {
	step := n.step
	switch step.Kind {
	case ir.Prompt:
		return s.prompt(n, at, then)
	case ir.Run:
		return s.run(n, at, then)
	case ir.Ask:
		return s.ask(n, at, then)
	case ir.Group:
		text, err := at.render(step.Text)
		if err == nil {
			at.intro = at.intro.then(text)
			s.block(n, step, at, then)
		}
		return err
	case ir.Value:
		value, err := s.compute(n, at, step.Result)
		if err == nil {
			then(succeeded(value))
		}
		return err
	case ir.Stop, ir.Fail:
		message, err := step.Text.Render(at.lookup)
		if err == nil {
			then(s.end(n, message, step.Kind == ir.Fail))
		}
		return err
	}
	with, err := step.With.Eval(at.lookup)
	if err != nil {
		return err
	}
	if step.Kind == ir.Uses {
		if at.readonly && step.Action.Writes { // in a plan that a job called, which the planner did not see
			return fmt.Errorf("the action %s writes, and the step that called this skill may not", step.Action.Name)
		}
		s.submit(n, at, &Task{Action: &Action{Name: step.Action.Name, With: with, code: step.Action}}, then)
		return nil
	}
	inputs, err := step.Callee.Bind(with.(map[string]any))
	if err == nil {
		s.skill(n, step.Callee, inputs, at, then)
	}
	return err
}

func (s *Scheduler) end(n *node, message string, rejects bool) outcome {
	if message != "" {
		s.emit(Event{Kind: Noticed, Path: n.path, Message: message})
	}
	if rejects {
		return outcome{status: OK, ends: endsSkill, rejected: true}
	}
	return outcome{status: OK, ends: endsGroup}
}

// skill runs a plan as the inside of n. It has its own names and its own conversation.
func (s *Scheduler) skill(n *node, plan *planner.Plan, inputs map[string]any, at site, then func(outcome)) {
	words, _ := shape.Normalize(expression.SplitArguments(at.arguments)) // fails only past a size that the arguments are within
	var within []string
	if at.skill != nil {
		within = append(slices.Clip(at.skill.within), at.skill.plan.Skill.Address())
	}
	at.skill = &call{plan: plan, within: within, inputs: inputs, arguments: at.arguments, order: ir.NewOrder(inputs), interrupted: s.interrupted}
	at.frame, at.above, at.inline, at.intro = nil, nil, nil, prose{}
	at = at.with(map[string]any{"inputs": inputs, "ARGUMENTS": at.arguments, "ARGS": words})

	s.inline(n, at, ir.Root(plan).Inline, then, func(at site) (err error) {
		if at.skill.preamble, err = at.render(ir.Root(plan).Text); err == nil {
			s.block(n, ir.Root(plan), at.declare(n, ir.Root(plan).Steps), func(o outcome) {
				o.ends, o.said = endsNothing, nil
				then(o)
			})
		}
		return err
	})
}

// conform holds a result to the step's shape, and tells the conversation of it.
func (n *node) conform(o outcome) outcome {
	step := n.step
	if o.status != OK || !o.has {
		return o
	}
	if step.Output != nil {
		value, err := step.Output.Conform(o.value)
		if err != nil {
			o.absorb(n.failed(fmt.Errorf("the result does not fit `output`: %w", err)))
			return o
		}
		o.value = value
	}
	switch step.Kind {
	case ir.Prompt, ir.Run, ir.Skill, ir.Ask:
		if o.said == nil {
			o.said = []Exchange{{Step: step.ID}}
		}
		o.said[0].Result = o.value
	}
	return o
}

func (s *Scheduler) ask(n *node, at site, then func(outcome)) error {
	text, err := n.step.Text.Render(at.lookup)
	if err != nil {
		return err
	}
	question := &Question{Text: text, Output: shape.Publish(cmp.Or(n.step.Output, shape.Bool))}
	s.emit(Event{Kind: Filled, Path: n.path, Value: text})
	s.submit(n, at, &Task{Question: question}, func(o outcome) {
		switch {
		case o.status != OK:
		case n.step.Output != nil:
			o.said = []Exchange{{Step: n.step.ID, Text: text}}
		case o.value == true:
			o.has = false
		default:
			o = s.end(n, "Stopped, as the answer was no.", false)
		}
		then(o)
	})
	return nil
}
