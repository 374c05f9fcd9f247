package engine

import (
	"fmt"
	"slices"
	"strconv"

	"skillrun/internal/shape"
	"skillrun/planner"
)

const (
	maxItems = 100_000
	// usualWidth bounds the memory of items that have no task open, as they wait for a step above the loop.
	usualWidth = 4096
)

// A loop is a `for` under way.
type loop struct {
	*scheduler
	n    *node
	at   site
	then func(outcome)

	items    []any
	outcomes []outcome // of the items opened so far
	previous any
	serial   bool // an item waits for the one before it, unless `concurrency` is set
	width    int  // items at a time
	size     int  // of the results so far
	active   int
	opening  bool // the move that opens the next item is queued
	closed   bool // no further item may start
}

func (s *scheduler) each(n *node, at site, then func(outcome)) {
	s.emit(n.started(true))
	l := &loop{scheduler: s, n: n, at: at, then: then, previous: n.step.Each.Empty(), serial: at.hold(n.step).writes || n.step.For.Chained}
	if err := l.measure(); err != nil {
		then(n.failed(err))
		return
	}
	s.emit(Event{Kind: FannedOut, Path: n.path, Title: n.step.Title, Count: len(l.items), Value: l.items})
	l.advance()
}

func (l *loop) measure() error {
	head := l.n.step.For
	list, err := l.compute(l.n, l.at, head.List)
	items, isList := list.([]any)
	switch {
	case err != nil:
		return err
	case !isList:
		return fmt.Errorf("`for` needs a list, and `%s` gave %s", head.List.Source, shape.Of(list))
	case len(items) > maxItems:
		return fmt.Errorf("`for` has %d items, and the limit is 100,000; filter them, or hand out several at a time with chunk(list, size)", len(items))
	}
	l.items, l.width = items, usualWidth
	if l.serial {
		l.width = 1
	}
	l.width, err = l.at.count(head.Concurrency, l.width)
	return err
}

// advance queues the next item if there is room, and ends the loop when all are in.
func (l *loop) advance() {
	next := len(l.outcomes)
	more := next < len(l.items) && !l.closed && l.halted == nil
	switch {
	case l.opening:
	case more && l.active < l.width:
		l.opening = true
		l.queue(append(slices.Clip(l.n.order), next), func() {
			if l.opening = false; !l.closed && l.halted == nil {
				l.open(next)
			} else {
				l.advance()
			}
		})
	case !more && l.active == 0:
		l.then(l.merge())
	}
}

func (l *loop) open(i int) {
	step := l.n.step
	item := l.n.child(l.at, step, "["+strconv.Itoa(i)+"]", i)
	l.outcomes, l.active = append(l.outcomes, outcome{}), l.active+1
	l.advance()

	settle := func() {
		o := item.outcome
		o.said = nil
		l.outcomes[i], l.active = o, l.active-1
		if o.status == OK {
			l.previous = o.valueAs(step.Each)
			l.size += len(shape.Text(l.previous))
		}
		l.closed = l.closed || o.ends == endsSkill || l.serial && !o.passed() || l.size > shape.MaxSize
		l.advance()
	}
	if item.reopen(); item.done {
		settle()
		return
	}
	variables := map[string]any{step.For.Item: l.items[i]}
	if step.For.Chained {
		variables["previous"] = l.previous
	}
	l.once(item, l.at.with(variables), func(o outcome) {
		l.finish(item, o)
		settle()
	})
}

// merge folds the items in order. What came after a fail does not count, although it may have run.
func (l *loop) merge() outcome {
	step := l.n.step
	o, results := outcome{status: OK, has: !step.Silent()}, []any{}
	for i, item := range l.outcomes {
		o.absorb(item)
		if item.status == Failed {
			o.failures = append(o.failures, failure(l.items[i], item.err))
		} else if item.status == OK && o.has {
			results = append(results, item.valueAs(step.Each))
		}
		if item.ends == endsSkill {
			o.ends = endsSkill
			break
		}
	}
	if l.size > shape.MaxSize {
		o.absorb(l.n.failed(shape.ErrTooLarge))
	}
	if len(l.outcomes) < len(l.items) && o.ends == endsNothing {
		o.absorb(outcome{status: Blocked})
	}
	o.value = results
	if o.has && step.Kind != planner.Value && step.Kind != planner.Uses {
		o.said = []Exchange{{Step: step.ID, Result: results}}
		if o.failures != nil {
			o.said[0].Error = fmt.Sprintf("%d of %d items failed and are left out", len(o.failures), len(l.items))
		}
	}
	return o
}
