package engine

import (
	"errors"
	"fmt"
	"strings"

	"skillrun/internal/shape"
	"skillrun/planner"
)

// work does what a step's kind says. It either returns an error or calls then, now or later.
func (s *scheduler) work(n *node, at site, then func(outcome)) error {
	step := n.step
	switch step.Kind {
	case planner.Prompt:
		return s.prompt(n, at, then)
	case planner.Run:
		return s.command(n, at, step.Command, then)
	case planner.Ask:
		return s.ask(n, at, then)
	case planner.Group:
		text, err := at.render(step.Text)
		if err == nil {
			at.intro = at.intro.then(text)
			s.block(n, step, at, then)
		}
		return err
	case planner.Value:
		value, err := step.Result.Eval(at.lookup)
		if err == nil {
			then(succeeded(value))
		}
		return err
	case planner.Stop, planner.Fail:
		message, err := step.Text.Render(at.lookup)
		if err == nil {
			then(s.end(n, message, step.Kind == planner.Fail))
		}
		return err
	}
	with, err := step.With.Eval(at.lookup)
	if err != nil {
		return err
	}
	if step.Kind == planner.Uses {
		s.submit(n, at, &Task{Action: &Action{Name: step.Action.Name(), With: with, run: step.Action.Run}}, then)
		return nil
	}
	inputs, err := step.Callee.Bind(with.(map[string]any))
	if err == nil {
		s.skill(n, step.Callee, inputs, at, then)
	}
	return err
}

func (s *scheduler) end(n *node, message string, rejects bool) outcome {
	if message != "" {
		s.emit(Event{Kind: Noticed, Path: n.path, Message: message})
	}
	if rejects {
		return outcome{status: OK, ends: endsSkill, rejected: true}
	}
	return outcome{status: OK, ends: endsGroup}
}

// skill runs a plan as the inside of n. It has its own names and its own conversation.
func (s *scheduler) skill(n *node, plan *planner.Plan, inputs map[string]any, at site, then func(outcome)) {
	words, _ := shape.Normalize(planner.SplitArguments(at.arguments)) // fails only past a size that the arguments are within
	at.skill = &call{plan: plan, inputs: inputs, arguments: at.arguments, holds: map[*planner.Step]hold{}}
	at.frame, at.above, at.intro = nil, nil, prose{}
	at = at.with(map[string]any{"inputs": inputs, "ARGUMENTS": at.arguments, "ARGS": words})

	var err error
	if at.skill.preamble, err = at.render(plan.Root.Text); err != nil {
		then(n.failed(err))
		return
	}
	s.block(n, plan.Root, at.declare(n, plan.Root.Steps), func(o outcome) {
		o.ends, o.said = endsNothing, nil
		then(o)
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
	case planner.Prompt, planner.Run, planner.Skill, planner.Ask:
		if o.said == nil {
			o.said = []Exchange{{Step: step.ID}}
		}
		o.said[0].Result = o.value
	}
	return o
}

func (s *scheduler) ask(n *node, at site, then func(outcome)) error {
	text, err := n.step.Text.Render(at.lookup)
	if err != nil {
		return err
	}
	question := &Question{Text: text, Output: n.step.Output}
	if question.Output == nil {
		question.Output = shape.Bool
	}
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

func (s *scheduler) command(n *node, at site, command *planner.Command, then func(outcome)) error {
	task := &Command{Source: command.Source, Script: command.Script}
	for _, formula := range command.Values {
		value, err := formula.Eval(at.lookup)
		if err != nil {
			return err
		}
		task.Values = append(task.Values, shape.Text(value))
	}
	s.submit(n, at, &Task{Command: task}, func(o outcome) {
		if o.status == OK {
			var err error
			if o.value, err = commandResult(o.value, command.Format, n.step.Output); err != nil {
				o = n.failed(err)
			}
		}
		then(o)
	})
	return nil
}

func commandResult(value any, format planner.Format, output *shape.Type) (any, error) {
	status, _ := value.(map[string]any)
	stdout, _ := status["stdout"].(string)
	stderr, _ := status["stderr"].(string)
	stdout, stderr = withoutLastNewline(stdout), withoutLastNewline(stderr)
	switch {
	case format == planner.Status:
		return map[string]any{"code": status["code"], "stdout": stdout, "stderr": stderr}, nil
	case status["code"] != 0:
		return nil, exitError(status["code"], stdout, stderr)
	case format == planner.Stdout:
		return stdout, nil
	case format == planner.Lines:
		lines := []any{}
		for line := range strings.Lines(stdout) {
			lines = append(lines, withoutLastNewline(line))
		}
		return lines, nil
	}
	parsed, err := shape.ParseJSON(stdout)
	if _, quoted := parsed.(string); output.Kind == shape.KindString && !quoted {
		return stdout, nil
	} else if err != nil {
		return nil, fmt.Errorf("the command's output is not the JSON that `output` asks for: %w", err)
	}
	return parsed, nil
}

func withoutLastNewline(text string) string {
	if line, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(line, "\r")
	}
	return text
}

// exitError quotes the end of what a failed command printed, where the reason usually is.
func exitError(code any, stdout, stderr string) error {
	const mostLines, mostBytes = 10, 2000
	message := fmt.Sprintf("the command exited with code %v", code)
	printed := strings.TrimSpace(stderr)
	if printed == "" {
		printed = strings.TrimSpace(stdout)
	}
	if printed != "" {
		lines := strings.Split(strings.ToValidUTF8(printed[max(0, len(printed)-mostBytes):], ""), "\n")
		message += ": " + strings.Join(lines[max(0, len(lines)-mostLines):], "\n")
	}
	return errors.New(message)
}
