package temporal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/sharedfs"
)

// heartbeatEvery is also how soon a task hears that it is cancelled.
const heartbeatEvery = time.Second

// An assignment is the input of an activity.
type assignment struct {
	start
	Task    int               `json:"task"`
	Parcel  string            `json:"parcel"` // its hash
	Answers map[string]string `json:"answers,omitempty"`
}

// An errand is a task on this worker, and the replay.Journal of it and its delegates. It is in the context of all that the task does.
type errand struct {
	parcel
	journal *journal.Shared
	notes   *notebook
	sitting sharedfs.Folder
	answers map[string]string
	// takenOver says that another worker had the task, and dropped it.
	takenOver bool
}

type errandKey struct{}

func errandOf(ctx context.Context) *errand { return ctx.Value(errandKey{}).(*errand) }

// perform is the activity. It returns the hash of the task's outcome, or "" if it was withdrawn.
// An error says that another worker should try.
func (w *worker) perform(ctx context.Context, a assignment) (string, error) {
	w.busy.Add(1)
	defer w.busy.Done()
	ctx, withdraw := context.WithCancelCause(ctx)
	defer withdraw(nil)
	beating, stop := context.WithCancel(context.WithoutCancel(ctx)) // also while the task's processes end
	defer stop()
	go heartbeat(beating, withdraw)
	hash, err := w.do(ctx, a)
	if err != nil && errors.Is(context.Cause(ctx), errWithdrawn) {
		return "", nil
	}
	return hash, err
}

func (w *worker) do(ctx context.Context, a assignment) (string, error) {
	run, err := w.open(a.start)
	if err != nil {
		return "", err
	}
	defer w.release(run)
	var p parcel
	if err := run.values.Get(a.Parcel, &p); err != nil {
		return "", err
	}
	task := p.unpack()

	// A worker that was given up for dead may only have been slow.
	unlock, err := run.entries.Lock(ctx, journal.Key(task))
	if err != nil {
		return "", err
	}
	defer unlock()
	e := &errand{parcel: p, journal: run.journal, sitting: run.sitting, answers: a.Answers, takenOver: activity.GetInfo(ctx).Attempt > 1}
	if e.notes, err = openNotebook(run.sitting, a.Task); err != nil {
		return "", err
	}
	if e.takenOver {
		e.notes.observe(engine.Event{Time: time.Now(), Kind: engine.Warned, Path: task.Path, Message: "a worker dropped " + task.Path + ", and another takes it over"})
	}
	for i, timeout := range task.Timeouts {
		timeout.Share(clock(run.sitting, p.Clocks[i], e.takenOver))
	}

	value, err := run.host.Do(context.WithValue(ctx, errandKey{}, e), task, e, e.notes.observe)
	if lost := e.notes.close(); lost != nil {
		return "", lost
	}
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	return run.values.Put(outcomeOf(value, err))
}

// errWithdrawn ends a task that the server has cancelled, or has given to another worker.
var errWithdrawn = fmt.Errorf("the task was withdrawn: %w", context.Canceled)

// heartbeat goes on until ctx ends. The SDK's own may cut a task off for a single beat that does not get through.
func heartbeat(ctx context.Context, withdraw context.CancelCauseFunc) {
	server, token := activity.GetClient(ctx), activity.GetInfo(ctx).TaskToken
	for {
		select {
		case <-time.After(heartbeatEvery):
		case <-ctx.Done():
			return
		}
		err := server.RecordActivityHeartbeat(ctx, token)
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone || temporal.IsCanceledError(err) {
			withdraw(errWithdrawn)
		}
	}
}

// Services gives agents the run's shared journal, and a budget that all workers draw on.
func (e *errand) Services() replay.Services {
	ledger := func(change func(*replay.Spent)) error { return sharedfs.Update(e.sitting, "spent", change) }
	return replay.Services{Memory: e.journal, Ledger: ledger}
}

// Admit has nothing to do, as the workflow has numbered the task.
func (*errand) Admit(*engine.Task) {}

// Do tells the client of the entry of each task, a delegate's too, so that its store has their results.
func (e *errand) Do(ctx context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	defer e.notes.write(note{Entry: journal.Key(job.Task)})
	twin := fmt.Sprint(e.Twin, strings.TrimPrefix(job.Path, e.Task.Path), "-", job.Attempt-e.Task.Attempt)
	return e.journal.Do(ctx, job, twin, do)
}
