package engine

import (
	"slices"
	"time"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
)

// when runs a step or one of its items, unless its condition skips it.
func (s *Scheduler) when(n *node, at site, then func(outcome)) {
	step := n.step
	if step.When != nil {
		verdict, err := step.When.Explain(at.lookup)
		if err != nil {
			then(n.failed(err))
			return
		}
		s.emit(gated(n, "when", verdict))
		if !verdict.Holds {
			then(outcome{status: Skipped})
			return
		}
	}
	s.emit(n.started(step.Until != nil))
	done := func(o outcome) {
		if o.ends == endsGroup && (step.Kind == ir.Group || step.For != nil) {
			o.ends = endsNothing // a stop reaches no further than its group or item
		}
		then(o)
	}
	switch {
	case step.Until != nil:
		s.until(n, at, done)
	case step.For != nil:
		s.retry(n, at.declare(n, step.Steps), done)
	default:
		s.retry(n, at, done)
	}
}

func gated(n *node, key string, v expression.Verdict) Event {
	return Event{Kind: Gated, Path: n.path, Title: key, Condition: v.Condition, Holds: v.Holds, Message: v.Why()}
}

// compute evaluates a step's expression, and reports how its conditionals fell.
func (s *Scheduler) compute(n *node, at site, e *expression.Expr) (any, error) {
	value, verdicts, err := e.Trace(at.lookup)
	for _, verdict := range verdicts {
		s.emit(gated(n, "?", verdict))
	}
	return value, err
}

// retry makes attempts until one does not fail. A later one keeps the inner steps that passed.
func (s *Scheduler) retry(n *node, at site, then func(outcome)) {
	retries, err := at.count(n.step.Retry, 0)
	if err != nil {
		then(n.failed(err))
		return
	}
	if retries > 0 && at.kept == nil {
		at.kept = map[string]*node{}
	}
	var attempt func(number int)
	attempt = func(number int) {
		s.attempt(n, at, func(o outcome) {
			if o.status != Failed || number > retries || s.halted != nil {
				then(o)
				return
			}
			s.emit(Event{Kind: Retried, Path: n.path, Count: number, Message: o.err.Err.Error()})
			s.queue(n.order, func() { attempt(number + 1) })
		})
	}
	attempt(1)
}

// attempt runs the commands in the step's text, does its work and checks its result.
func (s *Scheduler) attempt(n *node, at site, then func(outcome)) {
	if s.halted != nil {
		then(outcome{status: Blocked})
		return
	}
	n.attempts++
	at, err := at.enter(n)
	if err != nil {
		then(n.failed(err))
		return
	}
	s.inline(n, at, n.step.Inline, then, func(at site) error {
		return s.work(n, at, func(o outcome) { then(n.conform(o)) })
	})
}

// enter applies the keys that a step hands inward.
func (at site) enter(n *node) (site, error) {
	step := n.step
	at.inline = nil
	at.readonly = at.readonly || step.Readonly
	timeout, err := at.count(step.Timeout, 0)
	if timeout > 0 {
		at.timeouts = append(slices.Clip(at.timeouts), &Timeout{Path: n.path, Duration: time.Duration(timeout)})
	}
	if err == nil && step.Arguments != nil {
		at.arguments, err = step.Arguments.Render(at.lookup)
	}
	if err == nil && step.At != nil {
		at.revision, err = step.At.Render(at.lookup)
	}
	return at, err
}
