package planview

import (
	"slices"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
)

// explainWaits says of each list and gate that is still undecided which steps it waits for.
func (n *Node) explainWaits() {
	if n.For != nil && !n.For.Known {
		n.For.WaitsFor = n.waits(n.step.For.List)
	}
	for _, gate := range append([]*Gate{n.When, n.UntilGate}, n.Conditionals...) {
		listed := gate != nil && n.For != nil && n.For.Known && gate.expr == n.step.For.List // so the conditional is not reached
		if gate != nil && !listed && (gate.undecided() || gate == n.UntilGate) {
			gate.WaitsFor = n.waits(gate.expr)
		}
	}
}

// waits follows what an expression names, and the lists that its items come from, to the nearest steps
// that a dry run cannot do. If there are none, the step waits only because of its place in the skill.
func (n *Node) waits(e *expression.Expr) (waits []Wait) {
	var found []*Node
	seen := map[*Node]bool{}
	var search func(nodes []*Node)
	search = func(nodes []*Node) {
		for _, other := range nodes {
			if other.settled() || seen[other] {
				continue
			}
			seen[other] = true
			if other.blocker() != "" {
				found = append(found, other)
			} else {
				search(other.upstream())
			}
		}
	}
	search(n.namedIn(e))
	for around := n; around != nil; around = around.group {
		if around.For != nil && !around.For.Known {
			search(around.namedIn(around.step.For.List))
		}
	}
	if found == nil {
		search(n.upstream())
	}
	slices.SortFunc(found, topToBottom)
	for _, other := range found {
		waits = append(waits, Wait{other.Path, other.blocker()})
	}
	return waits
}

// namedIn returns the steps that one of n's expressions names.
func (n *Node) namedIn(e *expression.Expr) (named []*Node) {
	for _, ref := range e.Refs {
		if other := n.refs[ref.Name]; other != nil && ref.Kind != expression.Input {
			named = append(named, other)
		}
	}
	return named
}

// blocker is what keeps a dry run from doing the step itself or one inside it, or "".
func (n *Node) blocker() string {
	switch {
	case n.settled():
		return ""
	case n.State == stateFailed:
		return "failure"
	case n.Kind == ir.Prompt:
		return "model"
	case n.Kind == ir.Ask:
		return "person"
	case n.Kind == ir.Uses && n.step.Action.Acts:
		return "action"
	}
	for _, inner := range n.Steps {
		if blocker := inner.blocker(); blocker != "" {
			return blocker
		}
	}
	if n.Writer != "" {
		return "writer"
	}
	return ""
}
