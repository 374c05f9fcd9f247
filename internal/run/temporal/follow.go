package temporal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	"skillrun/engine"
	"skillrun/internal/run/remote"
	"skillrun/internal/run/store"
)

// A follower plays a workflow's turns on a scheduler of its own, and reads its tasks' notes between them.
type follower struct {
	*connection
	remote.Handover
	ctx   context.Context // outlives a signal, which only cancels the workflow
	fresh bool            // this client started the workflow, and no worker has taken it yet

	files  files
	course *course       // nil until the history has begun
	read   map[int]int64 // how far, in the notes of each open task
	warned map[string]bool
	leave  func() // the terminal

	execution string // the one whose history is being read
	event     int64  // the latest of its events
	backlog   int64  // its events when the client came
	heard     time.Time

	asking  map[*question]*asking
	asked   map[taskQuestion]bool
	posted  chan func() error
	outcome *remote.Outcome
	closed  bool // the workflow is
}

// follow returns when the workflow has ended, or does nothing but wait for answers that the client does not have.
func (c *connection) follow(ctx context.Context, h remote.Handover, fresh bool) (remote.Outcome, error) {
	own, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	described, err := c.describe(own, h.Order.Run)
	if err != nil {
		return remote.Outcome{}, err
	}
	info := described.GetWorkflowExecutionInfo()
	f := &follower{
		connection: c, Handover: h, ctx: own, fresh: fresh, read: map[int]int64{}, warned: map[string]bool{}, leave: func() {},
		execution: info.GetExecution().GetRunId(), backlog: info.GetHistoryLength(), heard: time.Now(),
		asking: map[*question]*asking{}, asked: map[taskQuestion]bool{}, posted: make(chan func() error),
	}
	defer func() { f.leave() }()
	if h.Detach && info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		for _, path := range slices.Sorted(maps.Keys(h.Answers)) {
			if err := f.signal(path, h.Answers[path]); err != nil {
				return remote.Outcome{}, err
			}
		}
	}
	go f.readHistory(f.execution)
	defer context.AfterFunc(ctx, func() {
		if err := c.Cancel(own, h.Order.Run); err != nil {
			f.post(func() error { return fmt.Errorf("the run could not be cancelled: %w", err) })
		}
	})()

	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for err == nil && f.outcome == nil {
		select {
		case do := <-f.posted:
			err = do()
		case <-poll.C:
			err = f.poll()
		}
	}
	if f.closed {
		_ = c.mark(h.Stored, true) // the store tells of a failure at the end
	}
	if err != nil {
		return remote.Outcome{}, err
	}
	return *f.outcome, nil
}

// post has the follower's own goroutine do something.
func (f *follower) post(do func() error) {
	select {
	case f.posted <- do:
	case <-f.ctx.Done():
	}
}

