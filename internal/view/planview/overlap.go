package planview

import "math/big"

// A span places a step in time. Its sets have a bit for each step's number.
type span struct {
	start      *big.Int // the steps that are done when it starts
	end        *big.Int // and when it ends, itself included
	work       *big.Int // the steps, it or those inside, that take time
	beforeWork *big.Int // the steps that are done before any of its work starts; nil without work
}

// findOverlaps pairs the steps of a group that can be at work at once. Values and gates take no
// time, and a group that starts early does not count while all its work waits.
func (g *Graph) findOverlaps() {
	spans := map[*Node]span{}
	var place func(nodes []*Node, start *big.Int)
	place = func(nodes []*Node, start *big.Int) {
		for i, n := range nodes {
			s := span{start: new(big.Int).Set(start), work: new(big.Int)}
			for _, other := range n.nearest {
				s.start.Or(s.start, spans[other].end)
			}
			s.end = new(big.Int).SetBit(s.start, n.number, 1)
			if n.runs != 0 && (n.Folded || n.Kind.IsTask()) {
				s.work.SetBit(s.work, n.number, 1)
				s.beforeWork = s.start
			}
			place(n.Steps, s.start)
			for _, inner := range n.Steps {
				s.include(spans[inner])
			}
			spans[n] = s
			for _, above := range nodes[:i] {
				if s.beforeWork != nil && new(big.Int).AndNot(spans[above].work, s.beforeWork).Sign() != 0 {
					n.Overlaps, above.Overlaps = append(n.Overlaps, above.ID), append(above.Overlaps, n.ID)
				}
			}
		}
	}
	place(g.Steps, new(big.Int))
}

func (s *span) include(inner span) {
	s.end.Or(s.end, inner.end)
	s.work.Or(s.work, inner.work)
	if s.beforeWork == nil {
		s.beforeWork = inner.beforeWork
	} else if inner.beforeWork != nil {
		s.beforeWork = new(big.Int).And(s.beforeWork, inner.beforeWork)
	}
}
