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
	e := errandOf(ctx)
	if path == "" {
		return e.askForGrant(ctx, q)
	}
	if text, given := e.answers[path]; given {
		return q.Output.Parse(text)
	}
	return nil, unanswered{question{path, *q}}
}

// askToRepeat is ask for a writer that was cut off. A yes is good for one more try,
// which a worker that dropped the task may have had.
func askToRepeat(ctx context.Context, path string, q *engine.Question) (any, error) {
	if errandOf(ctx).takenOver {
		return nil, unanswered{question{path, *q}}
	}
	return ask(ctx, path, q)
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
