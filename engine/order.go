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
			finish := func(o stepResult) { s.finish(n, o) }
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
func (s *Scheduler) finish(n *node, o stepResult) {
	if o.status == Failed && n.step.Continue && s.halted == nil {
		o.continued, o.partial = true, true
		o.exchanges = []Exchange{{Step: n.step.ID, Error: o.err.Err.Error()}}
	}
	unreached := stepResult{status: Blocked}
	if o.status == Skipped {
		unreached.status = Skipped
	}
	for _, inner := range n.inner {
		if !inner.done {
			s.finish(inner, unreached)
		}
	}
	n.stepResult, n.done = o, true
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
	o := stepResult{status: OK, ends: endingOf(n.inner)}
	inHistory := false // whether the conversation already has the group's value
	for _, inner := range n.inner {
		o.include(inner.stepResult)
		o.exchanges = append(o.exchanges, inner.exchanges...)
		switch {
		case !inner.passed():
			o.value, o.hasValue = nil, false
		case inner.status == OK && inner.hasValue, inner.continued && !inner.step.Silent():
			o.value, o.hasValue = inner.valueAs(inner.step.Type), true
			inHistory = inner.exchanges != nil
		}
	}
	switch {
	case group.Result == nil:
	case allPassed(needed):
		value, err := group.Result.Eval(sc.lookup)
		o.value, o.hasValue = value, err == nil
		inHistory = false
		if err != nil {
			o.include(n.failed(err))
		}
	default:
		o.value, o.hasValue = nil, false
		o.include(stepResult{status: Blocked})
	}
	if o.hasValue && !inHistory {
		o.exchanges = append(o.exchanges, Exchange{Step: group.ID, Result: o.value})
	}
	return o
}
