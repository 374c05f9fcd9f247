package journal

import (
	"encoding/json"
	"errors"
	"strings"

	"skillrun/engine"
	"skillrun/internal/run/store"
)

// A Recording holds the outcomes of a past run's tasks.
type Recording struct {
	byKey  map[string]store.Entry
	byPath map[string][]store.Entry
}

// Read returns the recording of a stored run, and leaves the run as it is.
func Read(s *store.Store, id string) (*Recording, error) {
	entries, err := s.Entries(id)
	r := &Recording{byKey: map[string]store.Entry{}, byPath: map[string][]store.Entry{}}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Key, taskPrefix) {
			r.byKey[entry.Key] = entry
			r.byPath[entry.Path] = append(r.byPath[entry.Path], entry)
		}
	}
	return r, err
}

// Outcome returns a task's value or failure. A task whose text has changed since is known by
// its path, if that ran once. The error for one that has no outcome is engine.Fatal.
func (r *Recording) Outcome(task *engine.Task) (any, error) {
	entry, found := r.byKey[Key(task)]
	if atPath := r.byPath[task.Path]; !found && len(atPath) == 1 {
		entry = atPath[0]
	}
	var o record
	if json.Unmarshal(entry.Value, &o) == nil && (o.Done || o.Error.Value != nil) {
		return o.result()
	}
	return nil, engine.Fatal(errors.New("the run has no outcome for this step"))
}
