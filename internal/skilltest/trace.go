package skilltest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/ir"
	"skillrun/internal/shape"
	"skillrun/planner"
)

// A trace is what happened in the run of a case.
type trace struct {
	plan     *planner.Plan
	dir      string
	result   engine.Result
	nodes    map[string]*node
	asked    []asking
	messages []engine.Event
}

// A node is a step, or an item or a round of it.
type node struct {
	path   path
	starts int
	items  []any // of a `for`
	end    engine.Event
}

// An asking is a prompt or a question.
type asking struct {
	path path
	task *engine.Task
}

func newTrace(plan *planner.Plan, dir string) *trace {
	return &trace{plan: plan, dir: dir, nodes: map[string]*node{}}
}

func (t *trace) observe(e engine.Event) {
	switch {
	case e.Kind == engine.StepStarted && !e.Loop, e.Kind == engine.Retried:
		t.node(e.Path).starts++
	case e.Kind == engine.StepFinished:
		t.node(e.Path).end = e
	case e.Kind == engine.FannedOut:
		t.node(e.Path).items, _ = e.Value.([]any)
	case e.Kind == engine.Noticed:
		t.messages = append(t.messages, e)
	}
}

func (t *trace) node(at string) *node {
	if t.nodes[at] == nil {
		t.nodes[at] = &node{path: pathOf(at, t.plan)}
	}
	return t.nodes[at]
}

// inOrder lists the nodes top to bottom, whichever finished first.
func (t *trace) inOrder() []*node {
	return slices.SortedFunc(maps.Values(t.nodes), func(a, b *node) int { return slices.Compare(a.end.Order, b.end.Order) })
}

// ending is the run's status, with its reason.
func (t *trace) ending() string {
	reason := ""
	switch t.result.Status {
	case engine.Failed:
		reason = t.result.Err.Error()
	case engine.Rejected:
		reason = t.said()
	case engine.Partial:
		for _, n := range t.inOrder() {
			if n.end.Excused {
				reason = cmp.Or(reason, n.end.Cause+": "+n.end.Message)
			}
		}
	}
	return strings.TrimSuffix(string(t.result.Status)+": "+reason, ": ")
}

// said is what the stop and fail steps showed, a line each.
func (t *trace) said() string {
	slices.SortStableFunc(t.messages, func(a, b engine.Event) int {
		return slices.Compare(t.node(a.Path).end.Order, t.node(b.Path).end.Order)
	})
	var lines []string
	for _, e := range t.messages {
		lines = append(lines, e.Message)
	}
	return strings.Join(lines, "\n")
}

func (t *trace) runs(p path) (any, error) {
	count := 0
	for _, n := range t.nodes {
		if p.covers(n.path) {
			count += n.starts
		}
	}
	return count, nil
}

// only returns the end of the one node that a path names. A loop's own id names the whole loop.
func (t *trace) only(p path) (engine.Event, error) {
	var paths []string
	for _, n := range t.inOrder() {
		if p.covers(n.path) && p.last() == n.path.last() {
			paths = append(paths, n.end.Path)
		}
	}
	switch len(paths) {
	case 0:
		return engine.Event{}, errors.New("the run never came to such an item or round")
	case 1:
		return t.nodes[paths[0]].end, nil
	}
	return engine.Event{}, fmt.Errorf("there are %d of these; name one, such as %s", len(paths), paths[0])
}

func (t *trace) status(p path) (any, error) {
	end, err := t.only(p)
	return string(end.Status), err
}

func (t *trace) errorOf(p path) (any, error) {
	end, err := t.only(p)
	return end.Message, err
}

// failures is what the skill's own failures(ID) gives: the items of a loop that failed, or else the step if it did.
func (t *trace) failures(p path) (any, error) {
	end, err := t.only(p)
	if err != nil {
		return nil, err
	}
	list := []any{}
	for i, item := range t.nodes[end.Path].items {
		if n := t.nodes[fmt.Sprintf("%s[%d]", end.Path, i)]; n != nil && n.end.Status == engine.Failed {
			list = append(list, map[string]any{"item": item, "error": n.end.Message})
		}
	}
	if len(list) == 0 && end.Status == engine.Failed {
		list = append(list, map[string]any{"item": itemType(p.last().step).Empty(), "error": end.Message})
	}
	return list, nil
}

func failuresType(step *ir.Step) *shape.Type {
	return shape.ListOf(shape.ObjectOf(shape.Field{Name: "item", Type: itemType(step)}, shape.Field{Name: "error", Type: shape.String}))
}

func itemType(step *ir.Step) *shape.Type {
	if step.For == nil {
		return shape.String
	}
	return step.For.List.Type.Values()
}

func (t *trace) value(p path) (any, error) {
	end, err := t.only(p)
	if end.Value == nil {
		return resultType(p).Empty(), err
	}
	return end.Value, err
}

func resultType(p path) *shape.Type {
	last := p.last()
	if last.item != open || last.round != open {
		return last.step.Each
	}
	return last.step.Type
}

// prompt is all that the agents at a path were given, or what the person was asked.
func (t *trace) prompt(p path) (any, error) {
	slices.SortStableFunc(t.asked, func(a, b asking) int { return slices.Compare(a.task.Order, b.task.Order) })
	var parts []string
	for _, a := range t.asked {
		switch prompt := a.task.Prompt; {
		case !p.covers(a.path):
		case prompt == nil:
			parts = append(parts, a.task.Question.Text)
		default:
			parts = append(parts, prompt.System)
			for _, e := range prompt.History {
				parts = append(parts, e.Text, e.Error)
				if e.Result != nil {
					parts = append(parts, shape.Text(e.Result))
				}
			}
			parts = append(parts, prompt.Text)
		}
	}
	if parts == nil {
		return nil, errors.New("no such prompt was sent")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"), nil
}

// file is a file of the workspace as the run left it, without its last line end.
func (t *trace) file(name string) (any, error) {
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	content, err := root.ReadFile(name)
	if os.IsNotExist(err) {
		return nil, errors.New("the run left no such file")
	}
	return strings.TrimSuffix(string(content), "\n"), err
}
