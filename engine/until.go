package engine

import (
	"fmt"

	"skillrun/internal/lang/ir"
)

// An untilLoop is an `until` under way.
type untilLoop struct {
	*Scheduler
	n    *node
	sc   scope
	then func(stepResult)

	maxRounds int
	earlier   stepResult // what the rounds so far mean for the run's status
}

func (s *Scheduler) until(n *node, sc scope, then func(stepResult)) {
	limit, err := sc.count(n.step.Until.Max, 1)
	if err != nil {
		then(n.failed(err))
		return
	}
	l := &untilLoop{Scheduler: s, n: n, sc: sc, then: then, maxRounds: limit, earlier: stepResult{status: OK}}
	l.startRound(1, n.step.Each.Empty())
}

func (l *untilLoop) startRound(number int, previous any) {
	step := l.n.step
	round := l.n.child(l.sc, step, ir.RoundPath(l.n.path, number), number)
	inside := l.sc.with(map[string]any{"round": number, "previous": previous}).declare(round, step.Steps)
	round.reopen()
	if round.done { // it passed in an earlier attempt
		l.endRound(number, round, inside)
		return
	}
	l.emit(round.started(false))
	l.retry(round, inside, func(r stepResult) {
		l.finish(round, r)
		l.endRound(number, round, inside)
	})
}

// endRound queues the next round, or ends the step with this one's result.
func (l *untilLoop) endRound(number int, round *node, inside scope) {
	step, r := l.n.step, round.stepResult
	r.include(l.earlier)
	l.earlier.partial, l.earlier.rejected, l.earlier.shortfall = r.partial, r.rejected, r.shortfall

	satisfied, err := l.satisfies(round, inside)
	switch {
	case err != nil:
		r = l.n.failed(err)
		r.include(l.earlier)
	case satisfied || !r.passed() || r.ends != endsNothing:
	case number < l.maxRounds:
		l.sc.above = &nodeList{round, l.sc.above} // the next round's conversation has this one in it
		l.queue(l.n.order, func() { l.startRound(number+1, round.valueAs(step.Each)) })
		return
	case r.status == Failed: // the round's own error says more
	case step.Until.AcceptsLast:
		l.emit(Event{Kind: Warned, Path: l.n.path, Message: l.maxMessage()})
	default:
		r = l.n.failed(fmt.Errorf("%s; %w", l.maxMessage(), ir.ErrMaxRounds))
		r.include(l.earlier)
	}

	r.continued = false // finish decides this again for the step as a whole
	if step.Kind == ir.Group {
		r.exchanges = nil // the rounds' conversation stays inside the step
		if r.hasValue {
			r.exchanges = []Exchange{{Step: step.ID, Result: r.value}}
		}
	}
	l.then(r)
}

func (l *untilLoop) maxMessage() string {
	return fmt.Sprintf("`%s` still does not hold after round %d, the last that `max` allows", l.n.step.Until.Condition.Source, l.maxRounds)
}

// satisfies evaluates `until` for a round. A failed step never satisfies it, although its empty value might.
func (s *Scheduler) satisfies(round *node, sc scope) (bool, error) {
	until := round.step.Until
	if why := whyUnusable(round, sc.nodes(until.Evidence)); why != "" {
		if round.status != Blocked { // a blocked round decides nothing
			s.emit(Event{Kind: Gated, Path: round.path, Title: "until", Condition: until.Condition.Source, Message: why})
		}
		return false, nil
	}
	own := *round // in the condition, the step's id means this round's result
	own.step = &ir.Step{Type: round.step.Each}
	sc.frame = &frame{outer: sc.frame, nodes: map[string]*node{round.step.ID: &own}}
	verdict, err := until.Condition.Explain(sc.lookup)
	if err == nil {
		s.emit(gated(round, "until", verdict))
	}
	return verdict.Holds, err
}

// whyUnusable says why `until` cannot be asked of a round, or returns "".
func whyUnusable(round *node, evidence []*node) string {
	switch {
	case round.status == Skipped:
		return "the round was skipped"
	case round.status != OK:
		return "the round failed"
	case round.ends != endsNothing:
		return "the round ended early"
	}
	for _, n := range evidence {
		if n.status == Failed || n.status == Blocked || n.failedItems > 0 {
			return n.step.ID + " failed"
		}
	}
	return ""
}
