package engine

import (
	"slices"
	"strconv"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

// A scope holds the names that a step sees, and what it inherits from the steps around it.
// It is passed by value, so a change affects only the steps further in.
type scope struct {
	skill *skillRun
	frame *frame
	above *nodeList
	item  *Item // the innermost one around it, or nil

	arguments        string
	argumentsPerItem bool       // see isPerItem
	groupText        promptText // the text of the groups around, which comes before a prompt
	inline           []string   // what the step's inline commands printed
	revision         string
	readonly         bool
	scratch          string
	worktree         *Worktree // nil in the workspace itself
	origin           string    // that of an item's worktree, until it is opened
	items            string    // a hash of the items around, if a worktree is named after them

	callers  []int // as in a Task
	timeouts []*Timeout
	split    *split           // of the innermost item that has one
	retained map[string]*node // the nodes by path, kept while a retry may reuse them
}

// A skillRun is one run of a skill.
type skillRun struct {
	plan        *planner.Plan
	within      []string // as in a Task
	inputs      map[string]any
	arguments   string
	preamble    promptText
	order       *ir.Order
	interrupted func() bool
}

// A frame holds the names of a skill, an item or a round.
type frame struct {
	outer     *frame
	variables map[string]any
	nodes     map[string]*node
	isItem    bool
}

func (sc scope) with(variables map[string]any) scope {
	sc.frame = &frame{outer: sc.frame, variables: variables}
	return sc
}

// declare gives n the nodes of its steps, in a new frame. They exist before they start,
// so that a step can wait for one inside a group above it.
func (sc scope) declare(n *node, steps []*ir.Step) scope {
	if len(steps) == 0 {
		return sc
	}
	sc.frame = &frame{outer: sc.frame, nodes: map[string]*node{}}
	var add func(*node, []*ir.Step)
	add = func(group *node, steps []*ir.Step) {
		group.inner = make([]*node, len(steps))
		for i, step := range steps {
			group.inner[i] = group.child(sc, step, ir.StepPath(group.path, step.ID), i)
			sc.frame.nodes[step.ID] = group.inner[i]
			if step.Kind == ir.Group && !step.Repeats() {
				add(group.inner[i], step.Steps)
			}
		}
	}
	add(n, steps)
	return sc
}

// nodes looks up steps by id, from the innermost frame outward.
func (sc scope) nodes(ids []string) []*node {
	nodes := make([]*node, len(ids))
	for i, id := range ids {
		for f := sc.frame; nodes[i] == nil; f = f.outer {
			nodes[i] = f.nodes[id]
		}
	}
	return nodes
}

// lookup is the expression.Env of the scope.
func (sc scope) lookup(ref expression.Ref) (any, bool) {
	switch ref.Kind {
	case expression.Input:
		return sc.skill.inputs[ref.Name], true
	case expression.Arguments:
		return sc.arguments, true
	case expression.Inline:
		i, _ := strconv.Atoi(ref.Name)
		return sc.inline[i], true
	case expression.Scratch:
		return sc.scratch, sc.scratch != ""
	case expression.Interruption:
		return sc.skill.interrupted(), true
	}
	for f := sc.frame; f != nil; f = f.outer {
		if value, ok := f.variables[ref.Name]; ok {
			return value, true
		}
		switch n := f.nodes[ref.Name]; {
		case n == nil:
		case ref.Kind == expression.Value:
			return n.valueAs(n.step.Type), true
		case ref.Kind == expression.Status:
			return string(n.status), true
		case ref.Kind == expression.Outcomes && n.outcomes == nil:
			return []any{}, true
		case ref.Kind == expression.Outcomes:
			return n.outcomes, true
		case ref.Kind == expression.Patches:
			return append([]any{}, n.patches...), true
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

// failure is an entry of the list that failures(ID) gives.
func failure(item any, err *StepError) any {
	return map[string]any{"item": item, "error": err.Err.Error()}
}

// count evaluates a formula that gives an int. Without a formula it returns otherwise.
func (sc scope) count(formula expression.Formula, otherwise int) (int, error) {
	if formula == nil {
		return otherwise, nil
	}
	n, err := formula.Eval(sc.lookup)
	if err != nil {
		return 0, err
	}
	return n.(int), nil
}

// A nodeList lists the nodes above a step in its skill, the nearest first.
type nodeList struct {
	node   *node
	before *nodeList
}

// nodes returns the list from top to bottom.
func (l *nodeList) nodes() (nodes []*node) {
	for ; l != nil; l = l.before {
		nodes = append(nodes, l.node)
	}
	slices.Reverse(nodes)
	return nodes
}
