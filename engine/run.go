// Package engine runs a plan.
//
// A skill means what it reads like, top to bottom, and the engine overlaps only the
// steps that cannot tell the difference. A step waits for those that it refers to, a
// writer waits for all above it and holds up all below, and the items of a loop move at
// their own pace and are merged in order.
//
// A deterministic Scheduler decides what is ready. Run drives it: it hands each Task to
// a Runner on a goroutine of its own, limits model requests, and keeps the time. All that
// happens is reported as one stream of events. To spread a run over many processes, drive
// a Scheduler in one of them, and give its tasks to a Host in each.
package engine

import (
	"cmp"
	"context"
	"errors"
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
	d := &driver{observe: options.Observe, journal: options.Journal, limiter: newLimiter(cmp.Or(options.Concurrency, DefaultConcurrency))}
	options.Observe = d.emit
	s, err := NewScheduler(plan, options, func() error { return context.Cause(ctx) })
	if err != nil {
		return Result{}, err
	}
	return d.drive(ctx, s, options.Runner), nil
}

// A driver is what the tasks of a run share, also those of the plans that they call.
type driver struct {
	limiter  *limiter
	slots    Slots // nil when the run has this process to itself
	observe  func(Event)
	journal  Journal
	emitting sync.Mutex
}

// drive plays a scheduler until it has neither a move nor a task left.
func (d *driver) drive(ctx context.Context, s *Scheduler, runner Runner) Result {
	tasks, cancel := context.WithCancel(ctx)
	defer cancel()
	var paused atomic.Bool
	var group errgroup.Group
	finished := make(chan completion)
	for {
		for task := s.Next(); task != nil; task = s.Next() {
			job := d.newJob(task, runner)
			group.Go(func() error {
				value, err := job.run(tasks, &paused)
				finished <- completion{task, value, err}
				return nil
			})
		}
		if result, ended := s.Result(); ended {
			_ = group.Wait() // a task's error is its result
			return result
		}
		c := <-finished
		s.Complete(c.task, c.value, c.err)
		if errors.Is(s.Halted(), ErrPaused) {
			paused.Store(true)
		} else if s.Halted() != nil {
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
