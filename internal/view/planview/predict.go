package planview

import (
	"skillrun/engine"
	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
)

// unknown is a number that only the run decides.
const unknown = -1

// Close works out what follows from the dry run. A step may wait for a model only because of its place
// in the skill. The values that decide its gate are then known, although the dry run never reached it.
func (g *Graph) Close(arguments string) {
	words, _ := shape.Normalize(expression.SplitArguments(arguments)) // as in the run
	given := map[string]any{"ARGUMENTS": arguments, "ARGS": words}
	for _, n := range g.all {
		switch {
		case n.group.runs == 0, n.State == "" && n.group.State == stateEvaluated:
			n.State = stateSkipped
		case n.State == "" || n.State == statePending:
			n.State = statePending
			n.predict(n.env(given))
		}
		n.runs = n.countRuns()
		if n.runs == 0 && n.State == statePending {
			n.State = stateSkipped
			if n.For != nil && n.group.runs > 0 {
				n.State = stateEvaluated // to an empty list
			}
		}
		if n.State == statePending && n.Kind == ir.Value && n.runs == 1 && !n.scope.repeated && !n.step.Repeats() {
			if value, known := n.evaluate(n.step.Result, n.env(given)); known && n.step.Output == nil { // an `output` may yet convert or refuse it
				n.State, n.value, n.Evaluated = stateEvaluated, value, 1
			}
		}
	}
	for _, n := range g.all {
		if n.State == statePending {
			n.explainWaits()
		}
	}
	g.findOverlaps()
	g.countCalls()
}

// settled reports whether the dry run knows how the step ends.
func (n *Node) settled() bool { return n.State == stateEvaluated || n.State == stateSkipped }

// env is the expression.Env of the values that a step is sure to see.
func (n *Node) env(given map[string]any) expression.Env {
	return func(ref expression.Ref) (any, bool) {
		other := n.refs[ref.Name]
		switch value, isGiven := given[ref.Name]; {
		case ref.Kind == expression.Input:
			return ir.Known(n.scope.inputs)(ref)
		case isGiven:
			return value, !n.scope.called
		case other == nil || !other.settled() || other.scope.repeated:
			return nil, false
		case ref.Kind == expression.Status && other.State == stateSkipped:
			return string(engine.Skipped), true
		case ref.Kind == expression.Status:
			return string(engine.OK), true
		case other.value == nil:
			return other.step.Type.Empty(), ref.Kind == expression.Value
		}
		return other.value, ref.Kind == expression.Value
	}
}

// predict works out the list and the gate of a step that the dry run did not reach, if it can.
func (n *Node) predict(env expression.Env) {
	times := n.group.runs
	if loop := n.step.For; loop != nil && !n.For.Known {
		list, _ := n.evaluate(loop.List, env)
		if items, ok := list.([]any); ok && times == 1 {
			n.For.add(n.Path, items)
			for i := 0; n.When != nil && i < len(items); i++ {
				n.When.decide(ir.ItemPath(n.Path, i), 1, withItem(env, loop.Item, items[i]))
			}
			return
		}
		times = unknown
	}
	if n.When != nil && n.When.undecided() {
		n.When.decide(n.Path, max(times, 0), env)
	}
}

func withItem(env expression.Env, name string, item any) expression.Env {
	return func(ref expression.Ref) (any, bool) {
		if ref == (expression.Ref{Kind: expression.Value, Name: name}) {
			return item, true
		}
		return env(ref)
	}
}

func (g *Gate) decide(path string, times int, env expression.Env) {
	if v, decided := g.expr.Decide(env); decided {
		g.record(path, v.Holds, v.Why(), times)
	}
}

// evaluate evaluates an expression if it can, and records which way its conditionals went.
func (n *Node) evaluate(e *expression.Expr, env expression.Env) (value any, known bool) {
	value, verdicts, err := e.Trace(env)
	for _, v := range verdicts {
		n.conditional(v.Condition).record(n.Path, v.Holds, v.Why(), 1)
	}
	return value, err == nil
}

// countRuns says how often a run does the step's work. Of an `until` it counts one round.
func (n *Node) countRuns() int {
	runs := n.group.runs
	if n.For != nil {
		runs = unknown
		if n.For.Known {
			runs = n.For.Items
		}
	}
	switch gate := n.When; {
	case n.State == stateSkipped:
		return 0
	case gate == nil:
		return runs
	case runs == unknown && gate.True+gate.False == 0 && gate.WhyFalse != "": // for any item
		return 0
	case runs == unknown || gate.True+gate.False < runs:
		return unknown
	default:
		return gate.True
	}
}
