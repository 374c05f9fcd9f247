package engine

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"skillrun/internal/expression"
	"skillrun/planner"
)

// once runs a step or one of its items: `when`, around `until`, around `retry`.
func (s *scheduler) once(n *node, at site, then func(outcome)) {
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
		if o.ends == endsGroup && (step.Kind == planner.Group || step.For != nil) {
			o.ends = endsNothing
		}
		then(o)
	}
	switch {
	case step.Until != nil:
		s.repeat(n, at, done)
	case step.For != nil:
		s.retry(n, at.declare(n, step.Steps), done)
	default:
		s.retry(n, at, done)
	}
}

func (s *scheduler) repeat(n *node, at site, then func(outcome)) {
	step := n.step
	most, err := at.count(step.Until.Max, 1)
	if err != nil {
		then(n.failed(err))
		return
	}
	var earlier outcome // what the rounds so far mean for the run's status
	var play func(number int, previous any)
	play = func(number int, previous any) {
		round := n.child(at, step, "#"+strconv.Itoa(number), number)
		inside := at.with(map[string]any{"round": number, "previous": previous}).declare(round, step.Steps)
		judge := func() {
			o := round.outcome
			o.absorb(earlier)
			earlier = outcome{status: OK, partial: o.partial, rejected: o.rejected}
			satisfied, err := s.satisfies(round, inside)
			switch {
			case err != nil:
				o = n.failed(err)
				o.absorb(earlier)
			case satisfied || !o.passed() || o.ends != endsNothing:
			case number < most:
				// The group's own conversation goes on, with this round as part of it.
				at.above = &trail{round, at.above}
				s.queue(n.order, func() { play(number+1, round.valueAs(step.Each)) })
				return
			case o.status == OK:
				s.emit(Event{Kind: Warned, Path: n.path, Message: fmt.Sprintf("`%s` still does not hold after %d rounds, the most that `max` allows", step.Until.Condition.Source, most)})
			}
			if o.excused = false; step.Kind == planner.Group {
				o.said = nil
				if o.has {
					o.said = []Exchange{{Step: step.ID, Result: o.value}}
				}
			}
			then(o)
		}
		if round.reopen(); round.done {
			judge()
			return
		}
		s.emit(round.started(false))
		s.retry(round, inside, func(o outcome) {
			s.finish(round, o)
			judge()
		})
	}
	earlier.status = OK
	play(1, step.Each.Empty())
}

// satisfies asks a round's `until`. What failed never satisfies it, though its empty value might.
func (s *scheduler) satisfies(round *node, at site) (bool, error) {
	until := round.step.Until
	if why := unsound(round, at.nodes(until.Evidence)); why != "" {
		if round.status != Blocked { // which leaves the question open
			s.emit(Event{Kind: Gated, Path: round.path, Title: "until", Condition: until.Condition.Source, Message: why})
		}
		return false, nil
	}
	own := *round
	own.step = &planner.Step{Type: round.step.Each}
	at.frame = &frame{outer: at.frame, nodes: map[string]*node{round.step.ID: &own}}
	verdict, err := until.Condition.Explain(at.lookup)
	if err == nil {
		s.emit(gated(round, "until", verdict))
	}
	return verdict.Holds, err
}

// unsound says why a round is no evidence for its `until`, or returns "".
func unsound(round *node, evidence []*node) string {
	switch {
	case round.status == Skipped:
		return "the round was skipped"
	case round.status != OK:
		return "the round failed"
	case round.ends != endsNothing:
		return "the round ended early"
	}
	for _, n := range evidence {
		if n.status == Failed || n.status == Blocked || n.failures != nil {
			return n.step.ID + " failed"
		}
	}
	return ""
}

func gated(n *node, key string, v expression.Verdict) Event {
	return Event{Kind: Gated, Path: n.path, Title: key, Condition: v.Condition, Holds: v.Holds, Message: v.Why()}
}

// compute evaluates a step's expression, and reports how its conditionals fell.
func (s *scheduler) compute(n *node, at site, e *expression.Expr) (any, error) {
	value, verdicts, err := e.Trace(at.lookup)
	for _, verdict := range verdicts {
		s.emit(gated(n, "?", verdict))
	}
	return value, err
}

func (s *scheduler) retry(n *node, at site, then func(outcome)) {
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

// attempt sets up what the step hands inward, does its work and checks its result.
func (s *scheduler) attempt(n *node, at site, then func(outcome)) {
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

func (at site) enter(n *node) (site, error) {
	step := n.step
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
