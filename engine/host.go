package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"

	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

// A Host does tasks that a Scheduler in another process handed out, as Run would do them.
type Host struct {
	runner  Runner
	slots   func(context.Context) (release func(), err error)
	limiter *limiter
	actions map[string]*ir.Action
}

// NewHost returns a Host for the tasks of one run of a plan. Concurrency limits the model requests
// of this process, and slots those of the whole run: it waits until one may be sent.
func NewHost(plan *planner.Plan, runner Runner, concurrency int, slots func(context.Context) (release func(), err error)) *Host {
	h := &Host{runner, slots, newLimiter(cmp.Or(concurrency, DefaultConcurrency)), map[string]*ir.Action{}}
	for _, step := range ir.Steps(plan) {
		if step.Action != nil {
			h.actions[step.Action.Name] = step.Action
		}
	}
	return h
}

// Do does a task, with the plans that it calls. The journal and the observer are as in Options.
// It is safe for concurrent use.
func (h *Host) Do(ctx context.Context, task *Task, journal Journal, observe func(Event)) (any, error) {
	if task.Action != nil {
		action := h.actions[task.Action.Name]
		if action == nil {
			return nil, Fatal(fmt.Errorf("the plan has no action %s", task.Action.Name))
		}
		task.Action.code = action
	}
	d := &driver{limiter: h.limiter, observe: observe, journal: journal, hosted: true}
	if h.slots != nil {
		d.slots = func(ctx context.Context, _ *Task) (func(), error) { return h.slots(ctx) }
	}
	return d.newJob(task, h.runner).run(ctx, new(atomic.Bool))
}
