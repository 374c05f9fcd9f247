package harness

import (
	"context"
	"encoding/json"

	"skillrun/engine"
)

// A Memory keeps what agents must not pay for, or do, twice. It is safe for concurrent use.
type Memory interface {
	// Reply returns the reply to a call, which ask gets from the model unless it is remembered.
	Reply(job *engine.Job, call Call, ask func() (json.RawMessage, error)) (reply json.RawMessage, remembered bool, err error)
	// Spoil says that the job's replies led to no usable answer, and must never be served.
	Spoil(job *engine.Job)
	// Act returns the outcome of an act of a job, which do brings about unless it is remembered.
	// An error of do is not remembered.
	Act(ctx context.Context, job *engine.Job, act Act, do func() (string, error)) (string, error)
}

// A Call is a request to a model.
type Call struct {
	Server  string // its address, which may hold credentials
	Request []byte // all else that decides the reply
	Shared  bool   // another run's reply will do
	// Unsound reports whether a remembered reply must not be served. It may be nil.
	Unsound func(reply json.RawMessage) bool
}

// Takes reports whether a remembered reply may answer the call.
func (c Call) Takes(reply json.RawMessage) bool { return c.Unsound == nil || !c.Unsound(reply) }

// An Act is something that an agent does, other than asking its model.
type Act struct {
	Key     string // stands for the act, and for all that the job did before it
	Summary string // for people
	// Writes says that it must not be repeated blindly when its outcome is unknown.
	Writes bool
	// Notes, which may be nil, are kept with its outcome.
	Notes Notes
}

// Notes are what an agent learns from its acts besides their output, and must learn again when they are replayed.
type Notes interface {
	// Take returns what has been learned since it was last called, or nil.
	Take() json.RawMessage
	// Restore learns what Take returned.
	Restore(json.RawMessage)
}

// none is the Memory of a run that is not stored.
type none struct{}

func (none) Spoil(*engine.Job) {}

func (none) Reply(_ *engine.Job, _ Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	reply, err := ask()
	return reply, false, err
}

func (none) Act(_ context.Context, _ *engine.Job, _ Act, do func() (string, error)) (string, error) {
	return do()
}
