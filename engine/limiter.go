package engine

import (
	"context"
	"slices"
	"sort"
	"sync"
)

// A limiter hands out the run's request slots, to the topmost step first. When the
// server throttles, the limit falls to the number of requests in flight. It then rises
// again: by one at first, and by twice as much each time that the server accepts that.
type limiter struct {
	mu        sync.Mutex
	maxLimit  int
	limit     int
	inFlight  int
	successes int       // requests since the limit last changed
	increment int       // by how much the limit rises next
	queue     []*ticket // in order
}

// probeInterval is how many requests each slot must complete before the limit rises.
const probeInterval = 4

// A ticket is a place in the queue for a slot.
type ticket struct {
	limiter *limiter
	order   []int
	granted chan struct{}
}

func newLimiter(limit int) *limiter { return &limiter{maxLimit: limit, limit: limit, increment: 1} }

func (l *limiter) enqueue(order []int) *ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := &ticket{l, order, make(chan struct{})}
	i := sort.Search(len(l.queue), func(i int) bool { return slices.Compare(l.queue[i].order, order) > 0 })
	l.queue = slices.Insert(l.queue, i, t)
	l.grant()
	return t
}

func (l *limiter) grant() {
	for ; l.inFlight < l.limit && len(l.queue) > 0; l.queue = l.queue[1:] {
		l.inFlight++
		close(l.queue[0].granted)
	}
}

// wait returns with the slot held, or with an error and the ticket cancelled.
func (t *ticket) wait(ctx context.Context) error {
	select {
	case <-t.granted:
		return nil
	case <-ctx.Done():
		t.cancel()
		return context.Cause(ctx)
	}
}

// cancel ends a ticket that carried no request, and so says nothing about the server.
func (t *ticket) cancel() {
	l := t.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.queue, t); i >= 0 {
		l.queue = slices.Delete(l.queue, i, i+1)
	} else {
		l.inFlight--
		l.grant()
	}
}

func (t *ticket) release(throttled bool) {
	l := t.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	l.successes++
	if throttled {
		l.limit = max(1, min(l.limit, l.inFlight))
		l.successes, l.increment = 0, 1
	} else if l.limit < l.maxLimit && l.successes >= probeInterval*l.limit {
		l.limit = min(l.limit+l.increment, l.maxLimit)
		l.successes, l.increment = 0, 2*l.increment
	}
	l.grant()
}
