package replay

import (
	"context"
	"encoding/json"

	quickjson "github.com/segmentio/encoding/json"

	"skillrun/engine"
)

// A Memory stores model replies and tool results, so that a resume neither pays for nor repeats them. It is safe for concurrent use.
type Memory interface {
	// Reply returns the reply to a call, which ask gets from the model unless it is remembered.
	Reply(job *engine.Job, call Call, ask func() (json.RawMessage, error)) (reply json.RawMessage, remembered bool, err error)
	// Invalidate says that the job's replies led to no usable answer, and must never be served.
	Invalidate(job *engine.Job)
	// Once returns the outcome of an operation of a job, and calls do only if that is not remembered.
	// An error of do is not remembered.
	Once(ctx context.Context, job *engine.Job, op Operation, do func() (string, error)) (string, error)
	// Writes returns a step's finished writes, from an index on. It may lack those that this process added.
	Writes(step string, from int) ([]Write, error)
	// Wrote adds a finished write to a step's list, at the next index.
	Wrote(step string, index int, write Write) error
}

// A Write is a finished tool call or command that may have changed something.
type Write struct {
	Call    string `json:"call"`   // a hash, which is the same for identical calls
	Number  int    `json:"number"` // which repetition of Call it is, from 1
	By      string `json:"by"`     // the attempt that made it
	Summary string `json:"summary"`
	Command bool   `json:"command,omitempty"`
	Output  any    `json:"-"`
}

// DoneBefore comes before the output of a write that another conversation made.
const DoneBefore = "This call was not run now: an earlier try at this task made it, and got the output below. " +
	"Things may have changed since. To run it once more, call it again.\n\n"

// A Call is a request to a model.
type Call struct {
	Server  string // its address, which may hold credentials
	Request []byte // all else that decides the reply
	Shared  bool   // the reply may come from another run
}

// Accepts reports whether a stored reply may answer the call. Older stores hold replies
// to prompts that the server had truncated, marked with a warning, and those may not.
func (Call) Accepts(reply json.RawMessage) bool {
	var r struct{ Warning string }
	return quickjson.Unmarshal(reply, &r) != nil || r.Warning == ""
}

// An Operation is something that an agent does, other than asking its model.
type Operation struct {
	Key     string // stands for the operation, and for all that the job did before it
	Summary string // for people
	// Writes says that it has side effects, and so must not simply be repeated when its outcome is unknown.
	Writes bool
	// OfRun says that the Key stands for it in all of the run's jobs.
	OfRun bool
	// Notes, which may be nil, are kept with its outcome.
	Notes Notes
}

// Notes are what an agent learns from its operations besides their output, and must learn again when they are replayed.
type Notes interface {
	// Take returns what has been learned since it was last called, or nil.
	Take() json.RawMessage
	// Restore learns what Take returned.
	Restore(json.RawMessage)
}

// NoMemory is the Memory of a run that is not stored.
type NoMemory struct{}

// Invalidate does nothing.
func (NoMemory) Invalidate(*engine.Job) {}

// Writes returns none.
func (NoMemory) Writes(string, int) ([]Write, error) { return nil, nil }

// Wrote does nothing.
func (NoMemory) Wrote(string, int, Write) error { return nil }

// Reply calls ask.
func (NoMemory) Reply(_ *engine.Job, _ Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	reply, err := ask()
	return reply, false, err
}

// Once calls do.
func (NoMemory) Once(_ context.Context, _ *engine.Job, _ Operation, do func() (string, error)) (string, error) {
	return do()
}
