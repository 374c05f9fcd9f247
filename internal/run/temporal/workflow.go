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
	// maxHistoryEvents is a fifth of what a server allows, so that another worker replays it quickly.
	maxHistoryEvents = 10_000
	// maxActivities is half of what a server lets one workflow have pending.
	maxActivities = 1000

	// maxAttempts bounds the workers that may die under one task. A task's own failure is an outcome, which Temporal never sees.
	maxAttempts      = 5
	heartbeatTimeout = 10 * time.Second
	maxTaskTime      = 7 * 24 * time.Hour

	// The scheduler may compute for maxSchedulingTime at a time. That is less than one expression may take, as a step
	// that failed by the clock might pass in a replay. The server waits longer, and the SDK's deadlock detector longer still.
	maxSchedulingTime   = 8 * time.Second
	workflowTaskTimeout = 20 * time.Second
	maxWorkflowTaskTime = 2 * time.Minute

	maxMessage  = 2000
	refusedType = "Refused"
)

var errOverdue = fmt.Errorf("the skill's expressions took more than %s at a stretch, which is the limit on Temporal; move the work to a `run` step", maxSchedulingTime)

// A workflowRun is a workflow under way. It reads the shared folder, but only by hash, so a replay reads the same.
type workflowRun struct {
	*runState
	input workflowInput
	run   *openRun

	ctx        workflow.Context // outlives a request to cancel
	activities workflow.Context
	abort      func()
	running    map[int]bool // the tasks that are activities now
	inbox      []input
	applied    []input
	deadline   time.Time // of the present workflow task; zero in a replay
	overdue    error
}

func (w *worker) runWorkflow(ctx workflow.Context, s workflowInput) (engine.Status, error) {
	run, err := w.open(s)
	if err == nil {
		defer w.release(run)
	}
	if len(s.Earlier) == 0 {
		// Only the first worker may refuse, or a replay on another would decide differently.
		var refusal string
		must(workflow.SideEffect(ctx, func(workflow.Context) any { return errorText(err) }).Get(&refusal))
		if refusal != "" {
			return "", temporal.NewNonRetryableApplicationError(refusal, refusedType, nil)
		}
	}
	must(err)

	f := &workflowRun{input: s, run: run, running: map[int]bool{}}
	f.ctx, _ = workflow.NewDisconnectedContext(ctx)
	f.activities, f.abort = workflow.WithCancel(f.ctx)
	f.runState, err = newRunState(run.Plan, run.Options, run.values, f.checkTime)
	must(err)
	must(replayEarlier(run.values, s, f.apply))
	must(workflow.SetQueryHandler(ctx, questionsQuery, f.questions))
	f.listen(ctx)
	return f.loop()
}

// must fails the workflow's present task, which the server then offers again. The run loses nothing, and waits for the cure.
func must(err error) {
	if err != nil {
		panic(errorText(err))
	}
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return term.Shorten(err.Error(), maxMessage)
}

func (w *workflowRun) listen(ctx workflow.Context) {
	w.inbox = []input{{}}
	workflow.Go(w.ctx, func(own workflow.Context) {
		ctx.Done().Receive(own, nil)
		w.inbox = append(w.inbox, input{Cancel: true})
	})
	workflow.Go(w.ctx, func(own workflow.Context) {
		for {
			var a answer
			workflow.GetSignalChannel(own, answerSignal).Receive(own, &a)
			w.inbox = append(w.inbox, input{Answer: &a})
		}
	})
}

func (w *workflowRun) loop() (engine.Status, error) {
	for {
		must(workflow.Await(w.ctx, func() bool { return len(w.inbox) > 0 }))
		w.applyInbox()
		if w.overdue != nil {
			return "", temporal.NewNonRetryableApplicationError(w.overdue.Error(), "Overdue", nil)
		}
		switch result, ended := w.Result(); {
		case !ended:
		case result.Status == engine.Interrupted:
			return "", temporal.NewCanceledError()
		case result.Status == engine.Failed:
			return "", temporal.NewNonRetryableApplicationError("a step failed; `skillrun-temporal show` tells why", "Failed", nil)
		default:
			return result.Status, nil
		}
		// An activity cannot move to the next workflow, so a full history first waits for those under way.
		full := workflow.GetInfo(w.ctx).GetCurrentHistoryLength() >= w.run.historyEvents && w.Halted() == nil
		if !full {
			w.dispatch()
		} else if len(w.running) == 0 {
			return "", w.continueAsNew()
		}
	}
}

