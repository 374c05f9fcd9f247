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
func (s *Scheduler) work(n *node, sc scope, then func(stepResult)) error {
	step := n.step
	switch step.Kind {
	case ir.Prompt:
		return s.prompt(n, sc, then)
	case ir.Run:
		return s.run(n, sc, then)
	case ir.Ask:
		return s.ask(n, sc, then)
	case ir.Apply:
		return s.apply(n, sc, then)
	case ir.Group:
		text, err := sc.render(step.Text)
		if err == nil {
			sc.groupText = sc.groupText.append(text)
			s.group(n, step, sc, then)
		}
		return err
	case ir.Value:
		value, err := s.compute(n, sc, step.Result)
		if err == nil {
			then(succeeded(value))
		}
		return err
	case ir.Stop, ir.Fail:
		message, err := step.Text.Render(sc.lookup)
		if err == nil {
			then(s.stop(n, message, step.Kind == ir.Fail))
		}
		return err
	}
	with, err := step.With.Eval(sc.lookup)
	if err != nil {
		return err
	}
	if step.Kind == ir.Uses {
		if sc.readonly && step.Action.Writes { // in a plan that a job called, which the planner did not see
			return fmt.Errorf("the action %s writes, and the step that called this skill may not", step.Action.Name)
		}
		s.submit(n, sc, &Task{Action: &Action{Name: step.Action.Name, With: with, code: step.Action}}, then)
		return nil
	}
	if choice := step.Choice; choice.Input != "" {
		if name, _ := sc.lookup(expression.Ref{Kind: expression.Input, Name: choice.Input}); name != choice.Skill {
			return fmt.Errorf("the plan calls %s, and cannot call %v here: only the start of a run can set the input %s, and a Go program then runs Plan.For(inputs)", choice.Skill, name, choice.Input)
		}
	}
	inputs, err := step.Callee.Bind(with.(map[string]any))
	if err == nil {
		s.skill(n, step.Callee, inputs, sc, then)
	}
	return err
}

// stop shows the message of a stop or a fail step, and returns the result that ends its group or its skill.
func (s *Scheduler) stop(n *node, message string, rejects bool) stepResult {
	if message != "" {
		s.emit(Event{Kind: Noticed, Path: n.path, Message: message})
	}
	if rejects {
		return stepResult{status: OK, ends: endsSkill, rejected: true}
	}
	return stepResult{status: OK, ends: endsGroup}
}

// skill runs a plan as the inside of n. It has its own names and its own conversation.
func (s *Scheduler) skill(n *node, plan *planner.Plan, inputs map[string]any, sc scope, then func(stepResult)) {
	words, _ := shape.Normalize(expression.SplitArguments(sc.arguments)) // fails only past a size that the arguments are within
	var within []string
	if sc.skill != nil {
		within = append(slices.Clip(sc.skill.within), ir.SkillOf(sc.skill.plan).Address())
	}
	sc.skill = &skillRun{plan: plan, within: within, inputs: inputs, arguments: sc.arguments, order: ir.NewOrder(inputs), interrupted: s.interrupted}
	sc.frame, sc.above, sc.inline, sc.groupText = nil, nil, nil, promptText{}
	sc = sc.with(map[string]any{"inputs": inputs, "ARGUMENTS": sc.arguments, "ARGS": words})

	root := ir.Root(plan)
	s.inline(n, sc, root.Inline, then, func(sc scope) (err error) {
		if sc.skill.preamble, err = sc.render(root.Text); err == nil {
			s.group(n, root, sc.declare(n, root.Steps), func(r stepResult) {
				r.ends, r.exchanges = endsNothing, nil
				then(r)
			})
		}
		return err
	})
}

// conform checks a result against the step's `output`, and adds it to the conversation.
func (n *node) conform(r stepResult) stepResult {
	step := n.step
	if r.status != OK || !r.hasValue {
		return r
	}
	if step.Output != nil {
		value, err := step.Output.Conform(r.value)
		if err != nil {
			r.include(n.failed(fmt.Errorf("the result does not fit `output`: %w", err)))
			return r
		}
		r.value = value
	}
	switch step.Kind {
	case ir.Prompt, ir.Run, ir.Skill, ir.Ask:
		if r.exchanges == nil {
			r.exchanges = []Exchange{{Step: step.ID}}
		}
		r.exchanges[0].Result = r.value
	}
	return r
}

func (s *Scheduler) ask(n *node, sc scope, then func(stepResult)) error {
	text, err := n.step.Text.Render(sc.lookup)
	if err != nil {
		return err
	}
	question := &Question{Text: text, Output: shape.Publish(cmp.Or(n.step.Output, shape.Bool))}
	s.emit(Event{Kind: Filled, Path: n.path, Value: text})
	s.submit(n, sc, &Task{Question: question}, func(r stepResult) {
		switch {
		case r.status != OK:
		case n.step.Output != nil:
			r.exchanges = []Exchange{{Step: n.step.ID, Text: text}}
		case r.value == true:
			r.hasValue = false
		default:
			r = s.stop(n, "Stopped, as the answer was no.", false)
		}
		then(r)
	})
	return nil
}
