package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"skillrun/engine"
	"skillrun/internal/folder"
	"skillrun/internal/journal"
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

// An errand is a task on this worker, and the engine.Journal of it and its delegates. It is in the context of all that the task does.
type errand struct {
	parcel
	journal *journal.Shared
	notes   *notebook
	sitting folder.Folder
	answers map[string]string
}

type errandKey struct{}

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
	e := &errand{parcel: p, journal: run.journal, sitting: run.sitting, answers: a.Answers}
	if e.notes, err = openNotebook(run.sitting, a.Task); err != nil {
		return "", err
	}
	takenOver := activity.GetInfo(ctx).Attempt > 1
	if takenOver {
		e.answers = nil // a yes to repeating a writer was for one more try
		e.notes.observe(engine.Event{Time: time.Now(), Kind: engine.Warned, Path: task.Path, Message: "a worker dropped " + task.Path + ", and another takes it over"})
	}
	for i, timeout := range task.Timeouts {
		timeout.Share(clock(run.sitting, p.Clocks[i], takenOver))
	}

	value, err := run.host.Do(context.WithValue(ctx, errandKey{}, e), task, e, e.notes.observe)
	if lost := e.notes.close(); lost != nil {
		return "", lost
	} else if err != nil && ctx.Err() != nil {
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

// Admit has nothing to do, as the workflow has numbered the task.
func (*errand) Admit(*engine.Task) {}

// Do tells the client of the entry of each task, a delegate's too, so that its store has their results.
func (e *errand) Do(ctx context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	defer e.notes.write(note{Entry: journal.Key(job.Task)})
	twin := fmt.Sprint(e.Twin, strings.TrimPrefix(job.Path, e.Task.Path), "-", job.Attempt-e.Task.Attempt)
	return e.journal.Do(ctx, job, twin, do)
}

// ask answers a task's question, or else ends the task, which is done again once the answer has come.
func ask(ctx context.Context, path string, q *engine.Question) (any, error) {
	e := ctx.Value(errandKey{}).(*errand)
	if path == "" {
		return e.askForGrant(ctx, q)
	} else if text, given := e.answers[path]; given {
		return q.Output.Parse(text)
	}
	return nil, unanswered{question{path, *q}}
}

// attendedLock is held by a client that has a person at its terminal.
const attendedLock = "attended"

// askForGrant waits in mid-task, and so only for as long as somebody is there.
func (e *errand) askForGrant(ctx context.Context, q *engine.Question) (any, error) {
	name := "grant-" + rand.Text()
	e.notes.write(note{Grant: &question{name, *q}})
	for ctx.Err() == nil && e.sitting.Locked(attendedLock) {
		var reply string
		if found, err := e.sitting.Read(name, &reply); found || err != nil {
			return reply, err
		}
		time.Sleep(pollEvery)
	}
	_ = e.sitting.Write(name, "no") // or a later client asks in vain
	return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("%w, as nobody is there to grant it", engine.ErrPaused))
}

// A watch is the time that the workers have spent under one timeout.
type watch struct {
	Working int
	Since   time.Time
	Spent   time.Duration
}

// clock keeps a timeout's watch in the shared folder. It starts afresh when a task is taken over,
// as it does on a resume, since the dead worker never stopped it.
func clock(dir folder.Folder, number int, afresh bool) func(change int) time.Duration {
	name := "clock-" + strconv.Itoa(number)
	if afresh {
		os.Remove(dir.Path(name))
	}
	return func(change int) (spent time.Duration) {
		_ = folder.Update(dir, name, func(w *watch) { // without the folder the task's outcome is lost too, which is told
			now := time.Now()
			if w.Working > 0 {
				w.Spent += now.Sub(w.Since)
			}
			w.Working, w.Since, spent = max(w.Working+change, 0), now, w.Spent
		})
		return spent
	}
}
