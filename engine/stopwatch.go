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
	shared  func(change int) (left time.Duration) // nil when all its tasks are in this process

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

// setWorking counts a task that starts or stops working.
func (w *stopwatch) setWorking(working bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if working {
		w.working++
	} else {
		w.working--
	}
	switch {
	case working && w.working == 1:
		w.syncShared(+1)
		w.since, w.timer = time.Now(), time.AfterFunc(w.left, w.expire)
	case w.working == 0:
		w.timer.Stop()
		w.left -= time.Since(w.since)
		w.syncShared(-1)
	}
}

func (w *stopwatch) syncShared(change int) {
	if w.shared != nil {
		w.left = w.shared(change)
	}
}

// Share keeps a timeout's time together with other processes, before its task is given to a Host.
// It calls clock with +1 when this process starts to work under the timeout, with -1 when it stops, and with 0
// to only ask. Clock returns for how long at least one of the processes has been at work.
func (t *Timeout) Share(clock func(change int) (spent time.Duration)) {
	t.watch = newStopwatch(t)
	t.watch.shared = func(change int) time.Duration { return t.Duration - clock(change) }
	t.watch.syncShared(0)
	if t.watch.left <= 0 {
		t.watch.expire()
	}
}
