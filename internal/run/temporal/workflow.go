package temporal

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"skillrun/engine"
	"skillrun/internal/text/term"
)

const (
	// historyEvents is a fifth of what a server allows, so that another worker replays it quickly.
	historyEvents = 10_000
	// mostActivities is half of what a server lets one workflow have pending.
	mostActivities = 1000

	// attempts bounds the workers that may die under one task. A task's own failure is an outcome, which Temporal never sees.
	attempts         = 5
	heartbeatTimeout = 10 * time.Second
	longestTask      = 7 * 24 * time.Hour

	// The scheduler may think for longestMove at a time. That is less than one expression may take, as a step
	// that failed by the clock might pass in a replay. The server waits longer, and the SDK's deadlock detector longer still.
	longestMove         = 8 * time.Second
	workflowTaskTimeout = 20 * time.Second
	longestWorkflowTask = 2 * time.Minute

	longestMessage = 2000
	refusedType    = "Refused"
)

var errOverdue = fmt.Errorf("the skill's expressions took more than %s at a stretch, which is the limit on Temporal; move the work to a `run` step", longestMove)

// A flow is a workflow under way. It reads the shared folder, but only by hash, so a replay reads the same.
type flow struct {
	*course
	start start
	run   *hosted

	ctx        workflow.Context // outlives a request to cancel
	activities workflow.Context
	abort      func()
	out        map[int]bool // the tasks that are activities now
	inbox      []turn
	played     []turn
	deadline   time.Time // of the present move; zero in a replay
	overdue    error
}

// conduct is the workflow.
func (w *worker) conduct(ctx workflow.Context, s start) (engine.Status, error) {
	run, err := w.open(s)
	if err == nil {
		defer w.release(run)
	}
	if len(s.Earlier) == 0 {
		// Only the first worker may refuse, or a replay on another would take a different course.
		var refusal string
		must(workflow.SideEffect(ctx, func(workflow.Context) any { return message(err) }).Get(&refusal))
		if refusal != "" {
			return "", temporal.NewNonRetryableApplicationError(refusal, refusedType, nil)
		}
	}
	must(err)

	f := &flow{start: s, run: run, out: map[int]bool{}}
	f.ctx, _ = workflow.NewDisconnectedContext(ctx)
	f.activities, f.abort = workflow.WithCancel(f.ctx)
	f.course, err = newCourse(run.Plan, run.Options, run.values, f.checkTime)
	must(err)
	must(earlierTurns(run.values, s, func(t turn) error { _, err := f.play(t); return err }))
	must(workflow.SetQueryHandler(ctx, questionsQuery, f.questions))
	f.listen(ctx)
	return f.loop()
}

// must fails the workflow's present task, which the server then offers again. The run loses nothing, and waits for the cure.
func must(err error) {
	if err != nil {
		panic(message(err))
	}
}

func message(err error) string {
	if err == nil {
		return ""
	}
	return term.Shorten(err.Error(), longestMessage)
}

func (f *flow) listen(ctx workflow.Context) {
	f.inbox = []turn{{}}
	workflow.Go(f.ctx, func(own workflow.Context) {
		ctx.Done().Receive(own, nil)
		f.inbox = append(f.inbox, turn{Cancel: true})
	})
	workflow.Go(f.ctx, func(own workflow.Context) {
		for {
			var a answer
			workflow.GetSignalChannel(own, answerSignal).Receive(own, &a)
			f.inbox = append(f.inbox, turn{Answer: &a})
		}
	})
}

func (f *flow) loop() (engine.Status, error) {
	for {
		must(workflow.Await(f.ctx, func() bool { return len(f.inbox) > 0 }))
		f.takeTurns()
		if f.overdue != nil {
			return "", temporal.NewNonRetryableApplicationError(f.overdue.Error(), "Overdue", nil)
		}
		switch result, ended := f.Result(); {
		case !ended:
		case result.Status == engine.Interrupted:
			return "", temporal.NewCanceledError()
		case result.Status == engine.Failed:
			return "", temporal.NewNonRetryableApplicationError("a step failed; `skillrun-temporal show` tells why", "Failed", nil)
		default:
			return result.Status, nil
		}
		// An activity cannot be handed on, so a full history first waits for those that it has.
		full := workflow.GetInfo(f.ctx).GetCurrentHistoryLength() >= f.run.historyEvents && f.Halted() == nil
		if !full {
			f.dispatch()
		} else if len(f.out) == 0 {
			return "", f.continueAsNew()
		}
	}
}

