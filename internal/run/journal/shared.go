package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/run/sharedfs"
	"skillrun/internal/run/store"
)

// Shared is the journal, and the replay.Memory, of a run that many processes work on. It keeps the
// entries that a Journal would, each in a file, and any task may have been begun by another process.
type Shared struct {
	clerk
	entries, cache sharedfs.Folder
}

// NewShared returns the journal of the run whose own folder is entries. Cache has the model calls that serve other runs too.
func NewShared(entries, cache sharedfs.Folder, options Options) *Shared {
	return &Shared{clerk{book: folderBook{entries}, options: options}, entries, cache}
}

// Do returns the outcome of a task, which do brings about unless it is known. Twin tells it from
// the run's other prompts that open alike, so that five votes on one question are five calls.
func (s *Shared) Do(ctx context.Context, job *engine.Job, twin string, do func() (any, error)) (any, error) {
	s.traces.Store(job.Task, &trace{key: Key(job.Task), twin: twin})
	return s.task(ctx, job, do)
}

// Reply returns the reply to a model request, which ask gets unless the task, or for a shared call any run, has had it.
func (s *Shared) Reply(job *engine.Job, call replay.Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	t, request := s.trace(job), withoutScratch(job.Task, call.Request)
	own, common := "call-"+hash([]byte(t.key), request), ""
	t.files = append(t.files, s.entries.Path(own))
	if call.Shared {
		common = hash([]byte(call.Server), request, []byte(t.twin))
		t.files = append(t.files, s.cache.Path(common))
	}

	var stored json.RawMessage
	found, _ := s.entries.Read(own, &stored) // one that cannot be read is asked again
	if !found && call.Shared && !s.options.NoCache {
		found, _ = s.cache.Read(common, &stored)
	}
	if found = found && call.Accepts(stored); !found {
		reply, err := ask()
		if err != nil {
			return nil, false, err
		}
		stored = withoutScratch(job.Task, reply)
		if call.Shared {
			_ = s.cache.Write(common, stored) // another run only pays for it again
		}
	}
	t.turn = hash(stored)
	return withScratch(job.Task, stored), found, unrecorded(s.entries.Write(own, stored))
}

// Invalidate keeps the calls of a job's attempt from ever being served.
func (s *Shared) Invalidate(job *engine.Job) {
	s.forgetPrelude(job)
	for _, file := range s.trace(job).files {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			job.Emit(engine.Event{Kind: engine.Warned, Message: "a useless answer may be served again: " + err.Error()})
		}
	}
}

// A folderBook keeps each entry in a file.
type folderBook struct{ sharedfs.Folder }

func (b folderBook) read(key string) (entry store.Entry, found bool, err error) {
	found, err = b.Read(key, &entry)
	return entry, found, unrecorded(err)
}

func (b folderBook) write(entry store.Entry, durable bool) error {
	if durable {
		return unrecorded(b.WriteNow(entry.Key, entry))
	}
	return unrecorded(b.Write(entry.Key, entry))
}

func (b folderBook) begin(entry store.Entry) (end func(), err error) {
	return func() {}, b.write(entry, true)
}

func (folderBook) doubt(_, summary string) (string, error) {
	return fmt.Sprintf("`%s` was cut off. It may have taken effect in part or in full, and may still be running on its worker.", summary), nil
}

func unrecorded(err error) error {
	if err == nil {
		return nil
	}
	return engine.Fatal(fmt.Errorf("cannot keep the run's record in the shared folder: %w", err))
}
