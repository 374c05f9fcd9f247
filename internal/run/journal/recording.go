package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/run/store"
)

// A Recording holds the entries of a past run's tasks by their paths, the newest last.
type Recording map[string][]store.Entry

// Read returns the recording of a stored run, and leaves the run as it is.
func Read(s *store.Store, id string) (Recording, error) {
	entries, err := s.Entries(id)
	r := Recording{}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Key, taskPrefix) {
			r[entry.Path] = append(r[entry.Path], entry)
		}
	}
	return r, err
}

// Results returns what the last task at each wanted path gave: nil if it failed or was cut off.
func Results(s *store.Store, id string, wanted func(path string) bool) (map[string]any, error) {
	r, err := Read(s, id)
	results := map[string]any{}
	for path, entries := range r {
		if !wanted(path) {
			continue
		}
		var rec record
		if last := entries[len(entries)-1].Value; last != nil {
			if err := json.Unmarshal(last, &rec); err != nil {
				return nil, fmt.Errorf("the result of %s in run %s is damaged: %w", path, id, err)
			}
		}
		results[path] = rec.Value.Value
	}
	return results, err
}

// Outcome returns a task's value or failure. A task whose text has changed since is known by
// its path, if that ran once. The error for one that has no outcome is engine.Fatal.
func (r Recording) Outcome(task *engine.Task) (any, error) {
	entries, key := r[task.Path], Key(task)
	for _, entry := range entries {
		var rec record
		if (entry.Key == key || len(entries) == 1) && json.Unmarshal(entry.Value, &rec) == nil && (rec.Done || rec.Error.Value != nil) {
			return rec.result()
		}
	}
	return nil, engine.Fatal(errors.New("the run has no outcome for this step"))
}
