package engine

import (
	"slices"

	"skillrun/internal/lang/ir"
)

// block starts the steps of a group, each as soon as the order allows, and concludes
// the group when all are done.
func (s *Scheduler) block(n *node, group *ir.Step, at site, then func(outcome)) {
	for _, inner := range n.inner {
		inner.reopen()
	}
	outside := at
	for i, wait := range at.skill.order.Waits(group.Steps, at.readonly) {
		inner := n.inner[i]
		if !inner.done {
			s.start(inner, at, n.inner[wait.From:wait.To], wait.AllAbove)
		}
		at.above = &trail{inner, at.above}
	}
	needed := at.nodes(group.Finally)
	s.await(n, slices.Concat(n.inner, needed), func() { then(conclude(n, group, outside, needed)) })
}

// start runs a step once its turn has come and what it refers to is done.
func (s *Scheduler) start(n *node, at site, turn []*node, allAbove bool) {
	waits := slices.Concat(turn, at.nodes(n.step.After))
	if allAbove {
		waits = append(waits, at.above.nodes()...)
	}
	// A stop above must be known before a failure elsewhere can block the step.
	s.await(n, turn, func() {
		if ends := endingOf(turn); ends != endsNothing {
			s.finish(n, outcome{status: Skipped, ends: ends})
			return
		}
		s.await(n, waits, func() {
			finish := func(o outcome) { s.finish(n, o) }
			switch {
			case s.halted != nil || !allPassed(waits):
				finish(outcome{status: Blocked})
			case n.step.For != nil:
				s.each(n, at, finish)
			default:
				s.when(n, at, finish)
			}
		})
	})
}

// await goes on, as a move of n, once the given nodes are done.
func (s *Scheduler) await(n *node, nodes []*node, then func()) {
	for i, other := range nodes {
		if !other.done {
			other.waiters = append(other.waiters, func() {
				n.after = other.path
				s.await(n, nodes[i+1:], then)
			})
			return
		}
	}
	s.queue(n.order, then)
}

// finish settles a node, with the steps inside that never ran, and wakes what waits for it.
func (s *Scheduler) finish(n *node, o outcome) {
	if o.status == Failed && n.step.Continue && s.halted == nil {
		o.excused, o.partial = true, true
		o.said = []Exchange{{Step: n.step.ID, Error: o.err.Err.Error()}}
	}
	unreached := outcome{status: Blocked}
	if o.status == Skipped {
		unreached.status = Skipped
	}
	for _, inner := range n.inner {
		if !inner.done {
			s.finish(inner, unreached)
		}
	}
	n.outcome, n.done = o, true
	s.emit(n.finished())

	waiters := n.waiters
	n.waiters = nil
	for _, wake := range waiters {
		wake()
	}
}

func endingOf(nodes []*node) ending {
	ends := endsNothing
	for _, n := range nodes {
		ends = max(ends, n.ends)
	}
	return ends
}

func allPassed(nodes []*node) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return !n.passed() })
}

// conclude gives a group's outcome. A group that failed still has its result if
// that does not rest on the failure, so that a run can print it.
func conclude(n *node, group *ir.Step, at site, needed []*node) outcome {
	o := outcome{status: OK, ends: endingOf(n.inner)}
	told := false // whether the conversation has heard the result
	for _, inner := range n.inner {
		o.absorb(inner.outcome)
		o.said = append(o.said, inner.said...)
		switch {
		case !inner.passed():
			o.value, o.has = nil, false
		case inner.status == OK && inner.has, inner.excused && !inner.step.Silent():
			o.value, o.has = inner.valueAs(inner.step.Type), true
			told = inner.said != nil
		}
	}
	switch {
	case group.Result == nil:
	case allPassed(needed):
		value, err := group.Result.Eval(at.lookup)
		o.value, o.has = value, err == nil
		told = false
		if err != nil {
			o.absorb(n.failed(err))
		}
	default:
		o.value, o.has = nil, false
		o.absorb(outcome{status: Blocked})
	}
	if o.has && !told {
		o.said = append(o.said, Exchange{Step: group.ID, Result: o.value})
	}
	return o
}