// takeTurns plays what has come in, and records it for the client.
func (f *flow) takeTurns() {
	turns := f.inbox
	f.inbox, f.deadline = nil, time.Time{}
	if !workflow.IsReplaying(f.ctx) {
		f.deadline = time.Now().Add(longestMove) // past it the workflow fails, and is never replayed
	}
	for i := range turns {
		turns[i].At = workflow.Now(f.ctx).UTC()
		delete(f.out, turns[i].Task)
		kept, err := f.play(turns[i])
		must(err)
		f.played = append(f.played, kept)
		if f.overdue != nil {
			return
		}
	}
	workflow.SideEffect(f.ctx, func(workflow.Context) any { return turns })
}

func (f *flow) checkTime() error {
	if !f.deadline.IsZero() && time.Now().After(f.deadline) {
		f.overdue = errOverdue
	}
	return f.overdue
}

// dispatch makes activities of the open tasks. Prompts that would only wait for a request slot
// wait here instead, where they hold no worker and keep their order.
func (f *flow) dispatch() {
	halted := f.Halted() != nil
	pausing := errors.Is(f.Halted(), engine.ErrPaused) && f.cancelled == nil // the scheduler keeps only its first reason
	if halted && !pausing {
		f.abort()
	}
	open, prompts := f.inOrder(), 0
	for _, t := range open {
		if f.out[t.number] && t.Prompt != nil {
			prompts++
		}
	}
	for _, t := range open {
		switch {
		case f.out[t.number]: // it is under way
		case halted && (!pausing || t.Prompt != nil || t.question != nil):
			f.inbox = append(f.inbox, turn{Task: t.number}) // it is never done
		case t.question != nil, len(f.out) >= mostActivities: // it waits
		case t.Prompt == nil:
			f.execute(t)
		case prompts < f.run.Options.Concurrency:
			prompts++
			f.execute(t)
		}
	}
}

func (f *flow) execute(t *task) {
	hash, err := f.run.values.Put(pack(t))
	must(err)
	f.out[t.number] = true
	options := workflow.ActivityOptions{
		Summary: term.Shorten(t.Path, 100), WaitForCancellation: true,
		StartToCloseTimeout: longestTask, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: attempts, BackoffCoefficient: 1},
	}
	input := assignment{start: start{Run: f.start.Run, Sitting: f.start.Sitting}, Task: t.number, Parcel: hash, Answers: t.answers}
	future := workflow.ExecuteActivity(workflow.WithActivityOptions(f.activities, options), activityName, input)
	workflow.Go(f.ctx, func(ctx workflow.Context) {
		ended := turn{Task: t.number}
		if err := future.Get(ctx, &ended.Outcome); err != nil && !temporal.IsCanceledError(err) {
			ended.Lost = message(fmt.Errorf("no worker finished the task in %d tries: %w", attempts, cause(err)))
		}
		f.inbox = append(f.inbox, ended)
	})
}

// cause takes Temporal's wrapping off an error.
func cause(err error) error {
	if temporal.IsTimeoutError(err) {
		return errors.New("the last one stopped answering")
	} else if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return errors.New(failure.Message())
	}
	return err
}

func (f *flow) continueAsNew() error {
	hash, err := f.run.values.Put(f.played)
	must(err)
	next := f.start
	next.Earlier = append(slices.Clip(next.Earlier), hash)
	rebuilding := time.Duration(len(next.Earlier)) * time.Second
	ctx := workflow.WithWorkflowTaskTimeout(f.ctx, min(workflowTaskTimeout+rebuilding, longestWorkflowTask))
	return workflow.NewContinueAsNewError(ctx, workflowName, next)
}

// questions answers the query with the text of each open question, by its path.
func (f *flow) questions() (map[string]string, error) {
	texts := map[string]string{}
	for _, t := range f.open {
		if t.question != nil {
			texts[t.question.Path] = term.Shorten(t.question.Text, longestMessage)
		}
	}
	return texts, nil
}
