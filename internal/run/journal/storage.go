package journal

import (
	"encoding/json"

	"skillrun/internal/harness/replay"
	"skillrun/internal/run/store"
)

// A storage holds a run's entries and model calls, in the local store or in a shared folder. Its errors end the run.
type storage interface {
	read(key string) (entry store.Entry, found bool, err error)
	// write returns when a durable entry is on the disk. Any other may get there later.
	write(entry store.Entry, durable bool) error
	// begin durably writes the entry of a writer that starts, which is under way until end is called.
	begin(entry store.Entry) (end func(), err error)
	// describeInterrupted tells the person of a writer that was cut off, or says why it is too early to ask about it.
	describeInterrupted(key, summary string) (string, error)
	// findCall looks for a task's own reply to a call or, with anyRun, for that of any run.
	findCall(t *taskState, call replay.Call, anyRun bool) (reply json.RawMessage, found bool, save saveCall)
	// invalidateCalls keeps the replies that a task used from being found again.
	invalidateCalls(t *taskState) error
}

// A saveCall stores the reply that a task uses for a call. A fresh one has just come from the model.
type saveCall func(reply json.RawMessage, fresh bool) error

// doneEntry returns an entry that holds a value as plain JSON.
func doneEntry(key, path string, value any) store.Entry {
	return store.Entry{Key: key, Path: path, State: store.Done, Value: encode(value)}
}

// readValue decodes what doneEntry made. A damaged value counts as missing.
func readValue(s storage, key string, into any) (found bool, err error) {
	entry, found, err := s.read(key)
	return found && json.Unmarshal(entry.Value, into) == nil, err
}
