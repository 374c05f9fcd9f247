package engine

import (
	"slices"
	"strconv"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

// A site is where a step runs: the names that it sees, and what it takes over from
// the steps around it. It is passed by value, so a change reaches only inward.
type site struct {
	skill *call
	frame *frame
	above *trail

	arguments string
	intro     prose    // the text of the groups around
	inline    []string // what the step's inline commands printed
	revision  string
	readonly  bool
	scratch   string

	callers  []int // as in a Task
	timeouts []*Timeout
	kept     map[string]*node // by path, while a retry may need them
}

// A call is one run of a skill.
type call struct {
	plan        *planner.Plan
	within      []string // as in a Task
	inputs      map[string]any
	arguments   string
	preamble    prose
	order       *ir.Order
	interrupted func() bool
}

// A frame holds the names of a skill, an item or a round.
type frame struct {
	outer     *frame
	variables map[string]any
	nodes     map[string]*node
}

func (at site) with(variables map[string]any) site {
	at.frame = &frame{outer: at.frame, variables: variables}
	return at
}

// declare gives n the nodes of its steps, in a new frame. They exist before they start,
// so that a step can wait for one inside a group above it.
func (at site) declare(n *node, steps []*ir.Step) site {
	if len(steps) == 0 {
		return at
	}
	at.frame = &frame{outer: at.frame, nodes: map[string]*node{}}
	var add func(*node, []*ir.Step)
	add = func(group *node, steps []*ir.Step) {
		group.inner = make([]*node, len(steps))
		for i, step := range steps {
			group.inner[i] = group.child(at, step, ir.StepPath(group.path, step.ID), i)
			at.frame.nodes[step.ID] = group.inner[i]
			if step.Kind == ir.Group && !step.Repeats() {
				add(group.inner[i], step.Steps)
			}
		}
	}
	add(n, steps)
	return at
}

func (at site) nodes(ids []string) []*node {
	nodes := make([]*node, len(ids))
	for i, id := range ids {
		for f := at.frame; nodes[i] == nil; f = f.outer {
			nodes[i] = f.nodes[id]
		}
	}
	return nodes
}

// lookup is the site as an expression.Env.
func (at site) lookup(ref expression.Ref) (any, bool) {
	switch ref.Kind {
	case expression.Input:
		return at.skill.inputs[ref.Name], true
	case expression.Arguments:
		return at.arguments, true
	case expression.Inline:
		i, _ := strconv.Atoi(ref.Name)
		return at.inline[i], true
	case expression.Scratch:
		return at.scratch, at.scratch != ""
	case expression.Interruption:
		return at.skill.interrupted(), true
	}
	for f := at.frame; f != nil; f = f.outer {
		if value, ok := f.variables[ref.Name]; ok {
			return value, true
		}
		switch n := f.nodes[ref.Name]; {
		case n == nil:
		case ref.Kind == expression.Value:
			return n.valueAs(n.step.Type), true
		case ref.Kind == expression.Status:
			return string(n.status), true
		case n.problem() != nil && n.failures == nil:
			return []any{failure(n.step.ItemType().Empty(), n.problem())}, true
		case n.failures == nil:
			return []any{}, true
		default:
			return n.failures, true
		}
	}
	return nil, false
}

func failure(item any, err *StepError) any {
	return map[string]any{"item": item, "error": err.Err.Error()}
}

// count evaluates a formula that gives an int, if there is one.
func (at site) count(formula expression.Formula, otherwise int) (int, error) {
	if formula == nil {
		return otherwise, nil
	}
	n, err := formula.Eval(at.lookup)
	if err != nil {
		return 0, err
	}
	return n.(int), nil
}

// A trail lists the nodes above a step in its skill, the nearest first.
type trail struct {
	node   *node
	before *trail
}

func (t *trail) nodes() []*node {
	var nodes []*node
	for ; t != nil; t = t.before {
		nodes = append(nodes, t.node)
	}
	slices.Reverse(nodes)
	return nodes
}
