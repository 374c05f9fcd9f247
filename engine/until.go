package engine

import (
	"errors"
	"fmt"

	"skillrun/internal/lang/ir"
)

// A repetition is an `until` under way.
type repetition struct {
	*Scheduler
	n    *node
	at   site
	then func(outcome)

	most    int     // rounds
	earlier outcome // what the rounds so far mean for the run's status
}

func (s *Scheduler) until(n *node, at site, then func(outcome)) {
	most, err := at.count(n.step.Until.Max, 1)
	if err != nil {
		then(n.failed(err))
		return
	}
	r := &repetition{Scheduler: s, n: n, at: at, then: then, most: most, earlier: outcome{status: OK}}
	r.play(1, n.step.Each.Empty())
}

func (r *repetition) play(number int, previous any) {
	step := r.n.step
	round := r.n.child(r.at, step, ir.RoundPath(r.n.path, number), number)
	inside := r.at.with(map[string]any{"round": number, "previous": previous}).declare(round, step.Steps)
	round.reopen()
	if round.done { // it passed in an earlier attempt
		r.judge(number, round, inside)
		return
	}
	r.emit(round.started(false))
	r.retry(round, inside, func(o outcome) {
		r.finish(round, o)
		r.judge(number, round, inside)
	})
}

// judge queues the next round, or ends the step with this one's outcome.
func (r *repetition) judge(number int, round *node, inside site) {
	step, o := r.n.step, round.outcome
	o.absorb(r.earlier)
	r.earlier.partial, r.earlier.rejected, r.earlier.short = o.partial, o.rejected, o.short

	satisfied, err := r.satisfies(round, inside)
	switch {
	case err != nil:
		o = r.n.failed(err)
		o.absorb(r.earlier)
	case satisfied || !o.passed() || o.ends != endsNothing:
	case number < r.most:
		r.at.above = &trail{round, r.at.above} // the next round's conversation has this one in it
		r.queue(r.n.order, func() { r.play(number+1, round.valueAs(step.Each)) })
		return
	case o.status == Failed: // the round's own error says more
	case step.Until.AcceptsLast:
		r.emit(Event{Kind: Warned, Path: r.n.path, Message: r.exhausted()})
	default:
		o = r.n.failed(errors.New(r.exhausted() + "; raise it, or accept the last round with `on_max: continue`"))
		o.absorb(r.earlier)
	}

	o.excused = false // the round's excuse is not the step's
	if step.Kind == ir.Group {
		o.said = nil // its conversation was its own
		if o.has {
			o.said = []Exchange{{Step: step.ID, Result: o.value}}
		}
	}
	r.then(o)
}

func (r *repetition) exhausted() string {
	return fmt.Sprintf("`%s` still does not hold after round %d, the last that `max` allows", r.n.step.Until.Condition.Source, r.most)
}

// satisfies asks a round's `until`. What failed never satisfies it, though its empty value might.
func (s *Scheduler) satisfies(round *node, at site) (bool, error) {
	until := round.step.Until
	if why := unsound(round, at.nodes(until.Evidence)); why != "" {
		if round.status != Blocked { // which leaves the question open
			s.emit(Event{Kind: Gated, Path: round.path, Title: "until", Condition: until.Condition.Source, Message: why})
		}
		return false, nil
	}
	own := *round
	own.step = &ir.Step{Type: round.step.Each}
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
		if n.status == Failed || n.status == Blocked || n.lost > 0 {
			return n.step.ID + " failed"
		}
	}
	return ""
}
