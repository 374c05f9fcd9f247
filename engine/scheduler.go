package engine

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"

	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

// A Scheduler runs a plan at its caller's pace: tasks come out, and their outcomes go in. It has
// no goroutines, clock or I/O, so the same calls in the same order give the same tasks and events.
type Scheduler struct {
	emit         func(Event)
	interruption func() error
	dryRun       bool
	spread       bool // its tasks may be done on other machines
	concurrency  int
	maxOpen      int

	pending callbackHeap
	queued  int   // how many callbacks have ever been queued
	ready   *Task // the task that the running callback has submitted
	open    map[*Task]openTask
	spares  map[string]*spares // by the Origin of each loop of worktrees that is under way
	halted  error
	final   stepResult
}

// An openTask holds the step of a task that is not complete yet, and what to call when it is.
type openTask struct {
	n    *node
	then func(stepResult)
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
	s.spread = true
	s.begin(&node{}, plan, inputs, scope{arguments: options.Arguments, scratch: options.Scratch})
	return s, nil
}

func newScheduler(options Options, interruption func() error) *Scheduler {
	s := &Scheduler{emit: options.Observe, interruption: interruption, dryRun: options.DryRun, concurrency: options.Concurrency, open: map[*Task]openTask{}, spares: map[string]*spares{}}
	if s.emit == nil {
		s.emit = func(Event) {}
	}
	// More tasks are open than can have a request in flight, as they also run tools.
	// The bound keeps memory from growing with the fan-out.
	s.maxOpen = 2*min(cmp.Or(options.Concurrency, DefaultConcurrency), maxItems) + 32
	return s
}

// begin queues the first callback, which runs a plan as the inside of root.
func (s *Scheduler) begin(root *node, plan *planner.Plan, inputs map[string]any, sc scope) {
	s.queue(root.order, func() {
		s.skill(root, plan, inputs, sc, func(r stepResult) { s.final = r })
	})
}

// Next returns a task that is ready, or nil if there is none until another is complete.
func (s *Scheduler) Next() *Task {
	s.ready = nil
	for s.ready == nil {
		s.interrupted()
		if len(s.pending) == 0 || len(s.open) >= s.maxOpen {
			break
		}
		heap.Pop(&s.pending).(callback).run()
	}
	return s.ready
}

// submit makes a task ready, and calls then when it is complete. A callback submits at most one task.
func (s *Scheduler) submit(n *node, sc scope, task *Task, then func(stepResult)) {
	task.Path = cmp.Or(task.Path, n.path) // only an inline command has its own
	task.Order = n.order
	task.Attempt, task.Callers = max(n.attempts, 1), sc.callers
	if sc.callers != nil {
		task.Attempt += sc.callers[len(sc.callers)-1] - 1
	}
	task.Timeouts = sc.timeouts
	task.Skill, task.Within = ir.SkillOf(sc.skill.plan).Address(), sc.skill.within
	task.Scratch, task.Worktree = sc.scratch, sc.worktree
	task.Readonly = sc.readonly
	task.Writes = !sc.readonly && (task.Command != nil || sc.skill.order.Writes(n.step, sc.readonly))

	acts := task.Writes || task.Action != nil && n.step.Action.Acts
	if s.dryRun && (acts || task.Prompt != nil || task.Question != nil) {
		s.emit(Event{Kind: Withheld, Path: n.path, Task: task})
		then(stepResult{status: Blocked})
		return
	}
	if sc.split != nil {
		then = sc.split.watch(task, acts, then)
	}
	s.ready = task
	task.item = sc.item
	s.open[task] = openTask{n, then}
}

// Complete takes the outcome of a task that Next gave. Each must get one, even after a halt.
func (s *Scheduler) Complete(task *Task, value any, err error) {
	s.interrupted()
	t := s.open[task]
	delete(s.open, task)
	switch short, fellShort := errors.AsType[*Shortfall](err); {
	case err == nil:
		t.then(succeeded(value))
	case fellShort:
		r := succeeded(short.Value)
		r.partial, r.shortfall = true, &StepError{t.n.path, err}
		t.then(r)
	case errors.Is(err, ErrSkipped):
		t.then(stepResult{status: Skipped})
	case s.halted != nil:
		t.then(stepResult{status: Blocked})
	case errors.Is(err, ErrPaused):
		s.halted = &StepError{t.n.path, err}
		t.then(stepResult{status: Blocked})
	case Halts(err):
		s.halted = &StepError{t.n.path, err}
		t.then(t.n.failed(err))
	default:
		t.then(t.n.failed(err))
	}
}

// Halted returns why nothing more is started, or nil. If that is [ErrPaused], the tasks under
// way may finish. Otherwise they are to be cancelled.
func (s *Scheduler) Halted() error { return s.halted }

// interrupted halts the run if its caller says so. A long expression also calls it,
// so that it can be interrupted.
func (s *Scheduler) interrupted() bool {
	cause := s.interruption()
	s.halted = cmp.Or(s.halted, cause)
	return cause != nil
}

// Result returns how the run ended, once it has.
func (s *Scheduler) Result() (result Result, ended bool) {
	if len(s.open) > 0 || len(s.pending) > 0 {
		return Result{}, false
	}
	status, err := s.status()
	return Result{Status: status, Value: s.final.value, HasValue: s.final.hasValue, Err: err, Shortfall: s.final.shortfall}, true
}

// status says how the run ended. It ignores a halt that came after the last step, as that changed nothing.
func (s *Scheduler) status() (Status, error) {
	r := s.final
	_, byStep := errors.AsType[*StepError](s.halted)
	switch {
	case r.status == OK && r.rejected:
		return Rejected, nil
	case r.status == OK && r.partial:
		return Partial, nil
	case r.status == OK:
		return OK, nil
	case s.halted != nil && !byStep:
		return Interrupted, s.halted
	case s.halted != nil && !errors.Is(s.halted, ErrPaused):
		return Failed, s.halted
	case r.status == Failed:
		return Failed, r.err
	case s.halted != nil:
		return Paused, s.halted
	}
	return OK, nil // a dry run, which blocked what it withheld
}
