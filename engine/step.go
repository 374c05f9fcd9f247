package engine

import (
	"slices"
	"time"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
)

// when runs a step or one of its items, unless its condition skips it.
func (s *Scheduler) when(n *node, sc scope, then func(stepResult)) {
	step := n.step
	if step.When != nil {
		verdict, err := step.When.Explain(sc.lookup)
		if err != nil {
			then(n.failed(err))
			return
		}
		s.emit(gated(n, "when", verdict))
		if !verdict.Holds {
			then(stepResult{status: Skipped})
			return
		}
	}
	s.emit(n.started(step.Until != nil))
	done := func(r stepResult) {
		if r.ends == endsGroup && (step.Kind == ir.Group || step.For != nil) {
			r.ends = endsNothing // a stop reaches no further than its group or item
		}
		then(r)
	}
	if step.Isolation == nil {
		s.repeat(n, sc, done)
	} else {
		s.isolate(n, sc, done)
	}
}

// repeat runs the rounds of a step or an item, or else its attempts.
func (s *Scheduler) repeat(n *node, sc scope, then func(stepResult)) {
	switch step := n.step; {
	case step.Until != nil:
		s.until(n, sc, then)
	case step.For != nil:
		s.retry(n, sc.declare(n, step.Steps), then)
	default:
		s.retry(n, sc, then)
	}
}

func gated(n *node, key string, v expression.Verdict) Event {
	return Event{Kind: Gated, Path: n.path, Title: key, Condition: v.Condition, Holds: v.Holds, Message: v.Why()}
}

// compute evaluates a step's expression, and reports which way each conditional in it went.
func (s *Scheduler) compute(n *node, sc scope, e *expression.Expr) (any, error) {
	value, verdicts, err := e.Trace(sc.lookup)
	for _, verdict := range verdicts {
		s.emit(gated(n, "?", verdict))
	}
	return value, err
}

// retry makes attempts until one does not fail. A later one keeps the inner steps that passed.
func (s *Scheduler) retry(n *node, sc scope, then func(stepResult)) {
	retries, err := sc.count(n.step.Retry, 0)
	if err != nil {
		then(n.failed(err))
		return
	}
	if retries > 0 && sc.retained == nil {
		sc.retained = map[string]*node{}
	}
	var attempt func(number int)
	attempt = func(number int) {
		s.attempt(n, sc, func(r stepResult) {
			if r.status != Failed || number > retries || s.halted != nil {
				then(r)
				return
			}
			s.emit(Event{Kind: Retried, Path: n.path, Count: number, Message: r.err.Err.Error()})
			s.queue(n.order, func() { attempt(number + 1) })
		})
	}
	attempt(1)
}

// attempt runs the commands in the step's text, does its work and checks its result.
func (s *Scheduler) attempt(n *node, sc scope, then func(stepResult)) {
	if s.halted != nil {
		then(stepResult{status: Blocked})
		return
	}
	n.attempts++
	sc, err := sc.enter(n)
	if err != nil {
		then(n.failed(err))
		return
	}
	s.inline(n, sc, n.step.Inline, then, func(sc scope) error {
		return s.work(n, sc, func(r stepResult) { then(n.conform(r)) })
	})
}

// enter returns the scope inside a step, with its `readonly`, `timeout`, `arguments` and `at` applied.
func (sc scope) enter(n *node) (scope, error) {
	step := n.step
	sc.inline = nil
	sc.readonly = sc.readonly || step.Readonly
	timeout, err := sc.count(step.Timeout, 0)
	if timeout > 0 {
		sc.timeouts = append(slices.Clip(sc.timeouts), &Timeout{Path: n.path, Duration: time.Duration(timeout)})
	}
	if err == nil && step.Arguments != nil {
		var arguments promptText
		arguments, err = sc.render(step.Arguments)
		sc.arguments, sc.argumentsPerItem = arguments.text, arguments.perItem
	}
	if err == nil && step.At != nil {
		sc.revision, err = step.At.Render(sc.lookup)
	}
	return sc, err
}
