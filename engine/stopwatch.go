package engine

import (
	"context"
	"fmt"
	"sync"
	"time"
)

// A stopwatch runs while any task under its timeout is at work.
type stopwatch struct {
	expired context.Context
	expire  func()

	mu      sync.Mutex
	left    time.Duration
	working int
	since   time.Time
	timer   *time.Timer
}

func newStopwatch(timeout *Timeout) *stopwatch {
	expired, cancel := context.WithCancelCause(context.Background())
	return &stopwatch{expired: expired, left: timeout.Duration, expire: func() {
		cancel(fmt.Errorf("%w after %s; raise `timeout` if it needs longer", ErrTimeout, timeout.Duration))
	}}
}

func (w *stopwatch) count(working bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if working {
		if w.working++; w.working == 1 {
			w.since, w.timer = time.Now(), time.AfterFunc(w.left, w.expire)
		}
	} else if w.working--; w.working == 0 {
		w.timer.Stop()
		w.left -= time.Since(w.since)
	}
}
