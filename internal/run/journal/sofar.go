package journal

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"skillrun/engine"
	"skillrun/internal/run/store"
)

// ErrUnfinished is what [SoFar] gives for a task that its run has not finished.
var ErrUnfinished = errors.New("the run paused before this was done")

// SoFar is an engine.Journal that replays what a run has finished, and fails its other tasks. It stores nothing.
type SoFar struct {
	Run *store.Run
	// MayDo reports whether an unfinished task is done all the same.
	MayDo func(*engine.Task) bool
	// Answered is set once it has replayed the answer to a prompt.
	Answered atomic.Bool
}

// Admit does nothing.
func (*SoFar) Admit(*engine.Task) {}

// Do returns the stored outcome of a task.
func (s *SoFar) Do(_ context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	entry, found, err := s.Run.Entry(Key(job.Task))
	var rec record
	switch {
	case err != nil:
		return nil, engine.Fatal(err)
	case found && json.Unmarshal(entry.Value, &rec) == nil && (rec.Done || rec.Skipped || rec.Error.Value != nil):
		if job.Prompt != nil && rec.Done {
			s.Answered.Store(true)
		}
		return rec.result()
	case s.MayDo(job.Task):
		return do()
	}
	return nil, ErrUnfinished
}
