// Package engine runs a plan.
//
// A skill means what it reads like, top to bottom, and the engine overlaps only the
// steps that cannot tell the difference. A step waits for those that it refers to, a
// writer waits for all above it and holds up all below, and the items of a loop move at
// their own pace and are merged in order.
//
// A deterministic scheduler decides what is ready. Run drives it: it hands each Task to
// a Runner on a goroutine of its own, limits model requests, and keeps the time. All that
// happens is reported as one stream of events.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"skillrun/planner"
)

// DefaultConcurrency is the number of model requests in flight when Options names none.
const DefaultConcurrency = 8

// Options are what a run is given.
type Options struct {
	Arguments string
	Inputs    map[string]any // those that differ from their defaults
	// Runner may be nil for a plan of only values and actions.
	Runner Runner
	// Concurrency limits the model requests in flight, run-wide.
	Concurrency int
	// Scratch is a folder of the run's own, for ${SKILLRUN_SCRATCH}.
	Scratch string
	// DryRun withholds every task that calls a model, asks or writes, and blocks what waits for it.
	DryRun bool
	// Journal, if there is one, lets a run be resumed.
	Journal Journal
	// Observe is given every event, one at a time.
	Observe func(Event)
}

// A Result is how a run ended.
type Result struct {
	Status Status
	// Value is the skill's result. A run that failed may still have one.
	Value    any
	HasValue bool
	// Err says why a run failed, was paused or was interrupted.
	Err error
}

// Run runs a plan to its end, and returns when none of its tasks is left running.
// Cancelling ctx interrupts it. The error is for options that do not fit, when nothing has run.
func Run(ctx context.Context, plan *planner.Plan, options Options) (Result, error) {
	if options.Concurrency < 0 {
		return Result{}, fmt.Errorf("the concurrency is %d; it takes a whole number from 1 up", options.Concurrency)
	}
	inputs, err := plan.Bind(options.Inputs)
	if err != nil {
		return Result{}, err
	}
	d := &driver{observe: options.Observe, journal: options.Journal, limiter: newLimiter(cmp.Or(options.Concurrency, DefaultConcurrency))}
	s := newScheduler(&node{}, plan, inputs, site{arguments: options.Arguments, scratch: options.Scratch}, d.emit)
	s.dry = options.DryRun
	return d.drive(ctx, s, options.Runner), nil
}

// A driver is what the tasks of a run share, also those of the plans that they call.
type driver struct {
	limiter  *limiter
	observe  func(Event)
	journal  Journal
	emitting sync.Mutex
}

// drive plays a scheduler until it has neither a move nor a task left.
func (d *driver) drive(ctx context.Context, s *scheduler, runner Runner) Result {
	// Some more tasks are open than can have a request in flight, as they also run
	// tools. The bound keeps memory from growing with the fan-out.
	mostOpen := 2*min(d.limiter.most, maxItems) + 32
	tasks, cancel := context.WithCancel(ctx)
	defer cancel()
	var paused atomic.Bool
	var group errgroup.Group
	finished := make(chan completion)
	s.signal = func() error { return context.Cause(ctx) }
	for {
		s.halt(s.signal())
		if len(s.open) < mostOpen {
			if task, moved := s.advance(); task != nil {
				job := d.newJob(task, runner)
				group.Go(func() error {
					value, err := job.run(tasks, &paused)
					finished <- completion{task, value, err}
					return nil
				})
				continue
			} else if moved {
				continue
			}
		}
		if len(s.open) == 0 {
			_ = group.Wait() // a task's error is its result
			return s.result()
		}
		c := <-finished
		s.halt(s.signal())
		s.complete(c.task, c.value, c.err)
		if errors.Is(s.halted, ErrPaused) {
			paused.Store(true)
		} else if s.halted != nil {
			cancel()
		}
	}
}

type completion struct {
	task  *Task
	value any
	err   error
}

func (d *driver) emit(event Event) {
	if d.observe != nil {
		d.emitting.Lock()
		defer d.emitting.Unlock()
		event.Time = time.Now()
		d.observe(event)
	}
}
