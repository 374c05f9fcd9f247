package engine

import (
	"context"
	"slices"
	"sync"
)

// A limiter hands out the run's request slots, to the topmost step first. When the
// server throttles, it falls to what the server was taking, and then probes upward:
// by one at first, and by twice as much each time that the server takes it.
type limiter struct {
	mu       sync.Mutex
	most     int
	limit    int
	inFlight int
	calm     int       // requests since the limit last moved
	stride   int       // of the next probe
	queue    []*ticket // in order
}

// calmRounds is how many times each slot must pass before more are tried.
const calmRounds = 4

type ticket struct {
	limiter *limiter
	order   []int
	granted chan struct{}
}

func newLimiter(most int) *limiter { return &limiter{most: most, limit: most, stride: 1} }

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
		t.giveUp()
		return context.Cause(ctx)
	}
}

// giveUp ends a ticket that carried no request, and so says nothing about the server.
func (t *ticket) giveUp() {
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
	l.calm++
	if throttled {
		l.limit = max(1, min(l.limit, l.inFlight))
		l.calm, l.stride = 0, 1
	} else if l.limit < l.most && l.calm >= calmRounds*l.limit {
		l.limit = min(l.limit+l.stride, l.most)
		l.calm, l.stride = 0, 2*l.stride
	}
	l.grant()
}
