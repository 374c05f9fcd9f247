package temporal

import (
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"

	"skillrun/internal/run/remote"
)

// checkWorkers finds out why the workflow has no new events. A run that no worker has ever taken is given up;
// any other goes on waiting, with a warning.
func (f *follower) checkWorkers() error {
	described, err := f.describe(f.ctx, f.Spec.Run)
	if err != nil {
		return err
	}
	// A task that a worker has just dropped is scheduled again, which the history does not tell.
	moving := func(a *workflow.PendingActivityInfo) bool {
		return a.GetState() != enums.PENDING_ACTIVITY_STATE_SCHEDULED || time.Since(a.GetScheduledTime().AsTime()) < responseTimeout
	}
	next, activities := described.GetPendingWorkflowTask(), described.GetPendingActivities()
	var waited time.Duration
	if next.GetState() == enums.PENDING_WORKFLOW_TASK_STATE_SCHEDULED && next.GetAttempt() == 1 {
		waited = time.Since(next.GetScheduledTime().AsTime())
	}
	switch {
	case waited > 0 && f.unclaimed:
		return f.giveUp(waited)
	case waited > responseTimeout, len(activities) > 0 && !slices.ContainsFunc(activities, moving):
		f.warn("the run waits for a worker: all are busy, or none is running")
	}
	return nil
}

// giveUp terminates the workflow, but waits longer for a worker that the server lists, which may be slow, or may have stopped minutes ago.
func (f *follower) giveUp(waited time.Duration) error {
	queue, err := f.DescribeTaskQueue(f.ctx, f.queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	if err != nil || len(queue.GetPollers()) > 0 && waited < 3*responseTimeout {
		return f.explain(err)
	}
	if err := f.TerminateWorkflow(f.ctx, f.Spec.Run, "", "no worker took it"); err != nil {
		return f.explain(err)
	}
	f.closed = true
	return remote.Refusal{Reason: fmt.Sprintf("no worker takes from the queue %s of the namespace %s; start one with `skillrun-temporal worker`", f.queue, f.server)}
}
