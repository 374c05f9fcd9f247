package engine

import (
	"container/heap"
	"errors"
	"slices"

	"skillrun/planner"
)

// A scheduler is the state machine that runs a plan: results go in, tasks come out.
// It has no goroutines, clock or I/O, so the same results in the same order always
// give the same tasks and events.
//
// All that it has yet to do is a queue of small moves, the topmost in the skill first.
// Opening the next item of a loop is such a move, so items that nobody has room for
// cost nothing.
type scheduler struct {
	emit   func(Event)
	dry    bool
	signal func() error // the driver's: why the run must end, once it must

	moves  moves
	queued int
	ready  *Task // what the last move gave
	open   map[*Task]func(any, error)
	halted error
	final  outcome
}

type move struct {
	order  []int
	number int
	play   func()
}

type moves []move

func (m moves) Len() int      { return len(m) }
func (m moves) Swap(i, j int) { m[i], m[j] = m[j], m[i] }
func (m *moves) Push(x any)   { *m = append(*m, x.(move)) }

func (m moves) Less(i, j int) bool {
	order := slices.Compare(m[i].order, m[j].order)
	return order < 0 || order == 0 && m[i].number < m[j].number
}

func (m *moves) Pop() any {
	last := len(*m) - 1
	top := (*m)[last]
	(*m)[last], *m = move{}, (*m)[:last]
	return top
}

// newScheduler runs a plan as the inside of root.
func newScheduler(root *node, plan *planner.Plan, inputs map[string]any, at site, emit func(Event)) *scheduler {
	s := &scheduler{emit: emit, open: map[*Task]func(any, error){}}
	s.queue(root.order, func() { s.skill(root, plan, inputs, at, func(o outcome) { s.final = o }) })
	return s
}

func (s *scheduler) queue(order []int, play func()) {
	s.queued++
	heap.Push(&s.moves, move{order, s.queued, play})
}

// advance plays one move, which may give a task. It reports false when there is none left.
func (s *scheduler) advance() (task *Task, moved bool) {
	if len(s.moves) == 0 {
		return nil, false
	}
	s.ready = nil
	heap.Pop(&s.moves).(move).play()
	return s.ready, true
}

// submit hands out a task, of which a move has at most one, and goes on when its result is in.
func (s *scheduler) submit(n *node, at site, task *Task, then func(outcome)) {
	task.Path, task.Order, task.Attempt, task.Timeouts = n.path+task.Path, n.order, at.retries+max(n.attempts, 1), at.timeouts
	task.Skill, task.Readonly, task.Scratch = at.skill.plan.Skill.Address(), at.readonly, at.scratch
	task.Writes = !at.readonly && (task.Command != nil || at.hold(n.step).writes)
	if s.dry && (task.Writes || task.Action != nil && n.step.Action.Acts || task.Prompt != nil || task.Question != nil) {
		s.emit(Event{Kind: Withheld, Path: n.path, Task: task})
		then(outcome{status: Blocked})
		return
	}
	s.ready = task
	s.open[task] = func(value any, err error) {
		switch {
		case err == nil:
			then(succeeded(value))
		case errors.Is(err, ErrSkipped):
			then(outcome{status: Skipped})
		case s.halted != nil:
			then(outcome{status: Blocked})
		case errors.Is(err, ErrPaused):
			s.halt(&StepError{n.path, err})
			then(outcome{status: Blocked})
		case Halts(err):
			s.halt(&StepError{n.path, err})
			fallthrough
		default:
			then(n.failed(err))
		}
	}
}

// complete takes a task's result.
func (s *scheduler) complete(task *Task, value any, err error) {
	then := s.open[task]
	delete(s.open, task)
	then(value, err)
}

// halt blocks all that has not started. The first cause counts, and nil is none.
func (s *scheduler) halt(cause error) {
	if s.halted == nil {
		s.halted = cause
	}
}

// interrupted halts the run if the driver says so. It is also asked within a move, which
// an expression can make long.
func (s *scheduler) interrupted() bool {
	if s.signal == nil {
		return false
	}
	cause := s.signal()
	s.halt(cause)
	return cause != nil
}

// await goes on, as a move of n, once the given nodes are done.
func (s *scheduler) await(n *node, nodes []*node, then func()) {
	for i, other := range nodes {
		if !other.done {
			other.waiters = append(other.waiters, func() {
				n.after = other.path
				s.await(n, nodes[i+1:], then)
			})
			return
		}
	}
	s.queue(n.order, then)
}

// finish settles a node and wakes what waits for it.
func (s *scheduler) finish(n *node, o outcome) {
	if o.status == Failed && n.step.Continue && s.halted == nil {
		o.excused, o.partial = true, true
		o.said = []Exchange{{Step: n.step.ID, Error: o.err.Err.Error()}}
	}
	for _, inner := range n.inner {
		if !inner.done && o.status == Skipped {
			s.finish(inner, outcome{status: Skipped})
		} else if !inner.done {
			s.finish(inner, outcome{status: Blocked})
		}
	}
	n.outcome, n.done = o, true
	event := n.event(StepFinished)
	if event.Status = o.status; o.status == Failed {
		event.Message, event.Cause, event.Excused = o.err.Err.Error(), o.err.Path, o.excused
	} else if o.has {
		event.Value = o.value
	}
	s.emit(event)
	waiters := n.waiters
	n.waiters = nil
	for _, wake := range waiters {
		wake()
	}
}

// result is how the run ended. It is valid once no move and no task is left.
func (s *scheduler) result() Result {
	o := s.final
	result := Result{Status: OK, Value: o.value, HasValue: o.has, Err: s.halted}
	_, stepHalted := errors.AsType[*StepError](s.halted)
	switch {
	case o.status == OK && o.rejected:
		result.Status, result.Err = Rejected, nil
	case o.status == OK && o.partial:
		result.Status, result.Err = Partial, nil
	case o.status == OK:
		result.Err = nil // a signal that came after the last step changed nothing
	case s.halted != nil && !stepHalted:
		result.Status = Interrupted
	case s.halted != nil && !errors.Is(s.halted, ErrPaused):
		result.Status = Failed
	case o.status == Failed:
		result.Status, result.Err = Failed, o.err
	case s.halted != nil:
		result.Status = Paused
	}
	return result
}
