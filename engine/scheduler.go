package engine

import (
	"cmp"
	"errors"
	"fmt"

	"skillrun/planner"
)

// A Scheduler runs a plan at its caller's pace: tasks come out, and their outcomes go in. It has
// no goroutines, clock or I/O, so the same calls in the same order give the same tasks and events.
type Scheduler struct {
	emit         func(Event)
	interruption func() error
	dry          bool
	mostOpen     int

	agenda
	ready  *Task // what the move under way has submitted
	open   map[*Task]waiter
	halted error
	final  outcome
}

// A waiter is the step of an open task, and how it goes on.
type waiter struct {
	n    *node
	then func(outcome)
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
	s := newScheduler(options, interruption)
	s.begin(&node{}, plan, inputs, site{arguments: options.Arguments, scratch: options.Scratch})
	return s, nil
}

func newScheduler(options Options, interruption func() error) *Scheduler {
	s := &Scheduler{emit: options.Observe, interruption: interruption, dry: options.DryRun, open: map[*Task]waiter{}}
	if s.emit == nil {
		s.emit = func(Event) {}
	}
	// More tasks are open than can have a request in flight, as they also run tools.
	// The bound keeps memory from growing with the fan-out.
	s.mostOpen = 2*min(cmp.Or(options.Concurrency, DefaultConcurrency), maxItems) + 32
	return s
}

// begin queues the first move, which runs a plan as the inside of root.
func (s *Scheduler) begin(root *node, plan *planner.Plan, inputs map[string]any, at site) {
	s.queue(root.order, func() {
		s.skill(root, plan, inputs, at, func(o outcome) { s.final = o })
	})
}

// Next returns a task that is ready, or nil if there is none until another is complete.
func (s *Scheduler) Next() *Task {
	s.ready = nil
	for s.ready == nil {
		s.interrupted()
		if s.empty() || len(s.open) >= s.mostOpen {
			break
		}
		s.playFirst()
	}
	return s.ready
}

// submit hands out a task, of which a move has at most one, and goes on when its outcome is in.
func (s *Scheduler) submit(n *node, at site, task *Task, then func(outcome)) {
	task.Path = cmp.Or(task.Path, n.path) // only an inline command has its own
	task.Order = n.order
	task.Attempt, task.Callers = max(n.attempts, 1), at.callers
	if at.callers != nil {
		task.Attempt += at.callers[len(at.callers)-1] - 1
	}
	task.Timeouts = at.timeouts
	task.Skill, task.Within = at.skill.plan.Skill.Address(), at.skill.within
	task.Scratch = at.scratch
	task.Readonly = at.readonly
	task.Writes = !at.readonly && (task.Command != nil || at.skill.order.Writes(n.step, at.readonly))

	acts := task.Writes || task.Action != nil && n.step.Action.Acts
	if s.dry && (acts || task.Prompt != nil || task.Question != nil) {
		s.emit(Event{Kind: Withheld, Path: n.path, Task: task})
		then(outcome{status: Blocked})
		return
	}
	s.ready = task
	s.open[task] = waiter{n, then}
}

// Complete takes the outcome of a task that Next gave. Each must get one, even after a halt.
func (s *Scheduler) Complete(task *Task, value any, err error) {
	s.interrupted()
	w := s.open[task]
	delete(s.open, task)
	switch short, fellShort := errors.AsType[*Shortfall](err); {
	case err == nil:
		w.then(succeeded(value))
	case fellShort:
		o := succeeded(short.Value)
		o.partial, o.short = true, &StepError{w.n.path, err}
		w.then(o)
	case errors.Is(err, ErrSkipped):
		w.then(outcome{status: Skipped})
	case s.halted != nil:
		w.then(outcome{status: Blocked})
	case errors.Is(err, ErrPaused):
		s.halted = &StepError{w.n.path, err}
		w.then(outcome{status: Blocked})
	case Halts(err):
		s.halted = &StepError{w.n.path, err}
		w.then(w.n.failed(err))
	default:
		w.then(w.n.failed(err))
	}
}

// Halted returns why nothing more is started, or nil. If that is [ErrPaused], the tasks under
// way may finish. Otherwise they are to be cancelled.
func (s *Scheduler) Halted() error { return s.halted }

// interrupted halts the run if its caller says so. It is also asked within a move, which an
// expression can make long.
func (s *Scheduler) interrupted() bool {
	cause := s.interruption()
	if s.halted == nil {
		s.halted = cause
	}
	return cause != nil
}

// Result returns how the run ended, once it has.
func (s *Scheduler) Result() (result Result, ended bool) {
	if len(s.open) > 0 || !s.empty() {
		return Result{}, false
	}
	status, err := s.verdict()
	return Result{Status: status, Value: s.final.value, HasValue: s.final.has, Err: err, Shortfall: s.final.short}, true
}

// verdict ignores a halt that came after the last step, as that changed nothing.
func (s *Scheduler) verdict() (Status, error) {
	o := s.final
	_, byStep := errors.AsType[*StepError](s.halted)
	switch {
	case o.status == OK && o.rejected:
		return Rejected, nil
	case o.status == OK && o.partial:
		return Partial, nil
	case o.status == OK:
		return OK, nil
	case s.halted != nil && !byStep:
		return Interrupted, s.halted
	case s.halted != nil && !errors.Is(s.halted, ErrPaused):
		return Failed, s.halted
	case o.status == Failed:
		return Failed, o.err
	case s.halted != nil:
		return Paused, s.halted
	}
	return OK, nil // a dry run, which blocked what it withheld
}
