package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// A Job is a Task under way, with the services of its run. It is safe for concurrent use.
type Job struct {
	*Task
	driver *driver

	mu      sync.Mutex
	ticket  *ticket // for its first request, until that is made
	waiting int     // for a slot
	holding int
	timed   bool // its stopwatches are running
}

// Emit adds an event of the job's to the run's stream.
func (j *Job) Emit(event Event) {
	if event.Path == "" {
		event.Path = j.Path
	}
	j.driver.emit(event)
}

// Slot waits for leave to send one model request. Release must be called when that
// request ends; throttled says that the server asked for fewer, which slows the whole run.
func (j *Job) Slot(ctx context.Context) (release func(throttled bool), err error) {
	var t *ticket
	j.update(func() {
		if t, j.ticket = j.ticket, nil; t == nil {
			t = j.driver.limiter.enqueue(j.Order)
		}
		j.waiting++
	})
	if err := t.wait(ctx); err != nil {
		j.update(func() { j.waiting-- })
		return nil, err
	}
	j.update(func() { j.waiting, j.holding = j.waiting-1, j.holding+1 })
	return func(throttled bool) {
		t.release(throttled)
		j.update(func() { j.holding-- })
	}, nil
}

// update changes the counts, and stops the job's clocks while it does nothing but queue.
func (j *Job) update(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
	if timed := j.waiting == 0 || j.holding > 0; timed != j.timed {
		j.timed = timed
		for _, timeout := range j.Timeouts {
			timeout.watch.count(timed)
		}
	}
}

func (j *Job) run(ctx context.Context) (any, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for _, timeout := range j.Timeouts {
		expired := timeout.watch.expired
		if expired.Err() != nil {
			cancel(context.Cause(expired))
		}
		defer context.AfterFunc(expired, func() { cancel(context.Cause(expired)) })()
	}
	if j.ticket != nil {
		if err := j.ticket.wait(ctx); err != nil {
			return nil, err
		}
	}
	j.update(func() {})
	defer j.update(func() {
		if j.waiting++; j.ticket != nil {
			j.ticket.release(false)
		}
	})

	value, err := j.work(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return value, err
}

func (j *Job) work(ctx context.Context) (any, error) {
	switch runner := j.driver.options.Runner; {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case j.Action != nil:
		return j.Action.run(ctx, j.Action.With)
	case runner == nil:
		return nil, Fatal(errors.New("the run has no Runner for prompts, commands and questions"))
	default:
		return runner.Run(ctx, j)
	}
}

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
		cancel(fmt.Errorf("timed out after %s; raise `timeout` if it needs longer", timeout.Duration))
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
