package skilltest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/yamlnode"
)

// An answer is the scripted outcome of the tasks at a path.
type answer struct {
	key   syntax.Text
	name  string // its path, as the case writes it
	path  path
	value any // as the task gives it
	err   error
}

// add adds an answer to the case. A path with both an answer and a failure keeps the answer, and falls short.
func (c *testCase) add(a *answer) {
	i := slices.IndexFunc(c.answers, func(other *answer) bool {
		return other.name == a.name && (other.err == nil) != (a.err == nil)
	})
	if i < 0 {
		c.answers = append(c.answers, a)
		return
	}
	given, failed := c.answers[i], a
	if a.err == nil {
		given, failed = failed, given
	}
	c.answers[i].err = &engine.Shortfall{Value: given.value, Reason: failed.err.Error()}
}

// readAnswer reads an entry of `answers`, or with fails set one of `failures`.
func (c *testCase) readAnswer(e yamlnode.Entry, fails bool) *answer {
	p, err := parsePath(e.Key.Value, c.plan)
	a, step := &answer{key: c.at(e.Key), name: e.Key.Value, path: p}, p.last().step
	switch {
	case err != nil:
		c.errorf(e.Key, "%v", err)
	case p.inline == wildcard && (step.Kind == ir.Group || step.Kind == ir.Skill):
		c.errorf(e.Key, "%s is made of other steps; answer those, as in %[1]s.ID", e.Key.Value)
	case p.inline == wildcard && (step.Kind == ir.Value || step.Kind == ir.Apply || step.Kind == ir.Stop || step.Kind == ir.Fail):
		c.errorf(e.Key, "%s is a `%s` step, which takes no answer; script the steps that it reads", e.Key.Value, step.Kind)
	case yamlnode.IsNull(e.Value):
		c.errorf(e.Key, "nothing follows %s; give its answer, or why it fails", e.Key.Value)
	case fails:
		a.err = errors.New(c.textOf(e.Value, "the message of a failure"))
	case p.inline != wildcard:
		a.value = printed(c.textOf(e.Value, "the result of "+e.Key.Value))
	case step.For != nil && p.last().item == wildcard:
		a.value = c.readResult(e.Value, step, fmt.Sprintf("one item of %s (each gets this answer, unless it has its own, as in %[1]s[0])", step.ID))
	default:
		a.value = c.readResult(e.Value, step, "the result of "+e.Key.Value)
	}
	return a
}

// readResult turns a step's result into what its task would have given. What names it in an error.
func (d *document) readResult(node *yaml.Node, step *ir.Step, what string) any {
	t := answerType(step)
	value := d.conform(node, t, what)
	switch text, isText := value.(string); {
	case step.Kind == ir.Uses:
		value, _ = t.Conform(value) // fills in the fields that were left out
	case step.Kind == ir.Run && step.Command.Format == ir.Lines:
		var lines strings.Builder
		for _, line := range asType[[]any](value) {
			lines.WriteString(shape.Text(line) + "\n")
		}
		value = printed(lines.String())
	case step.Kind == ir.Run && step.Command.Format != ir.Status:
		value = printed(value)
	case isText && step.Output == nil:
		value = strings.TrimSpace(text)
		if value == "" {
			d.errorf(node, "an agent's answer is never empty; give some text, or list the step under `failures`")
		}
	}
	return value
}

// answerType is the type of what a case says for a step.
func answerType(step *ir.Step) *shape.Type {
	switch {
	case step.Kind == ir.Uses:
		return lenient(step.Each)
	case step.Kind == ir.Run && step.Command.Format == ir.Status:
		return commandStatus
	case step.Kind == ir.Run && step.Command.Format == ir.Lines:
		return shape.ListOf(shape.String)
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

// printed is the result of a command that printed a value and succeeded.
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
