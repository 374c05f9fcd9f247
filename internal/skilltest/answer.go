package skilltest

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/ir"
	"skillrun/internal/shape"
	"skillrun/internal/source"
	"skillrun/planner"
)

// An answer is the scripted outcome of the tasks at a path.
type answer struct {
	key   source.Text
	path  path
	value any // as the task gives it
	err   error
	used  bool
}

func readAnswer(d *document, e entry, fails bool, plan *planner.Plan) *answer {
	a := &answer{key: d.at(e.key)}
	var err error
	if a.path, err = parsePath(e.key.Value, plan); err != nil {
		d.errorf(e.key, "%v", err)
		return a
	}
	step, name := a.path.last().step, "the result of "+e.key.Value
	if last := a.path.last(); a.path.inline == open && step.For != nil && last.item == open {
		name = fmt.Sprintf("one item of %s (each gets this answer, unless it has its own, as in %[1]s[0])", step.ID)
	}
	switch {
	case a.path.inline == open && (step.Kind == ir.Group || step.Kind == ir.Skill):
		d.errorf(e.key, "%s is made of other steps; answer those, as in %[1]s.ID", e.key.Value)
	case a.path.inline == open && (step.Kind == ir.Value || step.Kind == ir.Stop || step.Kind == ir.Fail):
		d.errorf(e.key, "%s is a `%s` step, which takes no answer; script the steps that it reads", e.key.Value, step.Kind)
	case isNull(e.value):
		d.errorf(e.key, "nothing follows %s; give its answer, or why it fails", e.key.Value)
	case fails:
		message, _ := d.conform(e.value, shape.String, "the message of a failure").(string)
		a.err = errors.New(message)
	case a.path.inline != open:
		a.value = printed(d.conform(e.value, shape.String, name))
	case step.Kind == ir.Run:
		a.value = readCommandResult(d, e.value, step, name)
	case step.Kind == ir.Uses:
		t := lenient(step.Each)
		a.value, _ = t.Conform(d.conform(e.value, t, name)) // fills in the fields that were left out
	default:
		a.value = d.conform(e.value, answerType(step), name)
		if text, ok := a.value.(string); ok && step.Output == nil {
			a.value = strings.TrimSpace(text)
			if a.value == "" {
				d.errorf(e.value, "an agent's answer is never empty; give some text, or list the step under `failures`")
			}
		}
	}
	return a
}

// answerType is what a prompt or a question is answered with.
func answerType(step *ir.Step) *shape.Type {
	switch {
	case step.Output != nil:
		return step.Output
	case step.Kind == ir.Ask:
		return shape.Bool
	}
	return shape.String
}

var commandStatus = shape.ObjectOf(
	shape.Field{Name: "code", Type: shape.Int},
	shape.Field{Name: "stdout", Type: shape.String, Optional: true},
	shape.Field{Name: "stderr", Type: shape.String, Optional: true},
)

// readCommandResult turns a step's result into what its command would have left.
func readCommandResult(d *document, node *yaml.Node, step *ir.Step, name string) any {
	switch step.Command.Format {
	case ir.Status:
		return d.conform(node, commandStatus, name)
	case ir.Lines:
		lines, _ := d.conform(node, shape.ListOf(shape.String), name).([]any)
		var text strings.Builder
		for _, line := range lines {
			text.WriteString(shape.Text(line) + "\n")
		}
		return printed(text.String())
	case ir.JSON:
		return printed(d.conform(node, step.Output, name))
	}
	return printed(d.conform(node, shape.String, name))
}

func printed(value any) any {
	return map[string]any{"code": 0, "stdout": shape.Text(value), "stderr": ""}
}

// lenient makes every field optional, so that a stand-in for an action has only what matters to its case.
func lenient(t *shape.Type) *shape.Type {
	loose := *t
	loose.Fields = nil
	if t.Elem != nil {
		loose.Elem = lenient(t.Elem)
	}
	for _, field := range t.Fields {
		field.Type, field.Optional = lenient(field.Type), true
		loose.Fields = append(loose.Fields, field)
	}
	return &loose
}