func (f *follower) readHistory(execution string) {
	for execution != "" {
		events := f.GetWorkflowHistory(f.ctx, f.Order.Run, execution, true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		for execution = ""; events.HasNext(); {
			e, err := events.Next()
			if err != nil {
				f.post(func() error { return f.explain(err) })
				return
			}
			f.post(func() error { return f.take(e) })
			execution = e.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
		}
	}
}

func (f *follower) take(e *history.HistoryEvent) error {
	f.event, f.heard = e.GetEventId(), time.Now()
	decode := converter.GetDefaultDataConverter().FromPayloads
	switch e.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		var s start
		if err := decode(e.GetWorkflowExecutionStartedEventAttributes().GetInput(), &s); err != nil || f.course != nil {
			return err
		}
		return f.open(s)
	case enums.EVENT_TYPE_MARKER_RECORDED:
		var turns []turn
		if decode(e.GetMarkerRecordedEventAttributes().GetDetails()["data"], &turns) != nil {
			return nil // the first worker's word on the run, which the workflow's end repeats if it is no
		}
		return f.takeTurns(turns)
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW:
		f.execution, f.event, f.backlog = e.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId(), 0, 0
	case enums.EVENT_TYPE_WORKFLOW_TASK_FAILED:
		failed := e.GetWorkflowTaskFailedEventAttributes()
		overtaken := failed.GetCause() == enums.WORKFLOW_TASK_FAILED_CAUSE_UNHANDLED_COMMAND // by a signal, and simply done again
		if failed.GetFailure() != nil && !overtaken && f.event >= f.backlog-1 {
			f.warn("the run waits until this is mended: " + failed.GetFailure().GetMessage())
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED:
		f.closed = true
		failure := e.GetWorkflowExecutionFailedEventAttributes().GetFailure()
		if failure.GetApplicationFailureInfo().GetType() == refusedType {
			return remote.Refusal{Reason: failure.GetMessage()}
		}
		f.outcome = &remote.Outcome{Result: engine.Result{Status: engine.Failed, Err: &engine.StepError{Err: errors.New(failure.GetMessage())}}}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED:
		return f.terminated(e.GetEventTime().AsTime())
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_COMPLETED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED:
		return errors.New("the workflow has ended, but its history does not end the skill as it is here; do all machines have the same version?")
	}
	return nil
}

func (f *follower) open(s start) error {
	f.files = filesOf(f.shared, s)
	var order sitting
	err := f.files.values.Get(s.Sitting, &order)
	if err != nil {
		return err
	}
	if f.Order.Attended {
		unlock, err := f.files.sitting.Lock(f.ctx, attendedLock)
		if err != nil {
			return err
		}
		f.leave = unlock
	}
	options := f.Options
	options.Scratch, options.Observe = order.Scratch, f.observe
	if f.course, err = newCourse(f.Plan, options, f.files.values, func() error { return nil }); err != nil {
		return err
	}
	return earlierTurns(f.files.values, s, f.play)
}

func (f *follower) takeTurns(turns []turn) error {
	f.fresh = false
	if f.Detach {
		f.outcome = &remote.Outcome{Detached: true}
		return nil
	}
	for _, t := range turns {
		if err := f.play(t); err != nil {
			return err
		}
	}
	if result, ended := f.course.Result(); ended {
		f.outcome, f.closed = &remote.Outcome{Result: result}, true
	}
	f.putQuestions()
	return nil
}

// terminated ends the course as a cancelled workflow would have.
func (f *follower) terminated(at time.Time) error {
	f.closed, f.Detach = true, false
	if err := f.play(turn{At: at, Cancel: true}); err != nil {
		return err
	}
	var turns []turn
	for _, t := range f.course.inOrder() {
		turns = append(turns, turn{At: at, Task: t.number})
	}
	return f.takeTurns(turns)
}

// play takes a turn, after all that its task had to say.
func (f *follower) play(t turn) error {
	if t.Task != 0 {
		if err := f.readNotes(t.Task); err != nil {
			return err
		}
	}
	_, err := f.course.play(t)
	if f.course.open[t.Task] == nil {
		delete(f.read, t.Task)
	}
	return err
}

func (f *follower) poll() error {
	if f.course != nil && f.event >= f.backlog {
		for _, t := range f.course.inOrder() {
			if err := f.readNotes(t.number); err != nil {
				return err
			}
		}
		f.putQuestions()
		if err := f.pauseIfStuck(); err != nil {
			return err
		}
	}
	if f.outcome != nil || time.Since(f.heard) < patience {
		return nil
	}
	f.heard = time.Now()
	return f.checkWorkers()
}

func (f *follower) readNotes(task int) error {
	notes, next, err := readNotes(f.files.sitting, task, f.read[task])
	f.read[task] = next
	for _, n := range notes {
		switch {
		case n.Event != nil:
			n.Event.Value = n.Value.Value
			if n.Event.Kind != engine.Warned || f.isNews(n.Event.Message) { // every worker gives the same warnings
				f.observe(*n.Event)
			}
		case n.Entry != "":
			var entry store.Entry
			if found, _ := f.files.entries.Read(n.Entry, &entry); found { // the workers have the one that counts
				f.Stored.Note(entry)
			}
		case n.Grant != nil:
			f.askForGrant(task, n.Grant)
		}
	}
	return err
}

func (f *follower) observe(e engine.Event) {
	f.Keep(e)
	f.Options.Observe(e)
}

func (f *follower) warn(message string) {
	if f.isNews(message) {
		f.Warn(message)
	}
}

// isNews is true the first time that it is given a warning.
func (f *follower) isNews(warning string) bool {
	known := f.warned[warning]
	f.warned[warning] = true
	return !known
}
