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
func (n *Node) waits(e *expression.Expr) []Wait {
	s := waitSearch{seen: map[*Node]bool{}}
	s.named(n, e)
	for around := n; around != nil; around = around.group {
		if around.For != nil && !around.For.Known {
			s.named(around, around.step.For.List)
		}
	}
	if s.found == nil {
		s.before(n)
	}
	slices.SortFunc(s.found, topToBottom)
	var waits []Wait
	for _, other := range s.found {
		waits = append(waits, Wait{other.Path, other.obstacle()})
	}
	return waits
}

type waitSearch struct {
	seen  map[*Node]bool
	found []*Node
}

func (s *waitSearch) named(n *Node, e *expression.Expr) {
	for _, ref := range e.Refs {
		if ref.Kind != expression.Input {
			s.visit(n.refs[ref.Name])
		}
	}
}

func (s *waitSearch) before(n *Node) {
	for _, other := range n.upstream() {
		s.visit(other)
	}
}

func (s *waitSearch) visit(n *Node) {
	if n == nil || n.settled() || s.seen[n] {
		return
	}
	s.seen[n] = true
	if n.obstacle() != "" {
		s.found = append(s.found, n)
	} else {
		s.before(n)
	}
}

// obstacle is what keeps a dry run from doing the step itself or one inside it, or "".
func (n *Node) obstacle() string {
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
		if obstacle := inner.obstacle(); obstacle != "" {
			return obstacle
		}
	}
	if n.Writer != "" {
		return "writer"
	}
	return ""
}
