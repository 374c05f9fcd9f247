package engine

import (
	"fmt"
	"slices"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
)

const (
	maxItems = 100_000
	// usualWidth bounds the memory of items that have no task open, as they wait for a step above the loop.
	usualWidth = 4096
)

// A loop is a `for` under way.
type loop struct {
	*Scheduler
	n    *node
	at   site
	then func(outcome)

	items    []any
	values   []any           // of the items opened so far
	unusual  map[int]outcome // those that did more or less than give a value. They are few, and an outcome is large
	previous any
	serial   bool // an item waits for the one before it, unless `concurrency` is set
	width    int  // items at a time
	size     int  // of the results so far
	active   int
	opening  bool // the move that opens the next item is queued
	closed   bool // no further item may start
	rejected bool // a fail step has fired in an item
}

func (s *Scheduler) each(n *node, at site, then func(outcome)) {
	s.emit(n.started(true))
	l := &loop{Scheduler: s, n: n, at: at, then: then, previous: n.step.Each.Empty()}
	l.serial = at.skill.order.Serial(n.step, at.readonly)
	if err := l.measure(); err != nil {
		then(n.failed(err))
		return
	}
	s.emit(Event{Kind: FannedOut, Path: n.path, Title: n.step.Title, Count: len(l.items), Value: l.items})
	l.advance()
}

// measure finds the items, and how many may be open at a time.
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
	l.values, l.unusual = make([]any, 0, len(items)), map[int]outcome{}
	if l.serial {
		l.width = 1
	}
	l.width, err = l.at.count(head.Concurrency, l.width)
	return err
}

// advance queues the next item if there is room, and ends the loop when all are in.
func (l *loop) advance() {
	switch {
	case l.opening:
	case l.hasMore() && l.active < l.width:
		l.opening = true
		l.queue(append(slices.Clip(l.n.order), len(l.values)), l.openNext)
	case !l.hasMore() && l.active == 0:
		l.then(l.merge())
	}
}

// hasMore reports whether another item may be opened. One that an earlier attempt began counts after a fail too.
func (l *loop) hasMore() bool {
	next := len(l.values)
	return next < len(l.items) && l.halted == nil && !l.closed && (!l.rejected || l.at.kept[ir.ItemPath(l.n.path, next)] != nil)
}

func (l *loop) openNext() {
	l.opening = false
	if !l.hasMore() { // the loop was closed while this move was queued
		l.advance()
		return
	}
	i, step := len(l.values), l.n.step
	item := l.n.child(l.at, step, ir.ItemPath(l.n.path, i), i)
	l.values = append(l.values, nil)
	l.active++
	l.advance()

	item.reopen()
	if item.done { // it passed in an earlier attempt
		l.settle(i, item.outcome)
		return
	}
	variables := map[string]any{step.For.Item: l.items[i]}
	if step.For.Chained {
		variables["previous"] = l.previous
	}
	l.when(item, l.at.with(variables), func(o outcome) {
		l.finish(item, o)
		l.settle(i, item.outcome)
	})
}

func (l *loop) settle(i int, o outcome) {
	o.said = nil // the conversation hears only of the whole list
	l.values[i] = o.value
	if o.status != OK || !o.has || o.ends != endsNothing || o.partial || o.rejected {
		l.unusual[i] = o
	}
	l.active--
	if o.status == OK {
		l.previous = o.valueAs(l.n.step.Each)
		l.size += len(shape.Text(l.previous))
	}
	l.rejected = l.rejected || o.ends == endsSkill
	if l.serial && !o.passed() || l.size > shape.MaxSize {
		l.closed = true
	}
	l.advance()
}

// merge folds the items in order. Each that had begun when a fail step fired counts too.
func (l *loop) merge() outcome {
	step := l.n.step
	o, results := outcome{status: OK, has: !step.Silent()}, []any{}
	for i, value := range l.values {
		item, unusual := l.unusual[i]
		if !unusual {
			item = succeeded(value)
		}
		o.absorb(item)
		if problem := item.problem(); problem != nil {
			o.failures = append(o.failures, failure(l.items[i], problem))
		}
		if item.status == Failed {
			o.lost++
		} else if item.status == OK && o.has {
			results = append(results, item.valueAs(step.Each))
		}
	}
	if l.rejected {
		o.ends = endsSkill
	}
	if l.size > shape.MaxSize {
		o.absorb(l.n.failed(shape.ErrTooLarge))
	}
	if len(l.values) < len(l.items) && o.ends == endsNothing {
		o.absorb(outcome{status: Blocked})
	}
	o.value = results
	if o.has && step.Kind != ir.Value && step.Kind != ir.Uses {
		o.said = []Exchange{{Step: step.ID, Result: results}}
		if o.lost > 0 {
			o.said[0].Error = fmt.Sprintf("%d of %d items failed and are left out", o.lost, len(l.items))
		}
	}
	return o
}
