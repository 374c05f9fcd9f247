package engine

import (
	"context"
	"slices"
	"sync"
)

// A limiter hands out the run's request slots, to the topmost step first. When the
// server throttles, it falls to what the server was taking, and then creeps back up.
type limiter struct {
	mu       sync.Mutex
	most     int
	limit    int
	inFlight int
	calm     int       // requests since the limit last moved
	queue    []*ticket // in order
}

// calmRounds is how many times each slot must pass before one more is tried.
const calmRounds = 4

type ticket struct {
	limiter *limiter
	order   []int
	granted chan struct{}
}

func newLimiter(most int) *limiter { return &limiter{most: most, limit: most} }

func (l *limiter) enqueue(order []int) *ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := &ticket{l, order, make(chan struct{})}
	i := len(l.queue)
	for i > 0 && slices.Compare(l.queue[i-1].order, order) > 0 {
		i--
	}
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

// wait returns with the slot held, or with an error and the ticket given up.
func (t *ticket) wait(ctx context.Context) error {
	select {
	case <-t.granted:
		return nil
	case <-ctx.Done():
	}
	l := t.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.queue, t); i >= 0 {
		l.queue = slices.Delete(l.queue, i, i+1)
	} else {
		l.inFlight--
		l.grant()
	}
	return context.Cause(ctx)
}

func (t *ticket) release(throttled bool) {
	l := t.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight--
	if l.calm++; throttled {
		l.limit, l.calm = max(1, min(l.limit, l.inFlight)), 0
	} else if l.calm >= calmRounds*l.limit {
		l.limit, l.calm = min(l.limit+1, l.most), 0
	}
	l.grant()
}
