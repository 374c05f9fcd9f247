package temporal

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
	"skillrun/internal/run/remote"
)

// An asking is a question that the client has put to its person.
type asking struct {
	task     int
	grant    bool
	withdraw func()
	refusal  error // why there is no answer
}

// A taskQuestion comes up a second time only when a writer is cut off once more.
type taskQuestion struct {
	task int
	path string
}

// putQuestions asks what the tasks wait for, and withdraws what they no longer do.
// It waits until the history is read, which may hold the answer.
func (f *follower) putQuestions() {
	for q, a := range f.asking {
		if t := f.course.open[a.task]; t == nil || !a.grant && t.question != q {
			a.withdraw()
			delete(f.asking, q)
		}
	}
	if f.event < f.backlog {
		return
	}
	for _, t := range f.course.inOrder() {
		if t.question != nil && f.asking[t.question] == nil {
			f.askForAnswer(t.number, t.question)
		}
	}
}

// askForAnswer uses an --answer only once for a task, or a writer that kills its workers would be repeated for ever.
func (f *follower) askForAnswer(task int, q *question) {
	key := taskQuestion{task, q.Path}
	if _, given := f.Answers[q.Path]; given && f.asked[key] {
		f.asking[q] = &asking{task: task, withdraw: func() {}, refusal: fmt.Errorf("%w for a new answer: %s", engine.ErrPaused, q.Text)}
		return
	}
	f.asked[key] = true
	f.put(q, q.Path, &asking{task: task}, func(text string) error { return f.signal(q.Path, text) })
}

func (f *follower) put(q *question, path string, a *asking, deliver func(text string) error) {
	ctx, withdraw := context.WithCancel(f.ctx)
	a.withdraw, f.asking[q] = withdraw, a
	go func() {
		value, err := f.Ask(ctx, path, &q.Question)
		f.post(func() error {
			a.refusal = err
			switch {
			case err == nil:
				return deliver(shape.Text(value))
			case a.grant:
				return deliver("no")
			}
			return nil
		})
	}()
}

func (f *follower) askForGrant(task int, q *question) {
	var reply string
	if settled, _ := f.files.sitting.Read(q.Path, &reply); !settled && f.Order.Attended {
		f.put(q, "", &asking{task: task, grant: true}, func(text string) error { return f.files.sitting.Write(q.Path, text) })
	}
}

func (f *follower) signal(path, text string) error {
	err := f.SignalWorkflow(f.ctx, f.Order.Run, "", answerSignal, answer{path, text})
	if _, ended := errors.AsType[*serviceerror.NotFound](err); ended {
		return nil
	}
	return f.explain(err)
}

// pauseIfStuck ends the client's course as paused, when all that is left of the run waits for answers
// that the client does not have. The workflow goes on waiting.
func (f *follower) pauseIfStuck() error {
	open := f.course.inOrder()
	for _, t := range open {
		if a := f.asking[t.question]; a == nil || !errors.Is(a.refusal, engine.ErrPaused) {
			return nil
		}
	}
	if len(open) == 0 {
		return nil
	}
	described, err := f.describe(f.ctx, f.Order.Run)
	if err != nil {
		return err
	}
	info := described.GetWorkflowExecutionInfo()
	if described.GetPendingWorkflowTask() != nil || info.GetExecution().GetRunId() != f.execution || info.GetHistoryLength() > f.event {
		return nil // an answer may be on its way
	}
	for _, t := range open {
		f.course.complete(t, nil, f.asking[t.question].refusal)
	}
	f.course.advance()
	result, _ := f.course.Result()
	f.outcome = &remote.Outcome{Result: result}
	return nil
}