// applyInbox applies what has come in, and records it for the client.
func (w *workflowRun) applyInbox() {
	inputs := w.inbox
	w.inbox, w.deadline = nil, time.Time{}
	if !workflow.IsReplaying(w.ctx) {
		w.deadline = time.Now().Add(maxSchedulingTime) // past it the workflow fails, and is never replayed
	}
	for i := range inputs {
		inputs[i].At = workflow.Now(w.ctx).UTC()
		delete(w.running, inputs[i].Task)
		kept := inputs[i] // a copy, as the history must not get the outcome itself
		must(w.apply(&kept))
		w.applied = append(w.applied, kept)
		if w.overdue != nil {
			return
		}
	}
	workflow.SideEffect(w.ctx, func(workflow.Context) any { return inputs })
}

func (w *workflowRun) checkTime() error {
	if !w.deadline.IsZero() && time.Now().After(w.deadline) {
		w.overdue = errOverdue
	}
	return w.overdue
}

// dispatch makes activities of the open tasks. Prompts that would only wait for a request slot
// wait here instead, where they hold no worker and keep their order.
func (w *workflowRun) dispatch() {
	halted := w.Halted() != nil
	pausing := errors.Is(w.Halted(), engine.ErrPaused) && w.cancelled == nil // the scheduler keeps only its first reason
	if halted && !pausing {
		w.abort()
	}
	open, prompts := w.inOrder(), 0
	for _, t := range open {
		if w.running[t.number] && t.Prompt != nil {
			prompts++
		}
	}
	for _, t := range open {
		switch {
		case w.running[t.number]: // it is under way
		case halted && (!pausing || t.Prompt != nil || t.question != nil):
			w.inbox = append(w.inbox, input{Task: t.number}) // it is never done
		case t.question != nil, len(w.running) >= maxActivities: // it waits
		case t.Prompt == nil:
			w.execute(t)
		case prompts < w.run.Options.Concurrency:
			prompts++
			w.execute(t)
		}
	}
}

func (w *workflowRun) execute(t *openTask) {
	hash, err := w.run.values.Put(newTaskPayload(t))
	must(err)
	w.running[t.number] = true
	options := workflow.ActivityOptions{
		Summary: term.Shorten(t.Path, 100), WaitForCancellation: true,
		StartToCloseTimeout: maxTaskTime, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: maxAttempts, BackoffCoefficient: 1},
	}
	args := activityInput{workflowInput: workflowInput{Run: w.input.Run, Session: w.input.Session}, Task: t.number, Payload: hash, Answers: t.answers}
	future := workflow.ExecuteActivity(workflow.WithActivityOptions(w.activities, options), activityName, args)
	workflow.Go(w.ctx, func(ctx workflow.Context) {
		ended := input{Task: t.number}
		if err := future.Get(ctx, &ended.Outcome); err != nil && !temporal.IsCanceledError(err) {
			ended.Lost = errorText(fmt.Errorf("no worker finished the task in %d tries: %w", maxAttempts, cause(err)))
		}
		w.inbox = append(w.inbox, ended)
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

func (w *workflowRun) continueAsNew() error {
	hash, err := w.run.values.Put(w.applied)
	must(err)
	next := w.input
	next.Earlier = append(slices.Clip(next.Earlier), hash)
	rebuilding := time.Duration(len(next.Earlier)) * time.Second
	ctx := workflow.WithWorkflowTaskTimeout(w.ctx, min(workflowTaskTimeout+rebuilding, maxWorkflowTaskTime))
	return workflow.NewContinueAsNewError(ctx, workflowName, next)
}

// questions answers the query with the text of each open question, by its path.
func (w *workflowRun) questions() (map[string]string, error) {
	texts := map[string]string{}
	for _, t := range w.open {
		if t.question != nil {
			texts[t.question.Path] = term.Shorten(t.question.Text, maxMessage)
		}
	}
	return texts, nil
}
