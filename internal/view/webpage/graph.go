package webpage

import (
	"slices"

	"skillrun/internal/lang/ir"
	"skillrun/internal/text/term"
	"skillrun/internal/view/planview"
)

// A node is a step of the plan, with its place in the grid of its group.
type node struct {
	Path      string  `json:"path"`
	Title     string  `json:"title"`
	Kind      ir.Kind `json:"kind"`
	Does      string  `json:"does,omitempty"`
	For       string  `json:"for,omitempty"`
	When      string  `json:"when,omitempty"`
	Until     string  `json:"until,omitempty"`
	Writes    bool    `json:"writes,omitempty"`
	Isolation string  `json:"isolation,omitempty"`
	Row       int     `json:"row"`
	Lane      int     `json:"lane"`
	After     []int   `json:"after,omitempty"` // the steps of its group that have an arrow to it
	Steps     []*node `json:"steps,omitempty"`

	lastRow int // that an arrow from it reaches
}

// layOut puts each step of a group in the row below all that it waits for, so that a row's steps
// can overlap. A lane stays empty below a step for as long as an arrow from it runs there.
func layOut(steps []*planview.Node) []*node {
	nodes := make([]*node, len(steps))
	for i, after := range planview.Arrows(steps) {
		n := newNode(steps[i], after)
		for _, above := range n.After {
			n.Row = max(n.Row, nodes[above].Row+1)
		}
		for _, above := range n.After {
			nodes[above].lastRow = max(nodes[above].lastRow, n.Row)
		}
		nodes[i] = n
	}

	var freeFrom []int // the row, for each lane
	for _, n := range slices.SortedStableFunc(slices.Values(nodes), func(a, b *node) int { return a.Row - b.Row }) {
		n.Lane = slices.IndexFunc(freeFrom, func(row int) bool { return row <= n.Row })
		for _, above := range slices.Backward(n.After) {
			if lane := nodes[above].Lane; freeFrom[lane] <= n.Row {
				n.Lane = lane
			}
		}
		if n.Lane < 0 {
			n.Lane, freeFrom = len(freeFrom), append(freeFrom, 0)
		}
		freeFrom[n.Lane] = max(n.Row+1, n.lastRow)
	}
	return nodes
}

func newNode(step *planview.Node, after []int) *node {
	n := &node{
		Path: step.Path, Title: term.Line(step.Title), Kind: step.Kind, Does: term.Line(step.Does),
		Until: term.Line(step.Until), Writes: step.Writer != "", Isolation: step.Isolation, After: after, Steps: layOut(step.Steps),
	}
	if step.For != nil {
		n.For = term.Line(step.For.Source)
	}
	if step.When != nil {
		n.When = term.Line(step.When.Condition)
	}
	return n
}
