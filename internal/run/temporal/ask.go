package temporal

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"skillrun/engine"
)

// ask answers a task's question, or else ends the task, which is done again once the answer has come.
func ask(ctx context.Context, path string, q *engine.Question) (any, error) {
	t := activityTaskOf(ctx)
	if path == "" {
		return t.askForGrant(ctx, q)
	}
	if text, given := t.answers[path]; given {
		return q.Output.Parse(text)
	}
	return nil, unansweredError{question{path, *q}}
}

// askToRepeat is ask for a writer that was cut off. A yes allows one more try, and a worker that
// dropped the task may have used it up.
func askToRepeat(ctx context.Context, path string, q *engine.Question) (any, error) {
	if activityTaskOf(ctx).takenOver {
		return nil, unansweredError{question{path, *q}}
	}
	return ask(ctx, path, q)
}

// attendedLock is held by a client that has a person at its terminal.
const attendedLock = "attended"

// askForGrant waits for the answer in the middle of a task, but only while a person is at the terminal.
func (t *activityTask) askForGrant(ctx context.Context, q *engine.Question) (any, error) {
	name := "grant-" + rand.Text()
	t.log.write(logEntry{Grant: &question{name, *q}})
	for ctx.Err() == nil && t.run.session.Locked(attendedLock) {
		var reply string
		if found, err := t.run.session.Read(name, &reply); found || err != nil {
			return reply, err
		}
		time.Sleep(pollInterval)
	}
	_ = t.run.session.Write(name, "no") // otherwise a later client would ask a question that nobody waits for
	return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("%w, as nobody is there to grant it", engine.ErrPaused))
}
