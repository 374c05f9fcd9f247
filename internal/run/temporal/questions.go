package temporal

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
)

// A pendingQuestion is a question that the client has asked the person.
type pendingQuestion struct {
	task     int
	grant    bool
	withdraw func()
	err      error // why there is no answer
}

// A taskQuestion identifies a question. It comes up a second time only when a writer is cut off once more.
type taskQuestion struct {
	task int
	path string
}

// syncQuestions asks what the tasks wait for, and withdraws what they no longer wait for.
// It waits until the history is read, which may hold the answer.
func (f *follower) syncQuestions() {
	for q, p := range f.pending {
		if t := f.state.open[p.task]; t == nil || !p.grant && t.question != q {
			p.withdraw()
			delete(f.pending, q)
		}
	}
	if f.lastEvent < f.backlog {
		return
	}
	for _, t := range f.state.inOrder() {
		if t.question != nil && f.pending[t.question] == nil {
			f.askForAnswer(t.number, t.question)
		}
	}
}

// askForAnswer uses an --answer only once for a task, or a writer that kills its workers would be repeated for ever.
func (f *follower) askForAnswer(task int, q *question) {
	key := taskQuestion{task, q.Path}
	if _, given := f.Answers[q.Path]; given && f.asked[key] {
		f.pending[q] = &pendingQuestion{task: task, withdraw: func() {}, err: fmt.Errorf("%w for a new answer: %s", engine.ErrPaused, q.Text)}
		return
	}
	f.asked[key] = true
	f.askPerson(q, q.Path, &pendingQuestion{task: task}, func(text string) error { return f.signal(q.Path, text) })
}

func (f *follower) askPerson(q *question, path string, p *pendingQuestion, deliver func(text string) error) {
	ctx, withdraw := context.WithCancel(f.ctx)
	p.withdraw, f.pending[q] = withdraw, p
	go func() {
		value, err := f.Ask(ctx, path, &q.Question)
		f.post(func() error {
			p.err = err
			switch {
			case err == nil:
				return deliver(shape.Text(value))
			case p.grant:
				return deliver("no")
			}
			return nil
		})
	}()
}

func (f *follower) askForGrant(task int, q *question) {
	var reply string
	if settled, _ := f.folders.session.Read(q.Path, &reply); !settled && f.Spec.Attended {
		f.askPerson(q, "", &pendingQuestion{task: task, grant: true}, func(text string) error { return f.folders.session.Write(q.Path, text) })
	}
}

func (f *follower) signal(path, text string) error {
	err := f.SignalWorkflow(f.ctx, f.Spec.Run, "", answerSignal, answer{path, text})
	if _, ended := errors.AsType[*serviceerror.NotFound](err); ended {
		return nil
	}
	return f.explain(err)
}

// pauseIfStuck ends the client's copy of the run as paused, when all that is left of the run waits for answers
// that the client does not have. The workflow goes on waiting.
func (f *follower) pauseIfStuck() error {
	open := f.state.inOrder()
	for _, t := range open {
		if p := f.pending[t.question]; p == nil || !errors.Is(p.err, engine.ErrPaused) {
			return nil
		}
	}
	if len(open) == 0 {
		return nil
	}
	described, err := f.describe(f.ctx, f.Spec.Run)
	if err != nil {
		return err
	}
	info := described.GetWorkflowExecutionInfo()
	if described.GetPendingWorkflowTask() != nil || info.GetExecution().GetRunId() != f.execution || info.GetHistoryLength() > f.lastEvent {
		return nil // an answer may be on its way
	}
	for _, t := range open {
		f.state.complete(t, nil, f.pending[t.question].err)
	}
	f.state.advance()
	result, _ := f.state.Result()
	f.outcome = &result
	return nil
}
