package agents

import (
	"context"

	"skillrun/internal/harness/model"
)

// A backend has a model work on a session's task. Ours is [conversation]. Another could start a program
// that has its own loop, and serve it the session's tools.
//
// A backend only moves messages. Every rule is the session's, which it calls from one goroutine at a time:
//
//   - Before a model call: takeMessages, reportWrites, offeredTools, recordRequest and newSlot.
//   - After it: straighten for its calls, recordReply, and callTools for the tools that the reply asks for.
//   - Then submit if the reply is an answer, and otherwise endTurn. What they return goes to the model.
type backend interface {
	// run returns nil once the session has accepted an answer. It passes on any error that the session gives it.
	run(ctx context.Context, s *session, opening []model.Message) error
}

// An unusableError says that the model was reached, but gave no usable answer.
// The replies that led to it are never served again.
type unusableError struct{ error }

func (e unusableError) Unwrap() error { return e.error }
