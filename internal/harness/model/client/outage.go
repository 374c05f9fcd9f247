package client

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	maxOutage     = 2 * time.Minute        // how long a server may fail before its requests do
	minPause      = 200 * time.Millisecond // between two tries, at the start of an outage
	maxPause      = 10 * time.Second
	retryInterval = 500 * time.Millisecond // between the retries of different requests, while none has failed again
)

// An outage is a time in which a server has only failed. All requests to the server share it, so they have one
// deadline, and take turns to try again. A request's first try never waits, as the fault may lie in another request.
type outage struct {
	mu          sync.Mutex
	began, last time.Time     // its first and its latest failure
	next        time.Time     // when the next retry may go
	over        chan struct{} // closed by an answer; nil while there is no outage
}

// record counts a failure, after which the server asked for a wait or for 0. It returns when the outage began, and when to try again.
func (o *outage) record(asked time.Duration) (began, next time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	now := time.Now()
	if o.over == nil || now.Sub(o.last) > maxOutage+maxPause { // a chat may have been idle for long
		o.began = now
	}
	if o.over == nil {
		o.over = make(chan struct{})
	}
	o.last = now
	if after := now.Add(max(asked, pause(o.began))); after.After(o.next) {
		o.next = after
	}
	return o.began, o.next
}

// end records an answer, and lets all retries go.
func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.over != nil {
		close(o.over)
		o.over, o.next = nil, time.Time{}
	}
}

// awaitTurn returns when a retry may be sent, which is by its deadline at the latest. It calls beforeWait before each wait.
func (o *outage) awaitTurn(ctx context.Context, deadline time.Time, beforeWait func(time.Duration)) error {
	for {
		wait, over := o.takeTurn()
		if wait = min(wait, time.Until(deadline)); wait <= 0 {
			return nil
		}
		beforeWait(wait)
		select {
		case <-time.After(wait):
		case <-over:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// takeTurn takes the turn if it has come, and otherwise returns how long it is until then.
func (o *outage) takeTurn() (wait time.Duration, over <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if wait = time.Until(o.next); wait <= 0 && o.over != nil {
		o.next = time.Now().Add(retryInterval)
	}
	return wait, o.over
}

// pause returns half the time for which something has been failing, within limits, and varied by up to a quarter.
func pause(since time.Time) time.Duration {
	d := min(max(time.Since(since)/2, minPause), maxPause)
	return d*3/4 + rand.N(d/2)
}
