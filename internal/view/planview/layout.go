package planview

import (
	"slices"
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

// maxNodes is the size past which called skills are not laid out: skills that call each other multiply their steps.
const maxNodes = 5000

// New lays out a plan under its inputs.
func New(plan *planner.Plan, inputs map[string]any) *Graph {
	g := &Graph{Skill: ir.SkillOf(plan).Name}
	g.Steps = g.nodes(&Node{step: ir.Root(plan), runs: 1}, ir.Root(plan).Steps, scope{inputs: inputs, order: ir.NewOrder(inputs), named: map[string]*Node{}})
	return g
}

// A scope is what a step sees of its skill, and inherits from the steps around it.
type scope struct {
	inputs map[string]any
	order  *ir.Order
	named  map[string]*Node // an id leads to the nearest step above that has it
	above  []*Node

	called, repeated, readonly bool
}

// count is the value of a formula that the inputs settle, or else 0.
func (s scope) count(formula expression.Formula) int {
	value, _ := formula.Eval(ir.Known(s.inputs))
	count, _ := value.(int)
	return count
}

func (g *Graph) nodes(group *Node, steps []*ir.Step, in scope) []*Node {
	nodes := []*Node{}
	for i, wait := range in.order.Waits(steps, in.readonly) {
		step := steps[i]
		n := newNode(step, in)
		n.Path, n.group, n.number = ir.StepPath(group.Path, step.ID), group, len(g.all)+1
		g.all = append(g.all, n)

		waits := nodes[wait.From:wait.To]
		if wait.AllAbove {
			waits = in.above
		}
		waits = slices.Clone(waits)
		for _, id := range step.After {
			if other := in.named[id]; other != nil {
				waits = append(waits, other)
				n.refs[id] = other
			}
		}
		n.waitFor(waits)

		inside := in
		inside.repeated, inside.readonly = in.repeated || step.Repeats(), in.readonly || step.Readonly
		switch {
		case step.Callee == nil:
			n.Steps = g.nodes(n, step.Steps, inside)
		case len(g.all) >= maxNodes:
			n.Folded = true
		default:
			inside.inputs, inside.called = step.CalleeInputs(in.inputs), true
			inside.order = ir.NewOrder(inside.inputs)
			inside.named, inside.above = map[string]*Node{}, nil // a called skill sees none of these steps
			n.Steps = g.nodes(n, ir.Root(step.Callee).Steps, inside)
		}
		nodes = append(nodes, n)
		in.above = append(in.above, n)
		in.named[n.ID] = n
		if step.Until != nil {
			for _, id := range append([]string{n.ID}, step.Until.Evidence...) {
				n.refs[id] = in.named[id]
			}
		}
	}
	return nodes
}

func newNode(step *ir.Step, in scope) *Node {
	n := &Node{ID: step.ID, Title: step.Title, Kind: step.Kind, Does: does(step), step: step, scope: in, refs: map[string]*Node{}}
	n.Fork = step.Kind == ir.Prompt && step.Agent.Fork
	if in.order.Writes(step, in.readonly) {
		n.Writer = step.Writes(in.inputs)
	}
	if step.Isolation != nil && n.Writer != "" {
		n.Isolation = ir.InWorktree
		if step.KeepsPatches {
			n.Merge = "none"
		}
	}
	if step.For != nil {
		n.For = &FanOut{Source: step.For.Item + " in " + step.For.List.Source}
		if step.For.Concurrency != nil {
			n.For.AtOnce = in.count(step.For.Concurrency)
		} else if in.order.Serial(step, in.readonly) {
			n.For.AtOnce = 1
		}
		n.addConditionals(step.For.List)
	}
	if step.When != nil {
		n.When = &Gate{Condition: step.When.Source, expr: step.When}
		if v, decided := step.When.Decide(ir.Known(in.inputs)); decided {
			n.When.ByInputs = &v.Holds
		}
	}
	if step.Kind == ir.Value {
		n.addConditionals(step.Result)
	}
	if until := step.Until; until != nil {
		n.Until, n.Max = until.Condition.Source, in.count(until.Max)
		n.UntilGate = &Gate{Condition: n.Until, expr: until.Condition}
	}
	return n
}

func (n *Node) addConditionals(e *expression.Expr) {
	for _, condition := range e.Conditionals() {
		if n.conditional(condition) == nil {
			n.Conditionals = append(n.Conditionals, &Gate{Condition: condition, expr: e})
		}
	}
}

func (n *Node) conditional(condition string) *Gate {
	if i := slices.IndexFunc(n.Conditionals, func(g *Gate) bool { return g.Condition == condition }); i >= 0 {
		return n.Conditionals[i]
	}
	return nil
}

func does(step *ir.Step) string {
	switch step.Kind {
	case ir.Run:
		return step.Command.Source
	case ir.Apply:
		return step.Result.Source
	case ir.Uses:
		return step.Action.Name
	case ir.Skill:
		return ir.SkillOf(step.Callee).Name
	case ir.Prompt:
		var agents []string
		for _, role := range step.Agent.Roles {
			agents = append(agents, strings.TrimPrefix(role.Agent, "builtin:"))
		}
		slices.Sort(agents)
		return strings.Join(slices.Compact(agents), " or ")
	}
	return ""
}
