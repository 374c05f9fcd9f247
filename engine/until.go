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
	r := &untilLoop{Scheduler: s, n: n, sc: sc, then: then, maxRounds: limit, earlier: stepResult{status: OK}}
	r.startRound(1, n.step.Each.Empty())
}

func (r *untilLoop) startRound(number int, previous any) {
	step := r.n.step
	round := r.n.child(r.sc, step, ir.RoundPath(r.n.path, number), number)
	inside := r.sc.with(map[string]any{"round": number, "previous": previous}).declare(round, step.Steps)
	round.reopen()
	if round.done { // it passed in an earlier attempt
		r.endRound(number, round, inside)
		return
	}
	r.emit(round.started(false))
	r.retry(round, inside, func(o stepResult) {
		r.finish(round, o)
		r.endRound(number, round, inside)
	})
}

// endRound queues the next round, or ends the step with this one's result.
func (r *untilLoop) endRound(number int, round *node, inside scope) {
	step, o := r.n.step, round.stepResult
	o.include(r.earlier)
	r.earlier.partial, r.earlier.rejected, r.earlier.shortfall = o.partial, o.rejected, o.shortfall

	satisfied, err := r.satisfies(round, inside)
	switch {
	case err != nil:
		o = r.n.failed(err)
		o.include(r.earlier)
	case satisfied || !o.passed() || o.ends != endsNothing:
	case number < r.maxRounds:
		r.sc.above = &nodeList{round, r.sc.above} // the next round's conversation has this one in it
		r.queue(r.n.order, func() { r.startRound(number+1, round.valueAs(step.Each)) })
		return
	case o.status == Failed: // the round's own error says more
	case step.Until.AcceptsLast:
		r.emit(Event{Kind: Warned, Path: r.n.path, Message: r.maxMessage()})
	default:
		o = r.n.failed(fmt.Errorf("%s; %w", r.maxMessage(), ir.ErrMaxRounds))
		o.include(r.earlier)
	}

	o.continued = false // finish decides this again for the step as a whole
	if step.Kind == ir.Group {
		o.exchanges = nil // the rounds' conversation stays inside the step
		if o.hasValue {
			o.exchanges = []Exchange{{Step: step.ID, Result: o.value}}
		}
	}
	r.then(o)
}

func (r *untilLoop) maxMessage() string {
	return fmt.Sprintf("`%s` still does not hold after round %d, the last that `max` allows", r.n.step.Until.Condition.Source, r.maxRounds)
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
	own := *round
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
