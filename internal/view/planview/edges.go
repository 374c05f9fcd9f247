package planview

import (
	"slices"

	"skillrun/internal/lang/ir"
)

// waitFor records all that a step waits for, and the part of it that does not follow from the rest.
func (n *Node) waitFor(waits []*Node) {
	slices.SortFunc(waits, topToBottom)
	waits = slices.Compact(waits)
	n.After = ids(waits)

	implied := map[*Node]bool{}
	var imply func(by *Node)
	imply = func(by *Node) {
		for _, other := range by.upstream() {
			if !implied[other] {
				implied[other] = true
				imply(other)
			}
		}
	}
	imply(n.group)
	for _, other := range slices.Backward(waits) {
		if !implied[other] {
			n.nearest = append(n.nearest, other)
			imply(other)
		}
	}
	slices.Reverse(n.nearest)
}

// upstream returns the nearest steps that n and each group around it wait for.
func (n *Node) upstream() (nodes []*Node) {
	for ; n != nil; n = n.group {
		nodes = append(nodes, n.nearest...)
	}
	return nodes
}

func topToBottom(a, b *Node) int { return a.number - b.number }

func ids(nodes []*Node) []string {
	ids := make([]string, len(nodes))
	for i, n := range nodes {
		ids[i] = n.ID
	}
	return ids
}

// Arrows is for drawing the steps of a group as closed boxes. For each it returns the places of the nearest
// boxes that it, or a step inside it, waits for. It also works on a graph that was read from JSON.
func Arrows(steps []*Node) [][]int {
	arrows, boxes := make([][]int, len(steps)), map[string]*Node{}
	for i, step := range steps {
		box := &Node{number: i}
		box.waitFor(step.needs(boxes))
		for _, above := range box.nearest {
			arrows[i] = append(arrows[i], above.number)
		}
		boxes[step.ID] = box
	}
	return arrows
}

// needs returns those of the named steps that n, or a step inside it, waits for.
func (n *Node) needs(named map[string]*Node) (needed []*Node) {
	for _, id := range n.After {
		if named[id] != nil {
			needed = append(needed, named[id])
		}
	}
	if n.Kind != ir.Skill { // which has names of its own
		for _, inner := range n.Steps {
			needed = append(needed, inner.needs(named)...)
		}
	}
	return needed
}
