package engine

import (
	"slices"

	"skillrun/internal/lang/ir"
)

// group starts the steps of a group, each as soon as the order allows, and calls then
// with the group's result when all are done.
func (s *Scheduler) group(n *node, group *ir.Step, sc scope, then func(stepResult)) {
	for _, inner := range n.inner {
		inner.reopen()
	}
	outside := sc
	for i, wait := range sc.skill.order.Waits(group.Steps, sc.readonly) {
		inner := n.inner[i]
		if !inner.done {
			s.start(inner, sc, n.inner[wait.From:wait.To], wait.AllAbove)
		}
		sc.above = &nodeList{inner, sc.above}
	}
	needed := sc.nodes(group.Finally)
	s.await(n, slices.Concat(n.inner, needed), func() { then(groupResult(n, group, outside, needed)) })
}

// start runs a step once all that it waits for is done: the steps in byPlace, those that it
// refers to, and with allAbove every step above it.
func (s *Scheduler) start(n *node, sc scope, byPlace []*node, allAbove bool) {
	waits := slices.Concat(byPlace, sc.nodes(n.step.After))
	if allAbove {
		waits = append(waits, sc.above.nodes()...)
	}
	// The steps in byPlace come first: a stop among them skips the step, even if a failure elsewhere would block it.
	s.await(n, byPlace, func() {
		if ends := endingOf(byPlace); ends != endsNothing {
			s.finish(n, stepResult{status: Skipped, ends: ends})
			return
		}
		s.await(n, waits, func() {
			finish := func(r stepResult) { s.finish(n, r) }
			switch {
			case s.halted != nil || !allPassed(waits):
				finish(stepResult{status: Blocked})
			case n.step.For != nil:
				s.each(n, sc, finish)
			default:
				s.when(n, sc, finish)
			}
		})
	})
}

// await queues then as a callback of n, once the given nodes are done.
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

// finish records the result of a node and of the steps inside that never ran, and wakes what waits for it.
func (s *Scheduler) finish(n *node, r stepResult) {
	if r.status == Failed && n.step.Continue && s.halted == nil {
		r.continued, r.partial = true, true
		r.exchanges = []Exchange{{Step: n.step.ID, Error: r.err.Err.Error()}}
	}
	unreached := stepResult{status: Blocked}
	if r.status == Skipped {
		unreached.status = Skipped
	}
	for _, inner := range n.inner {
		if !inner.done {
			s.finish(inner, unreached)
		}
	}
	n.stepResult, n.done = r, true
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

// groupResult computes a group's result. A group that failed still has a value if
// that does not depend on the failure, so that a run can print it.
func groupResult(n *node, group *ir.Step, sc scope, needed []*node) stepResult {
	r := stepResult{status: OK, ends: endingOf(n.inner)}
	inHistory := false // whether the conversation already has the group's value
	for _, inner := range n.inner {
		r.include(inner.stepResult)
		r.exchanges = append(r.exchanges, inner.exchanges...)
		switch {
		case !inner.passed():
			r.value, r.hasValue = nil, false
		case inner.status == OK && inner.hasValue, inner.continued && !inner.step.Silent():
			r.value, r.hasValue = inner.valueAs(inner.step.Type), true
			inHistory = inner.exchanges != nil
		}
	}
	switch {
	case group.Result == nil:
	case allPassed(needed):
		value, err := group.Result.Eval(sc.lookup)
		r.value, r.hasValue = value, err == nil
		inHistory = false
		if err != nil {
			r.include(n.failed(err))
		}
	default:
		r.value, r.hasValue = nil, false
		r.include(stepResult{status: Blocked})
	}
	if r.hasValue && !inHistory {
		r.exchanges = append(r.exchanges, Exchange{Step: group.ID, Result: r.value})
	}
	return r
}
