package engine

import (
	"cmp"
	"fmt"

	"skillrun/planner"
)

// A Scheduler runs a plan at its caller's pace: tasks come out, and their outcomes go in. It has
// no goroutines, clock or I/O, so the same calls in the same order give the same tasks and events.
type Scheduler struct {
	state    *scheduler
	mostOpen int
}

// NewScheduler returns the Scheduler of a run. It leaves the options' Runner and Journal to its caller,
// and gives events no Time. Interruption returns why the run must end, once it must, and else nil.
func NewScheduler(plan *planner.Plan, options Options, interruption func() error) (*Scheduler, error) {
	if options.Concurrency < 0 {
		return nil, fmt.Errorf("the concurrency is %d; it takes a whole number from 1 up", options.Concurrency)
	}
	inputs, err := plan.Bind(options.Inputs)
	if err != nil {
		return nil, err
	}
	if options.Observe == nil {
		options.Observe = func(Event) {}
	}
	s := newScheduler(&node{}, plan, inputs, site{arguments: options.Arguments, scratch: options.Scratch}, options.Observe)
	s.dry = options.DryRun
	return s.bounded(cmp.Or(options.Concurrency, DefaultConcurrency), interruption), nil
}

// bounded lets some more tasks be open than can have a request in flight, as they also run
// tools. The bound keeps memory from growing with the fan-out.
func (s *scheduler) bounded(concurrency int, interruption func() error) *Scheduler {
	s.signal = interruption
	return &Scheduler{s, 2*min(concurrency, maxItems) + 32}
}

// Next returns a task that is ready, or nil if there is none until another is complete.
func (s *Scheduler) Next() *Task {
	for {
		if s.state.interrupted(); len(s.state.open) >= s.mostOpen {
			return nil
		}
		if task, moved := s.state.advance(); task != nil || !moved {
			return task
		}
	}
}

// Complete takes the outcome of a task that Next gave. Each must get one, even after a halt.
func (s *Scheduler) Complete(task *Task, value any, err error) {
	s.state.interrupted()
	s.state.complete(task, value, err)
}

// Halted returns why nothing more is started, or nil. If that is ErrPaused, the tasks under
// way may finish. Otherwise they are to be cancelled.
func (s *Scheduler) Halted() error { return s.state.halted }

// Result returns how the run ended, once it has.
func (s *Scheduler) Result() (result Result, ended bool) {
	if len(s.state.open) > 0 || len(s.state.moves) > 0 {
		return Result{}, false
	}
	return s.state.result(), true
}
