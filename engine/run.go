package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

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
	// Concurrency limits the model requests in flight, run-wide. 0 is DefaultConcurrency.
	Concurrency int
	// Slots, if set, is a limit that several runs share. It waits until a task may send a model request.
	Slots func(context.Context, *Task) (release func(), err error)
	// Scratch is a folder of the run's own, for ${SKILLRUN_SCRATCH}. Without one, a step that uses that fails.
	// Worktrees and their patches are kept beside it, in a folder of the same name with .worktrees at its end.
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
	// Value is the skill's result: nil, or a bool, int, float64, string, []any or map[string]any.
	// A whole number whose digits neither an int nor a float64 would keep is a json.Number.
	// A run that failed may still have one.
	Value    any
	HasValue bool
	// Usage adds up that of the run's events. Only Run sets it.
	Usage Usage
	// Err says why a run was interrupted, or is the *StepError at which it failed or paused.
	Err error
	// Shortfall names the first step that fell short, and is nil if none did.
	Shortfall *StepError
}

// Run runs a plan to its end, and returns when none of its tasks is left running.
// Cancelling ctx interrupts it. The error is for options that do not fit, when nothing has run.
//
// If an action or the Runner panics, Run cancels the other tasks, waits for them, and then
// panics on its caller's goroutine with an error that has the first panic's value and stack.
func Run(ctx context.Context, plan *planner.Plan, options Options) (Result, error) {
	d := &driver{observe: options.Observe, journal: options.Journal, slots: options.Slots, limiter: newLimiter(cmp.Or(options.Concurrency, DefaultConcurrency))}
	options.Observe = d.emit
	s, err := NewScheduler(plan, options, func() error { return context.Cause(ctx) })
	if err != nil {
		return Result{}, err
	}
	s.spread = false
	result := d.drive(ctx, s, options.Runner)
	result.Usage = d.usage
	return result, nil
}

// A driver is what the tasks of a run share, also those of the plans that they call.
type driver struct {
	limiter *limiter
	slots   func(context.Context, *Task) (release func(), err error) // nil when only the limiter decides
	observe func(Event)
	journal Journal
	hosted  bool // its tasks are those of a Host, and the next may be done on another machine

	emitting sync.Mutex
	usage    Usage
}

// drive runs a scheduler until it has neither a callback nor a task left. No task outlives it, even if it panics.
func (d *driver) drive(ctx context.Context, s *Scheduler, runner Runner) Result {
	tasks, cancel := context.WithCancel(ctx)
	finished, returned := make(chan completion), make(chan struct{})
	var paused atomic.Bool
	var running sync.WaitGroup
	defer func() {
		cancel()
		close(returned)
		running.Wait()
	}()
	for {
		for task := s.Next(); task != nil; task = s.Next() {
			job := d.newJob(task, runner)
			running.Go(func() {
				select {
				case finished <- job.complete(tasks, &paused):
				case <-returned:
				}
			})
		}
		if result, ended := s.Result(); ended {
			return result
		}
		c := <-finished
		if c.panicked != nil {
			panic(c.panicked)
		}
		s.Complete(c.task, c.value, c.err)
		if errors.Is(s.Halted(), ErrPaused) {
			paused.Store(true)
		} else if s.Halted() != nil {
			cancel()
		}
	}
}

type completion struct {
	task          *Task
	value         any
	err, panicked error
}

func (j *Job) complete(tasks context.Context, paused *atomic.Bool) (c completion) {
	defer func() {
		if value := recover(); value != nil {
			c.panicked = fmt.Errorf("step %s: %v\n\n%s", j.Path, value, debug.Stack())
		}
	}()
	c.task = j.Task
	c.value, c.err = j.run(tasks, paused)
	return c
}

func (d *driver) emit(event Event) {
	d.emitting.Lock()
	defer d.emitting.Unlock()
	d.usage.Add(event.Usage)
	if d.observe != nil {
		event.Time = time.Now()
		d.observe(event)
	}
}
